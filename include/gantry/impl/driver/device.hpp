// The one record of each device: the properties that launches are checked against.
#pragma once

#include <gantry/core/keyed_list.hpp>
#include <gantry/impl/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct device_facts {
  int ordinal = 0;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int shared_limit = 0;  ///< per block, with opt-in, static and dynamic together
  int reads_pageable = 0;
  int uses_host_addresses = 0;  ///< for all pinned memory
  int has_clusters = 0;
  int has_cooperative = 0;
  /// Null until `learn_primary`. This handle outlives a reset and never passes to another device,
  /// so unlike any other context's it tells the device with no query.
  mutable atomic<CUcontext> primary = {};

  /// 90 for sm_90.
  int architecture() const { return major * 10 + minor; }
};

/// By ordinal.
inline constinit keyed_list<device_facts> known_devices;

GANTRY_DETAIL_COLD inline cuda_result find_current_device(const driver_table& cuda,
                                                          const device_facts*& found) {
  device_facts facts;
  cuda_result outcome = cuda.context_device(&facts.ordinal);
  if (outcome.failed()) return outcome;
  const auto key = static_cast<unsigned>(facts.ordinal);
  found = known_devices.find(key);
  if (found != nullptr) return {};
  const struct {
    CUdevice_attribute attribute;
    int* value;
  } queries[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &facts.major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &facts.minor},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &facts.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &facts.shared_limit},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &facts.reads_pageable},
      {CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, &facts.uses_host_addresses},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, &facts.has_clusters},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &facts.has_cooperative},
  };
  for (const auto& query : queries) {
    outcome = cuda.device_attribute(query.value, query.attribute, facts.ordinal);
    if (outcome.failed()) return outcome;
  }
  found = known_devices.add(key, facts);
  return {};
}

/// It does not start a primary context that the program has no use for.
GANTRY_DETAIL_COLD inline void learn_primary(const driver_table& cuda, const device_facts& device) {
  unsigned flags = 0;
  int is_active = 0;
  CUcontext primary = nullptr;
  if (device.primary.load() != nullptr ||
      cuda.primary_state(device.ordinal, &flags, &is_active).failed() || is_active == 0 ||
      cuda.retain_primary(&primary, device.ordinal).failed()) {
    return;
  }
  static_cast<void>(cuda.release_primary(device.ordinal));
  device.primary.store(primary);
}

/// `find_current_device`, with no call of the driver once `current` is known as a primary context.
GANTRY_DETAIL_INLINE cuda_result find_device(const driver_table& cuda, CUcontext current,
                                             const device_facts*& found) {
  found = known_devices.find_if(
      [&](const device_facts& device) { return device.primary.load() == current; });
  if (found != nullptr) [[likely]]
    return {};
  const cuda_result outcome = find_current_device(cuda, found);
  if (!outcome.failed()) learn_primary(cuda, *found);
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
