// A kernel, wherever its code came from, and what is learnt about it once in each context.
#pragma once

#include <gantry/driver/context.hpp>
#include <gantry/driver/device.hpp>
#include <gantry/launcher/call.hpp>
#include <gantry/launcher/config.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A kernel in one context. A `CUfunction` launches faster than a context-free `CUkernel`, by more
/// the more parameters there are, but dies with its context.
struct placement {
  CUfunction function = nullptr;
  CUkernel handle = nullptr;
  device_facts device;
  int max_threads = 0;
  int registers = 0;
  int static_shared = 0;
  int needs_cluster = 0;
  int cluster[3] = {};  ///< as compiled in; 0 if it is not
  bool grid_counts_clusters = false;
  mutable atomic<int> granted_shared;  ///< known to be allowed without asking; for private kernels

  int max_dynamic_shared() const { return device.shared_limit - static_shared; }
};

struct kernel : callee {
  /// Finds the kernel's handle. The context that it will run in is current.
  status (*locate)(const kernel& self, const call& made, const device_facts& device,
                   CUkernel& handle);
  /// What the driver receives, if that can differ from a call's signature.
  const signature_description* received = nullptr;
  /// The only block that the code was compiled for, if `x` is not 0.
  axes required_block = {0, 0, 0};
  /// Likewise its cluster, where that is known without the driver.
  axes required_cluster = {0, 0, 0};
  /// Its file says that the driver takes the grid in clusters, as `__block_size__` can ask.
  bool grid_counts_clusters = false;
  /// Only gantry has the handle, so an opt-in to shared memory stays as gantry left it.
  bool is_private = false;
  mutable per_context<placement> placements = {};
};

struct kernel_call : call {
  const config_data& config;
  /// What the driver receives. Unless a launcher adds parameters, these are the arguments.
  void** parameters;
  /// What keeps the code loaded, unless it is static. A recorder or a replay joins its owners.
  const resource* owner = nullptr;

  const kernel& code() const { return static_cast<const kernel&>(target); }
};

/// A failure to load a kernel, with a missing architecture put plainly.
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
  cuda_result outcome = query_device(cuda, found.device);
  if (outcome.failed()) return cuda_failure(made, outcome);
  status located = made.code().locate(made.code(), made, found.device, found.handle);
  if (!located.ok()) return located;

  const struct {
    CUfunction_attribute attribute;
    int* value;
  } queries[] = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &found.max_threads},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, &found.registers},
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
  if (outcome.failed()) return load_failure(made, found.device, outcome);
  kept = made.code().placements.add(context, found);
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
