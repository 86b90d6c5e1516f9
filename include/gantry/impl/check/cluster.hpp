// Fits a launch's cluster to one kernel in one context.
#pragma once

#include <gantry/impl/check/config.hpp>
#include <gantry/impl/check/destination.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_cluster_size(const kernel_call& made,
                                                     const driver_table& cuda,
                                                     const placement& placed, std::int64_t blocks,
                                                     CUlaunchConfig asked) {
  asked.numAttrs = 0;
  int largest = 0;
  const cuda_result outcome = cuda.largest_cluster(&largest, placed.function, &asked);
  if (outcome.failed()) return cuda_failure(made, outcome);
  // That answer leaves out the kernel's own bound, which nothing reports.
  const std::string cause =
      blocks <= largest ? "the kernel allows fewer, by its __launch_bounds__ or .maxclusterrank"
                        : text({"device ", placed.device->ordinal, " allows at most ", largest,
                                " for this launch"});
  return refuse(made, errc::invalid_cluster, {"the cluster has ", blocks, " blocks, but ", cause});
}

/// Clusters of over 8 blocks need an opt-in, which the user may have undone. Even smaller ones may
/// exceed the kernel's bound, or find no room in a MIG slice or a green context.
GANTRY_DETAIL_SELDOM inline status fit_cluster_size(const kernel_call& made,
                                                    const driver_table& cuda,
                                                    const placement& placed, std::int64_t blocks,
                                                    const driver_config& out) {
  cuda_result outcome;
  std::int64_t sizes = 0;
  if (blocks <= 8) {
    sizes = made.config.shared_bytes << 16 | made.config.block.volume() << 4 | blocks;
    if (blocks == 1 || sizes == placed.fitted_cluster.load()) return {};
  } else {
    constexpr auto opt_in = CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
    int allowed = 0;
    outcome = cuda.function_attribute(&allowed, opt_in, placed.function);
    if (!outcome.failed() && allowed == 0) {
      outcome = cuda.set_function_attribute(placed.function, opt_in, 1);
    }
  }
  int clusters = 0;
  if (!outcome.failed()) outcome = cuda.resident_clusters(&clusters, placed.function, &out);
  if (outcome.failed() && outcome.code != cudaErrorInvalidClusterSize) {
    return cuda_failure(made, outcome);
  }
  if (outcome.failed() || clusters == 0) {
    return refuse_cluster_size(made, cuda, placed, blocks, out);
  }
  placed.fitted_cluster.store(sizes);
  return {};
}

GANTRY_DETAIL_SELDOM inline status fit_cluster(const kernel_call& made, const driver_table& cuda,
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
  const dim3 blocks = cluster.to_dim3();
  out.add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {blocks.x, blocks.y, blocks.z};
  if (made.is_tile_launch()) return fit_cluster_size(made, cuda, placed, cluster.volume(), out);
  if (!config.has_cluster) {
    if (status outcome = check_cluster_divides(made, cluster); !outcome.ok()) return outcome;
  }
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
  return fit_cluster_size(made, cuda, placed, cluster.volume(), out);
}

}  // namespace detail
GANTRY_DETAIL_END
