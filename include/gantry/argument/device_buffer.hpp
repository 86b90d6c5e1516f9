// Device memory that frees itself.
#pragma once

#include <gantry/argument/views.hpp>
#include <gantry/core/error.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// These two first enqueue whatever launches a replay is holding back on this thread.
status allocate(std::int64_t length, std::int64_t element_size, std::source_location where,
                void*& pointer);
void deallocate(void* pointer);

}  // namespace detail

/// Owns uninitialised elements on the current device. A const buffer passes as const elements.
template <class T>
class GANTRY_DETAIL_VISIBLE device_buffer {
 public:
  GANTRY_DETAIL_HIDDEN device_buffer() = default;
  GANTRY_DETAIL_THROWS explicit device_buffer(
      detail::count length, std::source_location where = std::source_location::current())
      : device_buffer(try_allocate(length, where).value()) {}
  GANTRY_DETAIL_HIDDEN device_buffer(device_buffer&& other) noexcept
      : span_(std::exchange(other.span_, {})) {}
  GANTRY_DETAIL_HIDDEN device_buffer& operator=(device_buffer other) noexcept {
    std::swap(span_, other.span_);
    return *this;
  }
  GANTRY_DETAIL_HIDDEN ~device_buffer() {
    void* owned = const_cast<std::remove_cv_t<T>*>(span_.data());
    if (owned != nullptr) detail::deallocate(owned);
  }

  /// The constructor's non-throwing form.
  GANTRY_DETAIL_HIDDEN static result<device_buffer> try_allocate(
      detail::count length, std::source_location where = std::source_location::current()) {
    void* pointer = nullptr;
    const std::int64_t element_size = detail::buffer_at<T>(nullptr).element_size;
    status outcome = detail::allocate(length.value, element_size, where, pointer);
    if (!outcome.ok()) return outcome;
    device_buffer made;
    made.span_ = {static_cast<T*>(pointer), length};
    return made;
  }

  GANTRY_DETAIL_HIDDEN T* data() { return span_.data(); }
  GANTRY_DETAIL_HIDDEN const T* data() const { return span_.data(); }
  GANTRY_DETAIL_HIDDEN std::size_t size() const { return span_.size(); }

  GANTRY_DETAIL_HIDDEN operator device_span<T>() & { return span_; }
  GANTRY_DETAIL_HIDDEN operator device_span<const T>() const& { return span_; }

  GANTRY_DETAIL_HIDDEN const device_span<T>& detail_span() const { return span_; }

 private:
  device_span<T> span_;
};

namespace detail {

template <class T>
const buffer_argument& argument_of(const device_buffer<T>& owner) {
  return argument_of(owner.detail_span());
}

}  // namespace detail

GANTRY_DETAIL_END
