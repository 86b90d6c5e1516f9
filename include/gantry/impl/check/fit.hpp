// Fits a config to one kernel on one device: its limits, its opt-ins and its launch attributes.
// Nothing is left for the driver to refuse, because a failed launch invalidates a stream capture.
#pragma once

#include <gantry/impl/check/cluster.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_block(const kernel_call& made, const placement& placed) {
  // Registers come from a file of 65,536, in units of 8 a thread and 4 warps a block.
  const int per_thread = (placed.registers + 7) / 8 * 8;
  const bool by_registers = per_thread * (placed.max_threads + 128) > 65536;
  const std::string cause = by_registers ? text({"at ", placed.registers, " registers a thread"})
                                         : "by its __launch_bounds__";
  return refuse_threads(made, {"the kernel allows at most ", placed.max_threads, ", ", cause});
}

/// From sm_107, a kernel can give up most of its L1 cache for shared memory past the usual limit.
/// Toolkits for older GPUs do not name these attributes.
GANTRY_DETAIL_COLD inline status fit_oversized_shared(const kernel_call& made,
                                                      const driver_table& cuda,
                                                      const placement& placed) {
  const auto oversized_limit = static_cast<CUdevice_attribute>(150);
  const auto shared_mode = static_cast<CUfunction_attribute>(17);
  constexpr int allow_oversized = 3;
  const device_facts& device = *placed.device;
  int limit = 0;
  if (device.architecture() < 107 ||
      cuda.device_attribute(&limit, oversized_limit, device.ordinal).failed()) {
    limit = 0;
  }
  const std::int64_t allowed = larger(limit, device.shared_limit) - placed.static_shared;
  if (made.config.shared_bytes > allowed) {
    return refuse(made, errc::invalid_shared_memory,
                  {"needs ", made.config.shared_bytes,
                   " bytes of dynamic shared memory, but device ", device.ordinal, " allows ",
                   allowed, " beside the kernel's ", placed.static_shared, " static bytes"});
  }
  cuda_result outcome = cuda.set_function_attribute(placed.function, shared_mode, allow_oversized);
  if (!outcome.failed()) {  // The mode requires that the blocks of a cluster be spread.
    outcome = cuda.set_function_attribute(placed.function,
                                          CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                          CU_CLUSTER_SCHEDULING_POLICY_SPREAD);
  }
  if (outcome.failed()) return cuda_failure(made, outcome);
  if (made.code().is_private) placed.granted_shared.store(static_cast<int>(allowed));
  return {};
}

/// The opt-in is read each time, since the user's own `cudaFuncSetAttribute` may have lowered it.
/// It is only ever raised to the maximum, so threads that need different sizes cannot race.
inline status fit_shared(const kernel_call& made, const driver_table& cuda,
                         const placement& placed) {
  if (made.config.shared_bytes > placed.max_dynamic_shared) {
    return fit_oversized_shared(made, cuda, placed);
  }
  constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  cuda_result outcome = cuda.function_attribute(&allowed, limit, placed.function);
  if (!outcome.failed() && allowed < made.config.shared_bytes) {
    outcome = cuda.set_function_attribute(placed.function, limit, placed.max_dynamic_shared);
  }
  if (outcome.failed()) return cuda_failure(made, outcome);
  if (made.code().is_private) {
    placed.granted_shared.store(static_cast<int>(made.config.shared_bytes));
  }
  return {};
}

/// The threads that each block really has.
inline int resident_threads(const kernel_call& made) {
  return made.is_tile_launch() ? made.code().tile_threads
                               : static_cast<int>(made.config.block.volume());
}

/// A green context has only a share of its device. Where the driver does not say, it has all.
inline int multiprocessors_of(const destination& at) {
  const placement& placed = *at.placed;
  if (placed.multiprocessors.load() == 0) {
    CUdevResource share = {};
    const cuda_result asked =
        at.cuda.context_resource(at.context.handle(), &share, CU_DEV_RESOURCE_TYPE_SM);
    const int count = asked.failed() ? 0 : static_cast<int>(share.sm.smCount);
    placed.multiprocessors.store(count > 0 ? count : placed.device->multiprocessors);
  }
  return placed.multiprocessors.load();
}

/// Runs after the cluster, the only attribute that changes how many blocks are resident.
GANTRY_DETAIL_SELDOM inline status fit_cooperative(const kernel_call& made, destination& at) {
  const placement& placed = *at.placed;
  driver_config& out = at.config;
  if (placed.device->has_cooperative == 0) {
    return refuse(made, errc::unsupported,
                  {"device ", placed.device->ordinal, " has no cooperative launch"});
  }
  int groups = 0;
  std::int64_t group_size = 1;
  cuda_result outcome;
  if (out.numAttrs != 0) {
    const auto& cluster = out.storage[0].value.clusterDim;
    if (!made.is_tile_launch()) group_size = std::int64_t{cluster.x} * cluster.y * cluster.z;
    outcome = at.cuda.resident_clusters(&groups, placed.function, &out);
  } else {
    group_size = multiprocessors_of(at);
    outcome = at.cuda.resident_blocks(&groups, placed.function, resident_threads(made),
                                      out.sharedMemBytes);
  }
  if (outcome.failed()) return cuda_failure(made, outcome);
  out.add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (made.config.grid.volume() <= groups * group_size) return {};
  return refuse(
      made, errc::invalid_grid,
      {"the cooperative grid has ", made.config.grid.volume(), " blocks, but only ",
       groups * group_size, " can be resident on device ", placed.device->ordinal,
       multiprocessors_of(at) < placed.device->multiprocessors ? ", in this context's share of it"
                                                               : ""});
}

/// Fills `at.config`. Requires a config that passed `check_config`, and a placed kernel.
GANTRY_DETAIL_INLINE status fit(const kernel_call& made, destination& at) {
  const driver_table& cuda = at.cuda;
  const placement& placed = *at.placed;
  driver_config& out = at.config;
  const config_data& config = made.config;
  if (config.block.x * config.block.y * config.block.z > placed.max_threads) {
    return refuse_block(made, placed);
  }
  const dim3 grid = config.grid.to_dim3();
  const dim3 block = config.block.to_dim3();
  const auto shared = static_cast<unsigned>(config.shared_bytes);
  static_cast<CUlaunchConfig&>(out) = {grid.x,  grid.y, grid.z,    block.x, block.y,
                                       block.z, shared, at.stream, nullptr, 0};
  if (config.shared_bytes > placed.granted_shared.load()) {
    if (status outcome = fit_shared(made, cuda, placed); !outcome.ok()) return outcome;
  }
  if (config.has_cluster || placed.needs_cluster != 0 || placed.cluster[0] != 0) {
    if (status outcome = fit_cluster(made, cuda, placed, out); !outcome.ok()) return outcome;
  }
  if (config.cooperative) {
    if (status outcome = fit_cooperative(made, at); !outcome.ok()) return outcome;
  }
  // Code for an older GPU has no wait for the kernel before it, whichever GPU runs it.
  if (config.dependent && placed.source_architecture >= 90) {
    out.add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  for (int i = 0; i < config.attribute_count; ++i) {
    // The runtime's attributes have the driver's numbers and layout.
    static_assert(sizeof(CUlaunchAttributeValue) == sizeof(cudaLaunchAttributeValue));
    const cudaLaunchAttribute& given = made.attributes[i];
    __builtin_memcpy(&out.add(static_cast<CUlaunchAttributeID>(given.id)), &given.val,
                     sizeof given.val);
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
