// The properties of a device that launches are checked against.
#pragma once

#include <gantry/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct device_facts {
  int ordinal = 0;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int shared_limit = 0;  ///< per block, with opt-in, static and dynamic together
  int reads_pageable = 0;
  int has_clusters = 0;
  int has_cooperative = 0;

  /// 90 for sm_90.
  int architecture() const { return major * 10 + minor; }
};

/// Describes the device of the current context.
GANTRY_DETAIL_COLD inline cuda_result query_device(const driver_table& cuda, device_facts& facts) {
  const struct {
    CUdevice_attribute attribute;
    int* value;
  } queries[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &facts.major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &facts.minor},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &facts.multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &facts.shared_limit},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &facts.reads_pageable},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, &facts.has_clusters},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &facts.has_cooperative},
  };
  cuda_result outcome = cuda.context_device(&facts.ordinal);
  for (const auto& query : queries) {
    if (outcome.failed()) break;
    outcome = cuda.device_attribute(query.value, query.attribute, facts.ordinal);
  }
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
