// What views, host pointers and `device_buffer` ask of the driver before any launch.
#pragma once

#include <pthread.h>

#include <gantry/argument/device_buffer.hpp>
#include <gantry/argument/host_pointer.hpp>
#include <gantry/impl/body.hpp>
#include <gantry/impl/debug/modes.hpp>
#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/impl/driver/failure.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_INLINE void look_up_with(range_cache* cache, buffer_argument& buffer) {
  if (buffer.address == 0) return;
  if (cache != nullptr) {
    cache->find(buffer.address, buffer.memory);
  } else {
    static_cast<void>(find_range(driver(), buffer.address, buffer.memory));
  }
  if (buffer.memory.kind == memory_kind::unknown) return;
  if ((debug_modes() & pointers_mode) != 0) {
    buffer.memory.identity = identity_of(driver(), buffer.address);
  }

  if (!buffer.dense) return;
  // With nothing proven the launch makes its full checks, which know the stream's device.
  if (buffer.memory.kind == memory_kind::pinned &&
      device_address(driver(), buffer.address) != buffer.address) [[unlikely]]
    return;
  const auto room = static_cast<std::int64_t>(buffer.memory.end - buffer.address);
  if (buffer.span.ahead == unstated) {
    buffer.proven = room;
  } else if (const std::int64_t size = saturated_product(buffer.span.ahead, buffer.element_size);
             size >= 0 && size <= room) {
    buffer.proven = size;
  }
}

GANTRY_DETAIL_BODY void look_up(buffer_argument& buffer) { look_up_with(replaying.ranges, buffer); }

GANTRY_DETAIL_BODY const buffer_argument* look_up_raw(std::uintptr_t address,
                                                      std::int64_t element_size, void* room) {
  auto* raw = new (room) buffer_argument{address, {}, element_size};
  look_up_with(replaying.ranges, *raw);
  return raw;
}

GANTRY_DETAIL_BODY void look_up(buffer_argument& buffer, range_cache& cache) {
  look_up_with(&cache, buffer);
}

struct stack_bounds {
  std::uintptr_t bottom = 0, top = 0;
};

/// If the system does not say, this gives an empty range that is not at 0, so that the thread does
/// not ask again.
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
inline bool is_on_stack(std::uintptr_t address) {
  static constinit thread_local stack_bounds stack;
  if (stack.top == 0) stack = find_stack();
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  // A page of slack covers the caller's own variables if this is inlined into it.
  return stack.bottom <= frame && frame - 4096 <= address && address < stack.top;
}

GANTRY_DETAIL_BODY host_argument host_at(const volatile void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address == 0 || is_on_stack(address)) return {address};
  // A driver that is missing or not started has no device memory to confuse this with.
  allocation memory;
  static_cast<void>(find_allocation(driver(), address, memory));
  return {address, memory.kind == memory_kind::device};
}

GANTRY_DETAIL_BODY status allocate(std::int64_t length, std::int64_t element_size,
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

GANTRY_DETAIL_BODY void deallocate(void* pointer) {
  release_held_launches();
  static_cast<void>(quietly(driver().deallocate, pointer));
}

}  // namespace detail
GANTRY_DETAIL_END
