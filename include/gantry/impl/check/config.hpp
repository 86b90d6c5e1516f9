// Checks a config against the limits that all GPUs share, which needs no driver.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/launcher/kernel.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr axes largest_grid() { return {INT32_MAX, 65535, 65535}; }

/// "256", or "64 x 32".
GANTRY_DETAIL_COLD inline std::string axes_text(const axes& shape) {
  if (shape.z != 1) return text({shape.x, " x ", shape.y, " x ", shape.z});
  return shape.y != 1 ? text({shape.x, " x ", shape.y}) : text({shape.x});
}

GANTRY_DETAIL_INLINE bool within(const axes& shape, std::int64_t least, const axes& most) {
  return shape.x >= least && shape.y >= least && shape.z >= least && shape.x <= most.x &&
         shape.y <= most.y && shape.z <= most.z;
}

GANTRY_DETAIL_COLD inline status refuse_axis(const call& made, errc code, const axes& shape,
                                             std::int64_t least, const axes& most) {
  int axis = 0;
  while (shape[axis] >= least && shape[axis] <= most[axis]) ++axis;
  const bool is_block = code == errc::invalid_block;
  const char* what = is_block ? "block" : code == errc::invalid_grid ? "grid" : "cluster";
  return refuse(made, code,
                {"the ", what, " has ", size_text(shape[axis]), is_block ? " threads" : " blocks",
                 " on ", std::string_view("xyz").substr(static_cast<std::size_t>(axis), 1),
                 ", but the limit is ", least, " to ", most[axis]});
}

GANTRY_DETAIL_COLD inline status refuse_threads(const kernel_call& made, pieces limit) {
  const axes& block = made.config.block;
  const std::string total = block.x == block.volume() ? "" : text({" = ", block.volume()});
  return refuse(made, errc::invalid_block,
                {"the block has ", axes_text(block), total, " threads, but ", text(limit)});
}

GANTRY_DETAIL_COLD inline status refuse_tiling(const kernel_call& made, const axes& cluster) {
  const axes most = largest_grid();
  if (!within(cluster, 1, most)) return refuse_axis(made, errc::invalid_cluster, cluster, 1, most);
  return refuse(made, errc::invalid_cluster,
                {"the grid of ", axes_text(made.config.grid),
                 " blocks is not divisible by its cluster of ", axes_text(cluster)});
}

GANTRY_DETAIL_INLINE status check_cluster_divides(const kernel_call& made, const axes& cluster) {
  const axes& grid = made.config.grid;
  const bool divides = within(cluster, 1, grid) && grid.x % cluster.x == 0 &&
                       grid.y % cluster.y == 0 && grid.z % cluster.z == 0;
  return divides ? status() : refuse_tiling(made, cluster);
}

GANTRY_DETAIL_COLD inline status refuse_cluster(const kernel_call& made, const axes& compiled) {
  return refuse(made, errc::invalid_cluster,
                {"the cluster is ", axes_text(made.config.cluster),
                 ", but the kernel was compiled for clusters of ", axes_text(compiled)});
}

/// Nothing runs, so the other axes may be of any size. A negative count is never empty.
GANTRY_DETAIL_INLINE bool is_empty(const axes& grid) {
  return (grid.x == 0 || grid.y == 0 || grid.z == 0) && (grid.x | grid.y | grid.z) >= 0;
}

/// Requires a grid that is not empty.
GANTRY_DETAIL_SELDOM __attribute__((noinline)) inline status check_config(const kernel_call& made) {
  const config_data& config = made.config;
  const axes most_threads = {1024, 1024, 64};
  if (!within(config.grid, 0, largest_grid())) {
    return refuse_axis(made, errc::invalid_grid, config.grid, 0, largest_grid());
  }
  if (!within(config.block, 1, most_threads)) {
    return refuse_axis(made, errc::invalid_block, config.block, 1, most_threads);
  }
  if (config.block.x * config.block.y * config.block.z > 1024) {
    return refuse_threads(made, {"no GPU allows more than 1024"});
  }
  const axes& required = made.code().required_block;
  if (required.x != 0 && required != config.block) {
    return refuse_threads(made, {"the kernel was compiled for exactly ", axes_text(required)});
  }
  if (config.shared_bytes < 0 || config.shared_bytes > INT32_MAX) {
    return refuse(made, errc::invalid_shared_memory,
                  {"no GPU has ", size_text(config.shared_bytes), " bytes of shared memory"});
  }
  if (config.attribute_count > max_attributes) {
    return refuse(made, errc::unsupported,
                  {"a config holds at most ", max_attributes, " kinds of .attribute()"});
  }
  if (const axes& cluster = made.code().required_cluster; cluster.x != 0) {
    if (config.has_cluster && config.cluster != cluster) return refuse_cluster(made, cluster);
    return check_cluster_divides(made, cluster);
  }
  return config.has_cluster ? check_cluster_divides(made, config.cluster) : status();
}

/// Whether a config has no cluster or attribute, and is well within what `check_config` allows. The
/// limits are powers of two, or one less, so that several axes can share a comparison.
GANTRY_DETAIL_INLINE bool is_usual_config(const kernel_call& made) {
  const config_data& config = made.config;
  const auto less_one = [](std::int64_t size) { return static_cast<std::uint64_t>(size) - 1; };
  const axes& block = config.block;
  const axes& required = made.code().required_block;
  return less_one(config.grid.x) < INT32_MAX &&
         (less_one(config.grid.y) | less_one(config.grid.z)) < 65535 &&
         (less_one(block.x) | less_one(block.y)) < 1024 && less_one(block.z) < 64 &&
         block.x * block.y * block.z <= 1024 && (required.x == 0 || required == block) &&
         static_cast<std::uint64_t>(config.shared_bytes) <= INT32_MAX && !config.has_cluster &&
         config.attribute_count == 0 && made.code().required_cluster.x == 0;
}

}  // namespace detail
GANTRY_DETAIL_END
