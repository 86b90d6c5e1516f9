// What the checks see of an argument for a `host<>` parameter.
#pragma once

#include <gantry/argument/views.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The address comes first, so a pointer to this is also a pointer to the parameter's value.
struct host_argument {
  std::uintptr_t address = 0;
  bool on_device = false;  ///< the host cannot read it, as it can managed and pinned memory
};

template <class T>
inline constexpr bool is_unchecked = false;
template <class T>
inline constexpr bool is_unchecked<unchecked_pointer<T>> = true;

/// Asks the driver about the pointer, unless it is null or on this thread's stack.
host_argument host_at(const volatile void* pointer);

template <class T>
host_argument host_at(const unchecked_pointer<T>& pointer) {
  return {argument_of(pointer).address};
}

}  // namespace detail
GANTRY_DETAIL_END
