// Kernels of which a file shows types, kinds or only sizes.
#include <cuda_fp16.h>

#include "affine.hpp"

extern "C" __global__ void axpy(float* y, const float* x, float a, int n, long long offset) {
  const int i = static_cast<int>(threadIdx.x);
  if (i < n) y[i] += a * x[i] + static_cast<float>(offset);
}

namespace ops {

template <class T>
__global__ void fill(T* out, T value) {
  out[threadIdx.x] = value;
}
template __global__ void fill(int*, int);
template __global__ void fill(__half*, __half);

__global__ void apply(float* values, affine by) {
  values[threadIdx.x] = by.scale * values[threadIdx.x] + by.shift + by.bias;
}
__global__ void apply(float* values, const affine* by) { values[threadIdx.x] *= by->scale; }

__global__ void gather(volatile int* out, const float* const* rows, float2 at, bool wanted) {
  if (wanted) *out = static_cast<int>(rows[0][0] + at.y);
}

}  // namespace ops
