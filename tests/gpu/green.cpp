// Launches in a green context, which has a share of the device as a MIG slice does.
#include "kernels.hpp"
#include "support/gpu.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

TEST_CASE("cooperative grids and clusters are held to a green context's share") {
  if (!has_hopper_features()) return skip("needs sm_90");
  auto counts = to_device<int>({0, 0, 0, 0});
  CUdevResource whole = {}, share = {};
  CUdevResourceDesc described = nullptr;
  CUgreenCtx green = nullptr;
  CUstream on = nullptr;
  unsigned groups = 1;
  constexpr unsigned in_small_parts = 1;  // CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING
  REQUIRE_CUDA(DRIVER_CALL(cuDeviceGetDevResource)(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
  REQUIRE_CUDA(DRIVER_CALL(cuDevSmResourceSplitByCount)(&share, &groups, &whole, nullptr,
                                                        in_small_parts, 4));
  REQUIRE_CUDA(DRIVER_CALL(cuDevResourceGenerateDesc)(&described, &share, 1));
  REQUIRE_CUDA(DRIVER_CALL(cuGreenCtxCreate)(&green, described, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  REQUIRE_CUDA(DRIVER_CALL(cuGreenCtxStreamCreate)(&on, green, CU_STREAM_NON_BLOCKING, 0));

  const auto run = gantry::launch<count_blocks>;
  const int most = run.occupancy(on, 512) * static_cast<int>(share.sm.smCount);
  check_refused(run.try_call(on, gantry::config(most + 1, 512).cooperative(), counts),
                errc::invalid_grid, "only " + std::to_string(most) + " can be resident");
  check_ok(run.try_call(on, gantry::config(most, 512).cooperative(), counts));
  REQUIRE_CUDA(cudaStreamSynchronize(on));
  CHECK(to_host(counts)[1] == most);

  const auto ranks = gantry::launch<neighbour_rank>;
  check_refused(ranks.try_call(on, gantry::config(8, 1).cluster(8), counts), errc::invalid_cluster,
                "allows at most");
  check_ok(ranks.try_call(on, gantry::config(4, 1).cluster(2), counts));
  REQUIRE_CUDA(cudaStreamSynchronize(on));
  CHECK(to_host(counts) == std::vector{1, 0, 1, 0});
  REQUIRE_CUDA(cudaStreamDestroy(on));
  REQUIRE_CUDA(DRIVER_CALL(cuGreenCtxDestroy)(green));
}

}  // namespace
