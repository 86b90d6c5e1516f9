// Built for sm_75, which is what nvcc does when it is given no architecture.
#include <cutlass/gemm/device/gemm.h>

#include <gantry/cutlass.hpp>

#include "build_target.hpp"

gantry::status gantry_test::built_for_75(void* operands) {
  using cutlass::half_t;
  using rows = cutlass::layout::RowMajor;
  using gemm = cutlass::gemm::device::Gemm<half_t, rows, half_t, rows, half_t, rows, float,
                                           cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
                                           cutlass::gemm::GemmShape<64, 64, 32>,
                                           cutlass::gemm::GemmShape<32, 32, 32>>;
  auto* data = static_cast<half_t*>(operands);
  return gantry::try_launch_gemm<gemm>(gantry::legacy_stream,
                                       {{8, 8, 8}, {data, 8}, {data, 8}, {data, 8}, {data, 8}});
}
