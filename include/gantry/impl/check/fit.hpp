// Fits a config to one kernel on one device: its limits, its opt-ins and its launch attributes.
// Nothing is left for the driver to refuse, because a failed launch invalidates a stream capture.
#pragma once

#include <gantry/impl/check/config.hpp>
#include <gantry/impl/check/destination.hpp>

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

GANTRY_DETAIL_COLD inline status refuse_shared(const kernel_call& made, const placement& placed) {
  return refuse(made, errc::invalid_shared_memory,
                {"needs ", made.config.shared_bytes, " bytes of dynamic shared memory, but device ",
                 placed.device->ordinal, " allows ", placed.max_dynamic_shared, " beside the ",
                 "kernel's ", placed.static_shared, " static bytes"});
}

/// The opt-in is read each time, since the user's own `cudaFuncSetAttribute` may have lowered it.
/// It is only ever raised to the maximum, so threads that need different sizes cannot race.
inline status fit_shared(const kernel_call& made, const driver_table& cuda,
                         const placement& placed) {
  if (made.config.shared_bytes > placed.max_dynamic_shared) return refuse_shared(made, placed);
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

/// Clusters of up to 8 blocks are portable. Larger ones need an opt-in, and a device with room.
GANTRY_DETAIL_COLD inline status fit_large_cluster(const kernel_call& made,
                                                   const driver_table& cuda,
                                                   const placement& placed, const axes& cluster,
                                                   const driver_config& out) {
  constexpr auto opt_in = CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
  int allowed = 0;
  int largest = 0;
  cuda_result outcome = cuda.function_attribute(&allowed, opt_in, placed.function);
  if (!outcome.failed() && allowed == 0) {
    outcome = cuda.set_function_attribute(placed.function, opt_in, 1);
  }
  if (!outcome.failed()) outcome = cuda.largest_cluster(&largest, placed.function, &out);
  if (outcome.failed()) return cuda_failure(made, outcome);
  if (cluster.volume() <= largest) return {};
  return refuse(made, errc::invalid_cluster,
                {"the cluster has ", cluster.volume(), " blocks, but device ",
                 placed.device->ordinal, " allows at most ", largest, " for this launch"});
}

inline status fit_cluster(const kernel_call& made, const driver_table& cuda,
                          const placement& placed, driver_config& out) {
  const config_data& config = made.config;
  const bool compiled_in = placed.cluster[0] != 0;
  const axes cluster =
      compiled_in ? axes{placed.cluster[0], placed.cluster[1], placed.cluster[2]} : config.cluster;
  if (!compiled_in && !config.has_cluster) {
    return refuse(made, errc::invalid_cluster,
                  {"was compiled to run in clusters; give their size with .cluster()"});
  }
  if (config.has_cluster && config.cluster != cluster) return refuse_cluster(made, cluster);
  if (placed.device->has_clusters == 0) {
    if (cluster.volume() == 1) return {};
    return refuse(made, errc::unsupported,
                  {"clusters need sm_90, but device ", placed.device->ordinal, " is sm_",
                   placed.device->architecture()});
  }
  status outcome = config.has_cluster ? status() : check_cluster_divides(made, cluster);
  if (outcome.ok() && cluster.volume() > 8) {
    outcome = fit_large_cluster(made, cuda, placed, cluster, out);
  }
  const dim3 blocks = cluster.to_dim3();
  out.add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {blocks.x, blocks.y, blocks.z};
  if (placed.grid_counts_clusters) {
    // `<<<clusters, 1>>>` is how CUDA launches it, and would here run too few blocks.
    if (config.block.volume() == 1 && made.code().required_block.x == 0) {
      return refuse(made, errc::invalid_block,
                    {"has a __block_size__; give that block, and count the grid in blocks"});
    }
    out.gridDimX /= blocks.x;
    out.gridDimY /= blocks.y;
    out.gridDimZ /= blocks.z;
  }
  return outcome;
}

/// Runs after the cluster, the only attribute that changes how many blocks are resident.
inline status fit_cooperative(const kernel_call& made, const driver_table& cuda,
                              const placement& placed, driver_config& out) {
  if (placed.device->has_cooperative == 0) {
    return refuse(made, errc::unsupported,
                  {"device ", placed.device->ordinal, " has no cooperative launch"});
  }
  int groups = 0;
  std::int64_t group_size = placed.device->multiprocessors;
  cuda_result outcome;
  if (out.numAttrs != 0) {
    const auto& cluster = out.storage[0].value.clusterDim;
    group_size = std::int64_t{cluster.x} * cluster.y * cluster.z;
    outcome = cuda.resident_clusters(&groups, placed.function, &out);
  } else {
    const auto threads = static_cast<int>(made.config.block.volume());
    outcome = cuda.resident_blocks(&groups, placed.function, threads, out.sharedMemBytes);
  }
  if (outcome.failed()) return cuda_failure(made, outcome);
  out.add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (made.config.grid.volume() <= groups * group_size) return {};
  return refuse(made, errc::invalid_grid,
                {"the cooperative grid has ", made.config.grid.volume(), " blocks, but only ",
                 groups * group_size, " can be resident on device ", placed.device->ordinal});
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
    if (status outcome = fit_cooperative(made, cuda, placed, out); !outcome.ok()) return outcome;
  }
  if (config.dependent && placed.device->major >= 9) {
    out.add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
