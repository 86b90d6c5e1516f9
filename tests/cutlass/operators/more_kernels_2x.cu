// The other passes of CUTLASS 2.x convolutions, and a GEMM with a 2.x visitor tree.
#include <cutlass/conv/kernel/default_conv2d_dgrad.h>
#include <cutlass/conv/kernel/default_conv2d_wgrad.h>
#include <cutlass/conv/kernel/default_conv3d_dgrad.h>
#include <cutlass/conv/kernel/default_conv3d_fprop.h>
#include <cutlass/conv/kernel/default_conv3d_wgrad.h>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
// The visitors' headers need those above.
#include <cutlass/gemm/kernel/default_gemm_universal_with_visitor.h>

#include <cutlass/epilogue/threadblock/fusion/visitors.hpp>

#include "convolution_2x.cuh"

namespace gantry_test {
namespace {

/// D = A * B * scales, with a scale for each column. The tree stores D.
operator_case visitor_case() {
  namespace tree = cutlass::epilogue::threadblock;
  using cute::_0, cute::_1, cutlass::half_t, cutlass::gemm::GemmShape;
  constexpr auto nearest = cutlass::FloatRoundStyle::round_to_nearest;
  constexpr auto plain = cutlass::ComplexTransform::kNone;
  constexpr int m = 72, n = 40, k = 64;
  using tile = GemmShape<64, 64, 32>;
  using warp = GemmShape<32, 32, 32>;
  using threads = tree::OutputTileThreadLayout<tile, warp, half_t, 8>;
  using scaled =
      tree::Sm80EVT<tree::VisitorCompute<cutlass::multiplies, float, float, nearest>,
                    tree::VisitorAccFetch,
                    tree::VisitorRowBroadcast<threads, half_t, cute::Stride<_0, _1, int>>>;
  using stored = tree::Sm80EVT<
      tree::VisitorAuxStore<threads, half_t, nearest, cute::Stride<std::int64_t, _1, std::int64_t>>,
      scaled>;
  using gemm =
      cutlass::gemm::device::GemmUniversalAdapter<cutlass::gemm::kernel::DefaultGemmWithVisitor<
          half_t, cutlass::layout::RowMajor, plain, 8, half_t, cutlass::layout::ColumnMajor, plain,
          8, half_t, cutlass::layout::RowMajor, 8, float, float, cutlass::arch::OpClassTensorOp,
          cutlass::arch::Sm80, tile, warp, GemmShape<16, 8, 16>, stored,
          cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>, 3,
          cutlass::arch::OpMultiplyAdd>::GemmKernel>;

  const numbers a = signs(m * k), b = signs(n * k), scales = signs(n);
  const numbers d = product(a.data(), b.data(), m, n, k,
                            [&](double sum, auto, auto column) { return sum * scales[column]; });
  return adapt<gemm>("2.x visitors",
                     {{"A", element::f16, a},
                      {"B", element::f16, b},
                      {"epilogue.op_0.op_1.ptr_row", element::f16, scales},
                      output("epilogue.op_1.ptr_aux", element::f16, d)},
                     [](const placement& at) {
                       stored::Arguments tree = {};
                       tree.op_0.op_1.ptr_row = at.as<half_t>(2);
                       tree.op_1 = {at.as<half_t>(3), {n, _1{}, 0}};
                       return gemm::Arguments(cutlass::gemm::GemmUniversalMode::kGemm, {m, n, k}, 1,
                                              tree, at.addresses[0], at.addresses[1], nullptr,
                                              nullptr, 0, 0, 0, 0, k, k, 0, 0);
                     });
}

const bool added = add_cases([] {
  using data_2d = CONVOLUTION_OF(DefaultConv2dDgrad, TensorNHWC, kUnity);
  using weights_2d = CONVOLUTION_OF(DefaultConv2dWgrad, TensorNHWC, kStrided);
  using forward_3d = CONVOLUTION_OF(DefaultConv3dFprop, TensorNDHWC, kUnity);
  using data_3d = CONVOLUTION_OF(DefaultConv3dDgrad, TensorNDHWC, kUnity);
  using weights_3d = CONVOLUTION_OF(DefaultConv3dWgrad, TensorNDHWC, kStrided);
  return std::vector{convolution_case<data_2d>("2-D data gradient", pass::data_gradient),
                     convolution_case<weights_2d>("2-D weight gradient", pass::weight_gradient),
                     convolution_case<forward_3d>("3-D convolution", pass::forward),
                     convolution_case<data_3d>("3-D data gradient", pass::data_gradient),
                     convolution_case<weights_3d>("3-D weight gradient", pass::weight_gradient),
                     visitor_case()};
});

}  // namespace
}  // namespace gantry_test
