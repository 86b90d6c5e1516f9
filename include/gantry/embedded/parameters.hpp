// Parameters of which a compiled file shows less than a descriptor usually says.
#pragma once

#include <gantry/argument/slot.hpp>

GANTRY_DETAIL_BEGIN
namespace embedded {

/// What is known of an untyped parameter besides its size.
enum class GANTRY_DETAIL_VISIBLE kind : std::uint8_t {
  any,
  integer,  ///< not floating: an integer, a bool, an enum or a pointer
  pointer,
};

}  // namespace embedded

namespace detail {

using any_buffer = unnamed<const volatile void*>;

template <class Given>
concept buffer_like = passes_for<Given, any_buffer>;

template <std::uint32_t Size, embedded::kind Kind, class Given>
consteval verdict judge_untyped() {
  constexpr verdict as_buffer = verdict_of<any_buffer, Given>;
  if constexpr (Kind == embedded::kind::pointer || std::is_array_v<Given>) {
    return as_buffer;
  } else if constexpr (as_buffer == verdict::passes) {
    // A struct that fits stays a value, whether or not this file sees its `buffer_traits`.
    const bool is_value = adapted<Given> && sizeof(Given) == Size &&
                          passable_by_value<std::remove_cv_t<Given>>::value;
    return Size == sizeof(void*) || is_value ? verdict::passes : verdict::other_size;
  } else if constexpr (!passable_by_value<std::remove_cv_t<Given>>::value) {
    return as_buffer == verdict::container_for_pointer ? as_buffer : verdict::not_copyable;
  } else {
    const bool is_other_kind = Kind == embedded::kind::integer && std::is_floating_point_v<Given>;
    const bool is_converted = is_narrowed<std::remove_cv_t<Given>>;
    return sizeof(Given) != Size || is_other_kind || is_converted ? verdict::other_size
                                                                  : verdict::passes;
  }
}

template <class Bytes, class T>
GANTRY_DETAIL_INLINE Bytes bytes_of(const T& value) {
  Bytes copy;
  __builtin_memcpy(&copy, static_cast<const void*>(__builtin_addressof(value)), sizeof copy);
  return copy;
}

template <class Parameter>
class untyped_slot {
 public:
  template <passes_for<Parameter> Given>
  untyped_slot(const Given& given) : value_(bytes_of<typename Parameter::type>(unwrapped(given))) {}

  const void* pointer() const { return &value_; }

 private:
  typename Parameter::type value_;
};

/// Eight bytes may be a buffer, which is then checked as any other. A value passes as an address
/// that nobody asks the driver about.
template <class Parameter>
class word_slot {
 public:
  template <passes_for<Parameter> Given>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes a slot
  GANTRY_DETAIL_INLINE word_slot(Given&& given) : buffer_(as_buffer(unwrapped(given))) {}

  const void* pointer() const { return buffer_.pointer(); }

 private:
  template <class Given>
  GANTRY_DETAIL_INLINE auto& as_buffer(Given& given) {
    if constexpr (buffer_like<Given>) {
      return given;
    } else {
      return value_ = gantry::unchecked(bytes_of<const void*>(given));
    }
  }

  unchecked_pointer<const void> value_{nullptr};
  buffer_slot<any_buffer> buffer_;
};

template <parameter_name Name, std::uint32_t Size>
struct untyped_base
    : std::conditional_t<Size == sizeof(void*), parameter<role::pointer, Name, const void*>,
                         parameter<role::scalar, Name, untyped_bytes<Size>>> {
  using callee_type = untyped_bytes<Size>;
};

}  // namespace detail

namespace embedded {

/// A device buffer of `T` that the kernel may read or write. Since nothing shows which, it takes
/// const buffers too, and null.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE buffer
    : detail::parameter<detail::role::pointer, Name, const T*, Contracts...> {};

/// A parameter of unknown type. It takes any value of exactly `Size` bytes that suits `Kind`, and
/// converts nothing. A pointer or a view is checked as a buffer.
template <parameter_name Name, std::uint32_t Size, kind Kind = kind::any>
struct GANTRY_DETAIL_VISIBLE untyped : detail::untyped_base<Name, Size> {
  using detail_slot = std::conditional_t<Size == sizeof(void*), detail::word_slot<untyped>,
                                         detail::untyped_slot<untyped>>;
  template <class Given>
  static consteval detail::verdict detail_judge() {
    return detail::judge_untyped<Size, Kind, Given>();
  }
};

}  // namespace embedded
GANTRY_DETAIL_END
