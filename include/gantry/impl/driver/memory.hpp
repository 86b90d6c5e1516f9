// What the driver knows about an address. Every call here is safe under stream capture, and none
// probes by failing, which compute-sanitizer would report as an error of the program.
#pragma once

#include <cstdint>
#include <gantry/argument/buffer.hpp>
#include <gantry/impl/driver/device.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a launch usually needs to know; each further attribute would cost it time. For mapped
/// virtual memory the range is the whole reservation. Needs no context. Pinned memory is told apart
/// too, until a device has shown that this system gives it no second address.
GANTRY_DETAIL_INLINE cuda_result find_range(const driver_table& cuda, std::uintptr_t address,
                                            allocation& found) {
  found = {};
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
  unsigned type = 0;
  void* answers[] = {&found.device, &found.begin, &found.end, &type};
  const device_facts* seen = known_devices.newest();
  const unsigned count = seen != nullptr && seen->uses_host_addresses != 0 ? 3 : 4;
  const cuda_result outcome = cuda.pointer_attributes(count, asked, answers, address);
  // Of an unknown address the reference promises zeros, though drivers give a negative device.
  if (outcome.failed() || found.device < 0 || found.end == 0) {
    found = {};
  } else {
    found.end += found.begin;
    found.kind = type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::known;
  }
  return outcome;
}

/// The address at which the current context's kernels see this one; 0 if the driver does not say.
GANTRY_DETAIL_COLD inline std::uintptr_t device_address(const driver_table& cuda,
                                                        std::uintptr_t address) {
  CUdeviceptr mapped = 0;
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  void* answer = &mapped;
  return cuda.pointer_attributes(1, &asked, &answer, address).failed() ? 0 : mapped;
}

/// Tells exactly which kind a range from `find_range` is.
inline cuda_result find_kind(const driver_table& cuda, std::uintptr_t address, allocation& range) {
  if (range.kind < memory_kind::known) return {};
  unsigned type = 0;
  unsigned managed = 0;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* answers[] = {&type, &managed};
  const cuda_result outcome = cuda.pointer_attributes(2, asked, answers, address);
  if (outcome.failed()) return outcome;
  range.kind = type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::device;
  if (managed != 0) range.kind = memory_kind::managed;
  return outcome;
}

inline cuda_result find_allocation(const driver_table& cuda, std::uintptr_t address,
                                   allocation& found) {
  const cuda_result outcome = find_range(cuda, address, found);
  return outcome.failed() ? outcome : find_kind(cuda, address, found);
}

/// Tells an allocation from the others that have had its address, but for one in 65,535.
GANTRY_DETAIL_COLD inline std::uint16_t identity_of(const driver_table& cuda,
                                                    std::uintptr_t address) {
  unsigned long long id = 0;
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  void* answer = &id;
  if (cuda.pointer_attributes(1, &asked, &answer, address).failed()) return 0;
  return static_cast<std::uint16_t>(id % UINT16_MAX + 1);
}

/// Whether the current context can reach another device's memory, by peer access, a pool's access
/// list or a mapping. No one attribute is documented to cover all three, so either may vouch.
/// The second is not documented for this call, so its refusal must not cost the first's answer.
GANTRY_DETAIL_COLD inline bool is_reachable(const driver_table& cuda, std::uintptr_t address) {
  if (device_address(cuda, address) != 0) return true;
  unsigned access = 0;
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_ACCESS_FLAGS;
  void* answer = &access;
  return !cuda.pointer_attributes(1, &asked, &answer, address).failed() && access != 0;
}

/// Whether programs build one buffer from several adjacent ranges like this one: they do with
/// virtual memory and with registered host memory, but never with `cudaMalloc`, a pool or a
/// `__device__` variable. Virtual memory is what remains, in whole pages, when those are ruled out.
GANTRY_DETAIL_COLD inline bool is_joinable(const driver_table& cuda, std::uintptr_t address,
                                           const allocation& range) {
  if (range.kind != memory_kind::device) return range.kind == memory_kind::pinned;
  unsigned from_malloc = 0;
  CUmemoryPool pool = nullptr;
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
                                 CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE};
  void* answers[] = {&from_malloc, &pool};
  return !cuda.pointer_attributes(2, asked, answers, address).failed() && from_malloc == 0 &&
         pool == nullptr && (range.begin | range.end) % 4096 == 0;
}

/// Grows `range`, which holds `address`, over joinable neighbours until it covers [low, high).
GANTRY_DETAIL_COLD inline void join_neighbours(const driver_table& cuda, std::uintptr_t address,
                                               std::uintptr_t low, std::uintptr_t high,
                                               allocation& range) {
  if (!is_joinable(cuda, address, range)) return;
  allocation next;
  const auto continues_at = [&](std::uintptr_t edge) {
    return !find_allocation(cuda, edge, next).failed() && next.begin <= edge && edge < next.end &&
           is_joinable(cuda, edge, next);
  };
  while (range.end < high && continues_at(range.end)) range.end = next.end;
  while (range.begin > low && continues_at(range.begin - 1)) range.begin = next.begin;
}

}  // namespace detail
GANTRY_DETAIL_END
