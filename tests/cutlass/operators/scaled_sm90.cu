// An FP8 GEMM with a scale for each token and each channel in its visitor tree, as inference
// engines have it.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

namespace fusion = cutlass::epilogue::fusion;
using tile = Shape<_64, _64, _128>;
using cluster = Shape<_2, _1, _1>;
template <class Result>
using times = fusion::Sm90Compute<cutlass::multiplies, Result, float,
                                  cutlass::FloatRoundStyle::round_to_nearest>;
using tree = fusion::Sm90EVT<
    times<half_t>, fusion::Sm90ColBroadcast<0, tile, float>,
    fusion::Sm90EVT<times<float>, fusion::Sm90RowBroadcast<0, tile, float>, fusion::Sm90AccFetch>>;
using gemm =
    gemm_of<cutlass::gemm::collective::CollectiveBuilder<
                cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, e4m3, rows, 16, e4m3, columns,
                16, float, tile, cluster, cutlass::gemm::collective::StageCount<3>,
                cutlass::gemm::KernelTmaWarpSpecializedFP8FastAccum>::CollectiveOp,
            epilogue_of<cutlass::arch::Sm90, tile, cluster, cutlass::epilogue::TmaWarpSpecialized,
                        rows, tree>>;

const bool added = add_cases([] {
  constexpr int m = 100, n = 72, k = 128;
  const numbers a = signs(m * k), b = signs(n * k), tokens = signs(m), channels = signs(n);
  const numbers d = product(a.data(), b.data(), m, n, k, [&](double sum, auto row, auto column) {
    return sum * tokens[row] * channels[column];
  });
  return std::vector{adapt<gemm>("FP8 with scales",
                                 {{"A", element::e4m3, a},
                                  {"B", element::e4m3, b},
                                  output("D", element::f16, d),
                                  {"epilogue.thread.op_0.ptr_col", element::f32, tokens},
                                  {"epilogue.thread.op_1.op_0.ptr_row", element::f32, channels}},
                                 [](const placement& at) {
                                   gemm::Arguments made = dense_arguments<gemm>(at, m, n, k);
                                   made.epilogue.thread.op_0.ptr_col = at.as<float>(3);
                                   made.epilogue.thread.op_1.op_0.ptr_row = at.as<float>(4);
                                   return made;
                                 })};
});

}  // namespace
}  // namespace gantry_test
