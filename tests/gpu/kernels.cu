#include <cooperative_groups.h>

#include "kernels.hpp"

namespace gantry_test {

__global__ void fill(int* out, int value, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) out[i] = value;
}

__global__ void distance(int* out, const int* begin, const int* end) {
  *out = static_cast<int>(end - begin);
}

__global__ void use_shared(int* out, int bytes) {
  extern __shared__ volatile char dynamic[];
  __shared__ volatile char fixed[1024];
  fixed[threadIdx.x] = 1;
  dynamic[bytes - 1] = fixed[threadIdx.x];
  atomicAdd(out, dynamic[bytes - 1]);
}

__global__ void __launch_bounds__(128) bounded(int* out) { *out = static_cast<int>(blockDim.x); }

__global__ void hungry(float* values) {
  volatile float* memory = values;
  float held[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) held[i] = memory[i];
#pragma unroll
  for (int i = 0; i < 96; ++i) memory[i] = held[95 - i];
}

static __device__ void read_neighbour([[maybe_unused]] int* out) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __shared__ int rank;
  const auto cluster = cooperative_groups::this_cluster();
  rank = static_cast<int>(cluster.block_rank());
  cluster.sync();
  out[blockIdx.x] =
      *cluster.map_shared_rank(&rank, (cluster.block_rank() + 1) % cluster.num_blocks());
  cluster.sync();
#endif
}

__global__ void neighbour_rank(int* out) { read_neighbour(out); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define CLUSTERS_OF_TWO __cluster_dims__(2, 1, 1)
#else
#define CLUSTERS_OF_TWO
#endif
__global__ void CLUSTERS_OF_TWO neighbour_of_two(int* out) { read_neighbour(out); }

__global__ void count_blocks(int* counts) {
  if (threadIdx.x == 0) atomicAdd(counts, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) counts[1] = counts[0];
}

__global__ void slow_increment(int* value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
  const int before = *value;
  __nanosleep(100000);
  *value = before + 1;
}

__global__ void make_array(int** out) { *out = new int[1024]; }

__global__ void fault() { *reinterpret_cast<volatile int*>(8) = 1; }

__device__ int variable[16];

int* device_variable() {
  void* address = nullptr;
  cudaGetSymbolAddress(&address, variable);
  return static_cast<int*>(address);
}

}  // namespace gantry_test
