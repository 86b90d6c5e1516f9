// Views of device memory. Making one never fails: it asks the driver about the pointer once, and
// launches judge that answer. So a view cannot see a later free.
#pragma once

#include <cstddef>
#include <gantry/argument/buffer.hpp>
#include <gantry/signature/prototype.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The base of every type that a launcher takes as a buffer without further work.
template <class T, class Argument = buffer_argument, int Rank = -1>
class view {
 public:
  using element_type = T;

  /// The address of the first element.
  T* data() const { return reinterpret_cast<T*>(argument_.address); }

  friend const Argument& argument_of(const view& self) { return self.argument_; }

 protected:
  view() = default;
  explicit view(const Argument& argument) : argument_(argument) {}

  Argument argument_;
};

template <class T>
class GANTRY_DETAIL_VISIBLE unchecked_pointer : public view<T> {
 public:
  GANTRY_DETAIL_INLINE explicit unchecked_pointer(T* pointer) : view<T>(buffer_at(pointer)) {
    this->argument_.memory.kind = memory_kind::unchecked;
    if (pointer != nullptr) this->argument_.proven = too_large - 1;
  }
};

}  // namespace detail

/// A pointer of unknown length.
template <class T>
class GANTRY_DETAIL_VISIBLE device_ptr : public detail::view<T> {
 public:
  GANTRY_DETAIL_INLINE device_ptr() : device_ptr(nullptr) {}
  GANTRY_DETAIL_INLINE explicit device_ptr(T* pointer)
      : detail::view<T>(detail::looked_up(detail::buffer_at(pointer))) {}
  /// Adds const or volatile, without asking the driver again.
  template <detail::usable_as<T> U>
    requires(std::is_void_v<T> == std::is_void_v<U>)
  GANTRY_DETAIL_INLINE device_ptr(const device_ptr<U>& other)
      : detail::view<T>(argument_of(other)) {}
};

/// A pointer and a number of elements; of bytes, if `T` is void.
template <class T>
class GANTRY_DETAIL_VISIBLE device_span : public detail::view<T> {
 public:
  GANTRY_DETAIL_INLINE device_span() : device_span(nullptr, 0) {}
  GANTRY_DETAIL_INLINE device_span(T* pointer, detail::count length)
      : detail::view<T>(detail::looked_up(detail::buffer_at(pointer, length.value))) {}
  /// Adds const or volatile, without asking the driver again.
  template <detail::usable_as<T> U>
    requires(std::is_void_v<T> == std::is_void_v<U>)
  GANTRY_DETAIL_INLINE device_span(const device_span<U>& other)
      : detail::view<T>(argument_of(other)) {}

  GANTRY_DETAIL_HIDDEN std::size_t size() const {
    return static_cast<std::size_t>(this->argument_.span.ahead);
  }
};

/// A pointer with row-major extents, and strides in elements that are dense unless given.
template <class T, int Rank>
class GANTRY_DETAIL_VISIBLE tensor_view : public detail::view<T, detail::tensor_argument, Rank> {
  static_assert(Rank >= 1 && Rank <= detail::max_rank, "gantry: a tensor view has 1 to 8 axes");
  using base = detail::view<T, detail::tensor_argument, Rank>;
  using axes = detail::count[std::size_t{Rank}];

 public:
  GANTRY_DETAIL_INLINE tensor_view(T* pointer, const axes& extents)
      : base(describe(detail::buffer_at(pointer), extents, nullptr)) {}
  GANTRY_DETAIL_INLINE tensor_view(T* pointer, const axes& extents, const axes& steps)
      : base(describe(detail::buffer_at(pointer), extents, steps)) {}
  /// Adds const or volatile, without asking the driver again.
  template <detail::usable_as<T> U>
    requires(std::is_void_v<T> == std::is_void_v<U>)
  GANTRY_DETAIL_INLINE tensor_view(const tensor_view<U, Rank>& other) : base(argument_of(other)) {}

  GANTRY_DETAIL_HIDDEN std::int64_t extent(int axis) const { return this->argument_.extents[axis]; }
  GANTRY_DETAIL_HIDDEN std::int64_t stride(int axis) const { return this->argument_.strides[axis]; }

 private:
  GANTRY_DETAIL_HIDDEN static detail::tensor_argument describe(const detail::buffer_argument& start,
                                                               const detail::count* extents,
                                                               const detail::count* steps) {
    detail::tensor_argument made = {start, {}, {}};
    made.rank = Rank;
    for (int axis = 0; axis < Rank; ++axis) {
      made.extents[axis] = extents[axis].value;
      if (steps != nullptr) made.strides[axis] = steps[axis].value;
    }
    if (steps == nullptr) detail::set_dense_strides(made);
    detail::measure(made);
    detail::look_up(made);
    return made;
  }
};

/// Passes a pointer without asking the driver about it. Its declared contracts still hold.
template <class T>
GANTRY_DETAIL_INLINE detail::unchecked_pointer<T> unchecked(T* pointer) {
  return detail::unchecked_pointer<T>(pointer);
}

/// Specialise to pass your own type as a buffer, with a `static auto view(const T&)` that returns
/// a `device_ptr`, `device_span`, `tensor_view` or raw pointer. A container can add an overload
/// for `T&` to give writable elements only when it is not const. If only the value knows its
/// elements or axes, make `view` a `template <class Element, int Rank>`: it is given what the
/// parameter points to, and the rank of its shape or else -1.
template <class T>
struct GANTRY_DETAIL_VISIBLE buffer_traits {};

GANTRY_DETAIL_END
