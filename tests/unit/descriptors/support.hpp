// A recorder, views at made-up addresses, and a launcher of any descriptor.
#pragma once

#include "support/outcome.hpp"

namespace gantry_test {

template <class T>
T* address(std::uintptr_t offset = 0) {
  return reinterpret_cast<T*>(0x10000000 + offset);
}

template <class T>
gantry::device_span<T> span(std::int64_t length, std::uintptr_t offset = 0) {
  return {address<T>(offset), length};
}

template <class T>
gantry::tensor_view<T, 2> matrix(int rows, int columns, std::uintptr_t offset = 0) {
  return {address<T>(offset), {rows, columns}};
}

template <class... T>
void any_kernel(T...) {}

template <class... T>
constexpr auto kernel_taking(gantry::detail::list<T...>) {
  return any_kernel<T...>;
}

/// A kernel with the prototype that the descriptor describes.
template <class Signature>
inline constexpr auto kernel_for =
    kernel_taking(typename gantry::detail::parts_of<Signature>::callee_types{});

template <class Signature>
inline constexpr gantry::launcher<Signature> described =
    gantry::launch<kernel_for<Signature>, Signature>;

struct with_recorder {
  gantry::recorder dry;
  gantry::stream on = dry.stream();

  const gantry::config& last_config() const { return dry.launches().back().config(); }
};

}  // namespace gantry_test
