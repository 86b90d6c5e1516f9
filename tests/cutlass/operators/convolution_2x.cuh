// The case of a CUTLASS 2.x convolution, given its kernel.
#pragma once

#include <cutlass/conv/conv3d_problem_size.h>
#include <cutlass/conv/device/implicit_gemm_convolution.h>

#include "adapt.cuh"

namespace gantry_test {

template <int Dimensions>
auto convolution_size(int depth, int slices) {
  using p = convolution_problem;
  constexpr auto mode = cutlass::conv::Mode::kCrossCorrelation;
  if constexpr (Dimensions == 2) {
    return cutlass::conv::Conv2dProblemSize(p::images, p::height, p::width, p::channels, p::filters,
                                            3, 3, p::height, p::width, 1, 1, 1, 1, 1, 1, mode,
                                            slices);
  } else {
    return cutlass::conv::Conv3dProblemSize(p::images, depth, p::height, p::width, p::channels,
                                            p::filters, 3, 3, 3, depth, p::height, p::width, 1, 1,
                                            1, 1, 1, 1, 1, 1, 1, mode, slices);
  }
}

/// The operator of one of CUTLASS's `DefaultConv` templates.
#define CONVOLUTION_OF(Default, Layout, Strides)                                          \
  cutlass::conv::device::ImplicitGemmConvolution<cutlass::conv::kernel::Default<          \
      cutlass::half_t, cutlass::layout::Layout, cutlass::half_t, cutlass::layout::Layout, \
      cutlass::half_t, cutlass::layout::Layout, float, cutlass::arch::OpClassTensorOp,    \
      cutlass::arch::Sm80, cutlass::gemm::GemmShape<64, 64, 32>,                          \
      cutlass::gemm::GemmShape<32, 32, 32>, cutlass::gemm::GemmShape<16, 8, 16>,          \
      cutlass::epilogue::thread::LinearCombination<cutlass::half_t, 8, float, float>,     \
      cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>, 3,                    \
      cutlass::arch::OpMultiplyAdd, cutlass::conv::IteratorAlgorithm::kOptimized,         \
      cutlass::conv::StrideSupport::Strides>::Kernel>

template <class Conv>
operator_case convolution_case(const std::string& name, pass kind, int slices = 1) {
  constexpr int depth = Conv::kConvDim == 2 ? 1 : 4;
  operator_case made = adapt<Conv>(
      name, convolution_problem(kind, element::f16, depth).buffers, [slices](const placement& at) {
        using layout = typename Conv::LayoutA;
        using cutlass::half_t;
        constexpr auto op = Conv::kConvolutionalOperator;
        const auto size = convolution_size<Conv::kConvDim>(depth, slices);
        const layout output = layout::packed(implicit_gemm_tensor_c_extent(op, size));
        return typename Conv::Arguments(
            size, {at.as<half_t>(0), layout::packed(implicit_gemm_tensor_a_extent(op, size))},
            {at.as<half_t>(1), layout::packed(implicit_gemm_tensor_b_extent(op, size))},
            {nullptr, output}, {at.as<half_t>(2), output}, {1.0f, 0.0f});
      });
  made.has_workspace = slices > 1;
  return made;
}

}  // namespace gantry_test
