// A GEMM whose operands cannot be checked does not compile.
#include <cutlass/gemm/device/gemm.h>

#include <gantry/cutlass.hpp>

using cutlass::gemm::GemmShape;
using cutlass::layout::RowMajor;

template <bool GatherA>
using gemm =
    cutlass::gemm::device::Gemm<float, RowMajor, float, RowMajor, float, RowMajor, float,
                                cutlass::arch::OpClassSimt, cutlass::arch::Sm50,
                                GemmShape<32, 32, 8>, GemmShape<32, 32, 8>, GemmShape<1, 1, 1>,
                                cutlass::epilogue::thread::LinearCombination<float, 1>,
                                cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>, 2, 1,
                                1, false, cutlass::arch::OpMultiplyAdd, GatherA>;

void multiply(gantry::stream stream) {
#if defined(FAIL_gather)  // expect: the operands of this GEMM cannot be checked
  gantry::launch_gemm<gemm<true>>(stream, {});
#else
  gantry::launch_gemm<gemm<false>>(stream, {});
#endif
}
