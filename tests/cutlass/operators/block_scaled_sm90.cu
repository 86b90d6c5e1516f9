// An SM90 FP8 GEMM with scales in its mainloop, and a predefined fusion with a bias.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

using tile = Shape<_128, _128, _128>;
using cluster = Shape<_1, _1, _1>;
using scales = cutlass::detail::Sm90BlockwiseScaleConfig<1, 128, 128>;
using with_bias = cutlass::epilogue::fusion::LinCombPerColBias<half_t, float, half_t, void>;
using gemm =
    gemm_of<cutlass::gemm::collective::CollectiveBuilder<
                cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, e4m3,
                cute::tuple<rows, decltype(scales::deduce_layoutSFA())>, 16, e4m3,
                cute::tuple<columns, decltype(scales::deduce_layoutSFB())>, 16, float, tile,
                cluster, cutlass::gemm::collective::StageCountAutoCarveout<65536>,
                cutlass::gemm::KernelTmaWarpSpecializedCooperativeFP8Blockwise>::CollectiveOp,
            epilogue_of<cutlass::arch::Sm90, tile, cluster,
                        cutlass::epilogue::TmaWarpSpecializedCooperative, rows, with_bias>>;

const bool added = add_cases([] {
  constexpr int m = 96, n = 256, k = 128;
  const numbers a = signs(m * k), b = signs(n * k), bias = signs(n);
  const numbers of_a = signs(m), of_b = {2, -1};
  const numbers d = product(a.data(), b.data(), m, n, k, [&](double sum, auto row, auto column) {
    return sum * of_a[row] * of_b[column / 128] + bias[column];
  });
  return std::vector{adapt<gemm>("FP8 with block scales",
                                 {{"A", element::e4m3, a},
                                  {"B", element::e4m3, b},
                                  output("D", element::f16, d),
                                  {"mainloop.ptr_SFA", element::f32, of_a},
                                  {"mainloop.ptr_SFB", element::f32, of_b},
                                  {"bias_ptr", element::f16, bias}},
                                 [](const placement& at) {
                                   gemm::Arguments made = dense_arguments<gemm>(at, m, n, k);
                                   auto& inputs = made.mainloop;
                                   inputs.ptr_SFA = at.as<float>(3);
                                   inputs.ptr_SFB = at.as<float>(4);
                                   inputs.layout_SFA =
                                       scales::tile_atom_to_shape_SFA(made.problem_shape);
                                   inputs.layout_SFB =
                                       scales::tile_atom_to_shape_SFB(made.problem_shape);
                                   made.epilogue.thread.bias_ptr = at.as<half_t>(5);
                                   return made;
                                 })};
});

}  // namespace
}  // namespace gantry_test
