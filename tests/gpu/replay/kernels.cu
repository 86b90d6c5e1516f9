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

static __device__ unsigned long long now() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time) : : "memory");
  return time;
}

static __device__ unsigned long long wait_for(unsigned nanoseconds) {
  const unsigned long long start = now();
  while (now() - start < nanoseconds) {
  }
  return start;
}

static __device__ void fold_late(const slices& given, unsigned nanoseconds) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
  wait_for(nanoseconds);
  const auto thread = static_cast<int>(threadIdx.x);
  const int at = thread / given.columns * given.pitch + thread % given.columns;
  const unsigned read = given.in[at];
  __syncthreads();
  given.out[at] = given.out[at] * 31 + (read >> 1) + given.salt;
}

__global__ void mix_late(unsigned* out, const unsigned* in, int rows, int columns, int pitch,
                         unsigned salt, unsigned nanoseconds) {
  fold_late({out, in, rows, columns, pitch, salt}, nanoseconds);
}

__global__ void mix_late_struct(slices given, unsigned nanoseconds) {
  fold_late(given, nanoseconds);
}

__global__ void mix_late_table(const slices* given, unsigned nanoseconds) {
  fold_late(*given, nanoseconds);
}

__global__ void note_times(unsigned long long* times, unsigned nanoseconds) {
  times[0] = wait_for(nanoseconds);
  times[1] = now();
}

void mix_with_chevrons(cudaStream_t stream, unsigned* out, const unsigned* in, unsigned salt,
                       int n) {
  mix<<<1, 64, 0, stream>>>(out, in, salt, n);
}

}  // namespace gantry_test
