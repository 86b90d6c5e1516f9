#include "kernels.hpp"

namespace gantry_test {

static __device__ void fold(unsigned* out, const unsigned* in, unsigned salt, int n) {
  unsigned shared_bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
  salt += 3 * gridDim.x + 5 * blockDim.x + 7 * shared_bytes;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  salt += 11 * __clusterSizeInBlocks();
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
  const auto stride = static_cast<int>(gridDim.x * blockDim.x);
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n; i += stride) {
    out[i] = out[i] * 31 + (in[i] >> 1) + salt;
  }
}

__global__ void mix(unsigned* out, const unsigned* in, unsigned salt, int n) {
  fold(out, in, salt, n);
}

__global__ void mix_many(char first, unsigned* out, salts many, short last, int n) {
  auto salt = static_cast<unsigned>(first * 13 + last);
  for (const unsigned each : many.values) salt = salt * 17 + each;
  fold(out, out, salt, n);
}

__global__ void count_in_order(unsigned* counts, unsigned number) {
  if (counts[0]++ != number) ++counts[1];
}

// NOLINTNEXTLINE(misc-no-recursion)
static __device__ __noinline__ unsigned sum_to(unsigned depth) {
  volatile unsigned frame[64];
  frame[depth % 64] = depth;
  return depth == 0 ? 0 : sum_to(depth - 1) + frame[depth % 64];
}

__global__ void recurse(unsigned* sum, unsigned depth) { *sum += sum_to(depth); }

void mix_with_chevrons(cudaStream_t stream, unsigned* out, const unsigned* in, unsigned salt,
                       int n) {
  mix<<<1, 64, 0, stream>>>(out, in, salt, n);
}

}  // namespace gantry_test
