// A CUDA Tile kernel. Its compiler chooses the threads and the cluster, and the driver supplies
// both to a launch with a block of 1, whose grid then counts tile blocks.
#pragma once

#include <gantry/impl/check/config.hpp>
#include <gantry/impl/dispatch/steps.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class tile_steps final : public added_steps {
  status check_first(const call& given, destination&) const override {
    const auto& made = static_cast<const kernel_call&>(given);
    if (!made.is_tile_launch()) {
      if (made.config.block == axes{made.code().tile_threads}) return {};
      return refuse_threads(made, {"a CUDA Tile kernel takes a block of 1"});
    }
    if (!made.config.has_cluster) return {};
    return refuse(made, errc::invalid_cluster,
                  {"is a CUDA Tile kernel, whose compiler chooses the cluster; give none"});
  }
};

inline constexpr tile_steps checking_tile = {};

}  // namespace detail
GANTRY_DETAIL_END
