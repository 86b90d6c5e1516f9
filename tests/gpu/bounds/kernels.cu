#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>

#include "kernels.hpp"

__global__ void move(float* y, const float* x, int shift, int) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
#line 1000
  y[i + shift] = x[i];
}

__global__ void gather(float* y, const float* x, const int* index) {
  y[threadIdx.x] = x[index[threadIdx.x]];
}

__global__ void row_start(char* y, int row, int stride) {
  const unsigned wrapped = static_cast<unsigned>(row) * static_cast<unsigned>(stride);
  y[static_cast<int>(wrapped)] = 1;
}

__global__ void sum_four(float* y, const float* x, int first) {
  const float4 four = *reinterpret_cast<const float4*>(x + first);
  *y = four.x + four.y + four.z + four.w;
}

__global__ void static_tile(float* y, int shift) {
  __shared__ float tile[32];
  __shared__ float neighbour[32];
  const int i = static_cast<int>(threadIdx.x);
  neighbour[i] = 2;
  tile[i + shift] = 1;
  __syncthreads();
  y[i] = tile[31 - i] + neighbour[31 - i];
}

__global__ void dynamic_tile(float* y) {
  extern __shared__ float room[];
  room[threadIdx.x] = 1;
  __syncthreads();
  y[threadIdx.x] = room[blockDim.x - 1 - threadIdx.x];
}

__global__ void count_into(int* bins, int bin) { atomicAdd(bins + bin, 1); }

__global__ void scribble(const float* x) { const_cast<float*>(x)[3] = 7; }

__global__ void copy_strided(strided given) {
  given.to[threadIdx.x] = *reinterpret_cast<const float*>(
      reinterpret_cast<const char*>(given.from) + given.step + sizeof(float) * threadIdx.x);
}

__global__ void through_table(float* const* table, int byte) {
  *reinterpret_cast<float*>(reinterpret_cast<char*>(table[0]) + byte) = 1;
}

__device__ __noinline__ float* advanced(float* pointer, int by) { return pointer + by; }
__device__ __noinline__ void store(float* pointer, float value) { *pointer = value; }

__global__ void through_function(float* y, float* z, int shift) {
  __shared__ float kept;
  store(&kept, 3);
  store(z, kept);
  store(advanced(y, shift), 4);
}

__global__ void stage(float* y, const float* x, int first, int bytes) {
#if __CUDA_ARCH__ >= 800
  __shared__ float4 staged;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;\ncp.async.wait_all;"
               :
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&staged))), "l"(x + first),
                 "r"(bytes)
               : "memory");
  *y = staged.x + staged.y + staged.z + staged.w;
#endif
}

__global__ void load_matrix(unsigned* y, int row_bytes) {
  __shared__ uint4 rows[8];
  if (threadIdx.x < 8) rows[threadIdx.x] = {5, 5, 5, 5};
  __syncthreads();
  // Only the first eight lanes' addresses count.
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(rows)) + threadIdx.x * row_bytes;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(y[threadIdx.x])
               : "r"(row)
               : "memory");
}

__global__ void wait_for_flag(int* flags, int at) {
  while (static_cast<volatile int*>(flags)[at] == 0) {
  }
}

__global__ void wait_for_block(int* flags, int at) {
  if (blockIdx.x == 1) atomicExch(flags + at, 1);
  while (blockIdx.x == 0 && atomicAdd(flags, 0) == 0) {
  }
}

__global__ void find_one(int* y, const int* x) {
  std::int64_t i = 0;
  while (x[i] != 1) ++i;
  *y = static_cast<int>(i);
}

__global__ void insist(const int* x, int at) {
  if (x[at] == 0) __trap();
}

__device__ __noinline__ int steps_to(int end, int step) {
  int count = 0;
  for (volatile int i = 0; i < end; i = i + step) ++count;
  return count;
}
__device__ __noinline__ int element_of(const int* x, int at) { return x[at]; }

__global__ void trust_calls(int* y, const int* x, int step_at, int one_at) {
  *y = steps_to(8, x[step_at]);
  assert(element_of(x, one_at) == 1);
}

__global__ void wait_in_block(int* flags, int at) {
  if (threadIdx.x == 32) static_cast<volatile int*>(flags)[at] = 1;
  while (threadIdx.x == 0 && *static_cast<volatile int*>(flags) == 0) {
  }
  __syncthreads();
}

__global__ void set_byte(unsigned char* y, int at) {
  const auto address = reinterpret_cast<std::uintptr_t>(y + at);
  atomicOr(reinterpret_cast<unsigned*>(address & ~std::uintptr_t{3}), 1U << address % 4 * 8);
}

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ float scale = 1;
static __device__ int calls;

__managed__ int total = 40;

__global__ void use_managed(int* y) { *y = ++total; }

__global__ void read_constant(float* y, int at) { *y = weights[at]; }

__global__ void use_variables(float* y) {
  y[threadIdx.x] = scale * weights[threadIdx.x];
  atomicAdd(&calls, 1);
}

cudaError_t set_variables(float value, int count) {
  cudaMemcpyToSymbol(scale, &value, sizeof value);
  cudaMemcpyToSymbol(weights, &value, sizeof value);
  cudaMemcpyToSymbol(calls, &count, sizeof count);
  return cudaDeviceSynchronize();
}

int read_count() {
  int count = -1;
  cudaMemcpyFromSymbol(&count, calls, sizeof count);
  return count;
}

__global__ void choose_pointer(float* y, const float* x, const float* const* table,
                               bool is_direct) {
  *y = *(is_direct ? x : *table);
}

__global__ void rebase(float* const* table, const float* begin, const float* at) {
  table[0][at - begin] = 9;
}

__global__ void reverse(float* y, const float* end) { y[threadIdx.x] = *(end - 1 - threadIdx.x); }

__global__ void sum_three(float* y) {
  __shared__ __align__(16) float three[3];
  three[threadIdx.x] = y[threadIdx.x];
  __syncthreads();
  *y = three[0] + three[1] + three[2];
}

__global__ void use_locals(float* y, int at) {
  float own[8];
  for (int i = 0; i < 8; ++i) own[i] = sinf(1e9F * static_cast<float>(i + at));
  store(own + at, 6);
  *y = own[at];
}

__global__ void use_services(int* y) {
  auto* held = static_cast<int*>(malloc(sizeof(int)));
  assert(held != nullptr);
  *static_cast<volatile int*>(held) = 8;
  *y = *static_cast<volatile int*>(held) + printf("%s", "");
  free(held);
}

__device__ __noinline__ int one() { return 1; }
__device__ __noinline__ int two() { return 2; }
__device__ int (*choices[2])() = {one, two};

__global__ void call_indirectly(int* y, int which) { *y = choices[which](); }

__global__ void whole_grid(int* y, int* count) {
  atomicAdd(count, 1);
  cooperative_groups::this_grid().sync();
  y[blockIdx.x] = *static_cast<volatile int*>(count);
}

__global__ void __launch_bounds__(1024) many_registers(float* y, const float* x) {
  float held[48];
  for (int i = 0; i < 48; ++i) held[i] = static_cast<const volatile float*>(x)[i];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 48; ++i) sum += held[i] * held[47 - i];
  y[threadIdx.x] = sum;
}
