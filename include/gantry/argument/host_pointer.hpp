// What the checks see of an argument for a `host<>` parameter.
#pragma once

#include <pthread.h>

#include <gantry/argument/views.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The address comes first, so a pointer to this is also a pointer to the parameter's value.
struct host_argument {
  std::uintptr_t address = 0;
  bool on_device = false;  ///< the host cannot read it, as it can managed and pinned memory
};

template <class T>
GANTRY_DETAIL_LOCAL inline constexpr bool is_unchecked = false;
template <class T>
GANTRY_DETAIL_LOCAL inline constexpr bool is_unchecked<unchecked_pointer<T>> = true;

struct stack_bounds {
  std::uintptr_t bottom = 0, top = 0;
};

/// If the system does not say, the bounds hold nothing, but are not those of a thread yet to ask.
GANTRY_DETAIL_COLD inline stack_bounds find_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 1};
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  const auto address = reinterpret_cast<std::uintptr_t>(bottom);
  return {address, address + size};
}

/// Whether this is a local variable of a caller, as most host arguments are.
GANTRY_DETAIL_LOCAL inline bool is_on_stack(std::uintptr_t address) {
  static constinit thread_local stack_bounds stack;
  if (stack.top == 0) stack = find_stack();
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  // A page of slack covers the caller's own variables if this is inlined into it.
  return stack.bottom <= frame && frame - 4096 <= address && address < stack.top;
}

GANTRY_DETAIL_LOCAL inline host_argument host_at(const volatile void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address == 0 || is_on_stack(address)) return {address};
  // A driver that is missing or not started has no device memory to confuse this with.
  allocation memory;
  static_cast<void>(find_allocation(driver(), address, memory));
  return {address, memory.kind == memory_kind::device};
}

template <class T>
host_argument host_at(const unchecked_pointer<T>& pointer) {
  return {argument_of(pointer).address};
}

}  // namespace detail
GANTRY_DETAIL_END
