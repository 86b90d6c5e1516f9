// An SM90 GEMM of two matrices by rows. Its mainloop exchanges A and B, but D keeps its shape.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

using tile = Shape<_64, _64, cute::_32>;
using cluster = Shape<_1, _1, _1>;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, float, rows, 4, float, rows, 4, float,
    tile, cluster, cutlass::gemm::collective::StageCountAuto,
    cutlass::gemm::KernelTmaWarpSpecialized>::CollectiveOp;
static_assert(mainloop::SwapAB);
using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, tile, cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, float, rows, 4, float, rows, 4,
    cutlass::gemm::EpilogueTransposed>::CollectiveOp;
using gemm = gemm_of<mainloop, epilogue>;
constexpr int m = 128, n = 64, k = 32;

const bool added = add_cases([] {
  const numbers a = signs(m * k), b = signs(n * k);
  numbers by_rows;
  for (int i = 0; i < k * n; ++i) by_rows.push_back(b[count(i % n * k + i / n)]);
  return std::vector{
      adapt<gemm>("SM90, exchanged",
                  {{"A", element::f32, a},
                   {"B", element::f32, by_rows},
                   output("D", element::f32, product(a.data(), b.data(), m, n, k))},
                  [](const placement& at) {
                    gemm::Arguments made = {};
                    made.problem_shape = {m, n, k, 1};
                    made.mainloop = {at.as<float>(0), {k, _1{}, 0}, at.as<float>(1), {_1{}, n, 0}};
                    made.epilogue.ptr_D = at.as<float>(2);
                    made.epilogue.dD = {n, _1{}, 0};
                    return made;
                  })};
});

}  // namespace
}  // namespace gantry_test
