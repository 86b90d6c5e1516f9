// An SM90 grouped GEMM with an empty group.
#include <cutlass/gemm/group_array_problem_shape.hpp>

#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

using tile = Shape<_64, _64, _64>;
using cluster = Shape<_1, _1, _1>;
using sizes = Shape<int, int, int>;
using gemm =
    gemm_of<cutlass::gemm::collective::CollectiveBuilder<
                cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, rows*, 8, half_t,
                columns*, 8, float, tile, cluster, cutlass::gemm::collective::StageCount<3>,
                cutlass::gemm::KernelPtrArrayTmaWarpSpecializedPingpong>::CollectiveOp,
            epilogue_of<cutlass::arch::Sm90, tile, cluster,
                        cutlass::epilogue::PtrArrayTmaWarpSpecializedPingpong, rows*>,
            cutlass::gemm::GroupProblemShape<sizes>>;
using stride = gemm::GemmKernel::InternalStrideA;
static_assert(sizeof(stride) == sizeof(std::int64_t));

const bool added = add_cases([] {
  using p = grouped_problem;
  p problem(element::f16);
  problem.buffers.push_back({"problem_shape.problem_shapes", element::i32, problem.sizes});
  for (const char* name : {"mainloop.dA", "mainloop.dB", "epilogue.dD"}) {
    problem.buffers.push_back({name, element::i64, numbers(p::groups, 64)});
  }
  return std::vector{adapt<gemm>("SM90 grouped", problem.buffers, [](const placement& at) {
    static const sizes on_host[] = {
        {p::rows[0], p::n, p::k}, {p::rows[1], p::n, p::k}, {p::rows[2], p::n, p::k}};
    gemm::Arguments made = {};
    made.mode = cutlass::gemm::GemmUniversalMode::kGrouped;
    made.problem_shape = {p::groups, at.as<sizes>(9), on_host};
    made.mainloop = {at.as<const half_t*>(0), at.as<stride>(10), at.as<const half_t*>(1),
                     at.as<stride>(11)};
    made.epilogue.ptr_D = at.as<half_t*>(2);
    made.epilogue.dD = at.as<stride>(12);
    return made;
  })};
});

}  // namespace
}  // namespace gantry_test
