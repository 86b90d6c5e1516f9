// Kernels of every shape that the readers must tell apart. None is ever run.
#include <cuda_fp16.h>

#include "types.hpp"

extern "C" __global__ void axpy(float* y, const float* x, float a, int n) { y[n] += a * x[n]; }
extern "C" __global__ void no_parameters() {}
extern "C" __global__ void scalars(bool, char, short, __half, shapes::mode, long long, double,
                                   void (*)(int)) {}
extern "C" __global__ void long_list(int* out, lookup_table table, tensor_map, int) {
  *out = table.bytes[*out] == 0 ? 1 : 0;
}
extern "C" __global__ void gemm_rcr_17(float*) {}
extern "C" __global__ void __launch_bounds__(128) bounded(int*) {}
#if __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(2, 3, 1) clustered(int*) {}
#endif

__device__ __noinline__ int triple(int value) { return 3 * value; }
__global__ void configure(options given, int* out) {
  __shared__ int staged[12000];
  staged[given.rows] = triple(given.columns);
  __syncthreads();
  *out = staged[*out];
}

__global__ void negate(__half* __restrict__, const __half* __restrict__, const int) {}
__global__ void fill(float*, float) {}
__global__ void fill(int*, int) {}
__global__ void fill(long*, long) {}
__global__ void fill(long long*, long long) {}
__global__ void offsets(long long*, unsigned long long, const float* const*, float (*)[4]) {}
__global__ void apply(float (*)(float, long), shapes::mode) {}
__global__ void collide(shapes::box, const shapes::sphere*, float4*) {}
__global__ void bundled(shapes::bundle<unsigned long>, shapes::policy<shapes::mode::exact, 8>*) {}

namespace ops {
template <class T, int Unroll>
__global__ void scale(T*, const T*, T) {}
template __global__ void scale<float, 4>(float*, const float*, float);
template __global__ void scale<double, 4>(double*, const double*, double);
template __global__ void scale<double, 8>(double*, const double*, double);

template <class... T>
__global__ void gather(int*, const T*...) {}
template __global__ void gather<>(int*);
template __global__ void gather<float, short>(int*, const float*, const short*);

template <class Traits>
__global__ void dependent(typename Traits::value*, typename Traits::value) {}
template __global__ void dependent<shapes::double_traits>(double*, double);
}  // namespace ops

namespace {
__global__ void unnamed(int*) {}
}  // namespace
static __global__ void internal(int*) {}

void keep_internal_kernels() {
  unnamed<<<1, 1>>>(nullptr);
  internal<<<1, 1>>>(nullptr);
}
