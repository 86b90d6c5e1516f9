// Learns what a kernel is in one context, at its first launch there.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/impl/driver/device.hpp>
#include <gantry/launcher/kernel.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A failure to load a kernel, with a missing architecture said in words.
GANTRY_DETAIL_COLD inline status load_failure(const call& made, const device_facts& device,
                                              cuda_result failed) {
  if (failed.code != cudaErrorNoKernelImageForDevice) return cuda_failure(made, failed);
  return fail(
      errc::invalid_kernel, {made.name(), made.where},
      {"has no code for device ", device.ordinal, "; build it for sm_", device.architecture()},
      failed.code);
}

/// No attribute marks a `__block_size__` kernel. But only such a kernel can have a cluster of
/// several blocks and still take a grid of 1. `__cluster_dims__` sets `needs_cluster`.
GANTRY_DETAIL_COLD inline cuda_result query_grid_unit(const kernel& code, const driver_table& cuda,
                                                      placement& found) {
  if (found.cluster[0] == 0) return {};
  found.grid_counts_clusters = code.grid_counts_clusters;
  if (code.required_cluster.x != 0 || found.needs_cluster != 0) return {};
  const CUlaunchConfig smallest = {1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, 0};
  int clusters = 0;
  const cuda_result outcome = cuda.resident_clusters(&clusters, found.function, &smallest);
  if (outcome.code == cudaErrorInvalidClusterSize) return {};
  found.grid_counts_clusters = found.cluster[0] * found.cluster[1] * found.cluster[2] > 1;
  return outcome;
}

/// The first launch in a context. All of it is safe under stream capture.
GANTRY_DETAIL_COLD inline status place_kernel(const kernel_call& made, const driver_table& cuda,
                                              unsigned long long context, const placement*& kept) {
  placement found;
  cuda_result outcome = find_current_device(cuda, found.device);
  if (outcome.failed()) return cuda_failure(made, outcome);
  status named = made.code().find_handle(made.code(), made, *found.device, found.handle);
  if (!named.ok()) return named;

  const struct {
    CUfunction_attribute attribute;
    int* value;
  } queries[] = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &found.max_threads},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, &found.registers},
      {CU_FUNC_ATTRIBUTE_PTX_VERSION, &found.source_architecture},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &found.static_shared},
      {CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, &found.needs_cluster},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, &found.cluster[0]},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, &found.cluster[1]},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, &found.cluster[2]},
  };
  outcome = cuda.kernel_function(&found.function, found.handle);
  for (const auto& query : queries) {
    if (outcome.failed()) break;
    outcome = cuda.function_attribute(query.value, query.attribute, found.function);
  }
  if (!outcome.failed()) outcome = query_grid_unit(made.code(), cuda, found);
  if (outcome.failed()) return load_failure(made, *found.device, outcome);
  found.max_dynamic_shared = found.device->shared_limit - found.static_shared;
  kept = made.code().placements.add(context, found);
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
