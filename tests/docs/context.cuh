// The names that the snippets for nvcc use without declaring them.
#pragma once

#include <cutlass/gemm/device/gemm.h>

#include <gantry/cutlass.hpp>
#include <gantry/triton.hpp>

extern cudaStream_t stream;

// The smallest GEMM compiles soonest.
using Gemm =
    cutlass::gemm::device::Gemm<float, cutlass::layout::RowMajor, float, cutlass::layout::RowMajor,
                                float, cutlass::layout::RowMajor, float, cutlass::arch::OpClassSimt,
                                cutlass::arch::Sm50, cutlass::gemm::GemmShape<32, 32, 8>,
                                cutlass::gemm::GemmShape<32, 32, 8>>;
extern Gemm::Arguments arguments;
extern void* workspace;

namespace page_readme {
extern float *x, *y, *host_x;
extern std::size_t n;
__global__ void axpy(float* y, const float* x, float a, int n);
using norm_signature = void(float*, const float*, int);
using op_signature = void(float*, const float*, cudaStream_t);
using negate_signature = void(const __half*, __half*, int);
}  // namespace page_readme

namespace page_cutlass {
/// What `cutlass::device_kernel` asks of a kernel.
struct Kernel {
  struct Params {};
  static constexpr int MaxThreadsPerBlock = 128;
  static constexpr int MinBlocksPerMultiprocessor = 1;
  __device__ void operator()(const Params& /*params*/, char* /*shared*/) {}
};
extern Kernel::Params params;
extern gantry::config config;
extern int steps;
}  // namespace page_cutlass

namespace page_cutlass_operands {
extern gantry::prepared_operator<Gemm> prepared;
}
