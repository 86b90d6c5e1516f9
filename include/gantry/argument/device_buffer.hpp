// Device memory that frees itself.
#pragma once

#include <gantry/argument/views.hpp>
#include <gantry/core/error.hpp>
#include <gantry/driver/failure.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_LOCAL inline status allocate(std::int64_t length, std::int64_t element_size,
                                           std::source_location where, void*& pointer) {
  const subject about = {"device_buffer", where};
  const std::int64_t size = saturated_product(length, element_size);
  if (size < 0 || size == too_large) {
    return fail(errc::invalid_value, about, {"cannot hold ", length, " elements"});
  }
  if (size == 0) return {};
  release_held_launches();
  const cuda_result outcome = quietly(driver().allocate, &pointer, static_cast<std::size_t>(size));
  if (outcome.code == cudaErrorMemoryAllocation) {
    return fail(errc::cuda_failure, about, {"the device has no room for ", size, " bytes"},
                outcome.code);
  }
  return outcome.failed() ? cuda_failure(about, outcome) : status();
}

}  // namespace detail

/// Owns uninitialised elements on the current device. A const buffer passes as const elements.
template <class T>
class device_buffer {
 public:
  device_buffer() = default;
  GANTRY_DETAIL_LOCAL explicit device_buffer(
      detail::count length, std::source_location where = std::source_location::current())
      : device_buffer(try_allocate(length, where).value()) {}
  device_buffer(device_buffer&& other) noexcept : span_(std::exchange(other.span_, {})) {}
  device_buffer& operator=(device_buffer other) noexcept {
    std::swap(span_, other.span_);
    return *this;
  }
  ~device_buffer() {
    void* owned = const_cast<std::remove_cv_t<T>*>(span_.data());
    if (owned == nullptr) return;
    detail::release_held_launches();
    static_cast<void>(detail::quietly(detail::driver().deallocate, owned));
  }

  /// The constructor's non-throwing form.
  GANTRY_DETAIL_LOCAL static result<device_buffer> try_allocate(
      detail::count length, std::source_location where = std::source_location::current()) {
    void* pointer = nullptr;
    const std::int64_t element_size = detail::buffer_at<T>(nullptr).element_size;
    status outcome = detail::allocate(length.value, element_size, where, pointer);
    if (!outcome.ok()) return outcome;
    device_buffer made;
    made.span_ = {static_cast<T*>(pointer), length};
    return made;
  }

  T* data() { return span_.data(); }
  const T* data() const { return span_.data(); }
  std::size_t size() const { return span_.size(); }

  operator device_span<T>() & { return span_; }
  operator device_span<const T>() const& { return span_; }

  const device_span<T>& detail_span() const { return span_; }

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
