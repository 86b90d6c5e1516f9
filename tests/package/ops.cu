// Kernels and host functions as a user's library has them, with no word of gantry.
#include <cuda_fp16.h>

#include <cstdint>

extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}

template <class T>
__global__ void scale(T* y, const T* x, float factor, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = static_cast<T>(static_cast<float>(x[i]) * factor);
}
template __global__ void scale(float*, const float*, float, int);
template __global__ void scale(__half*, const __half*, float, int);

/// One thread for each row, which it first copies to the scratch memory.
__global__ void row_stats(float* sums, int* largest, const float* x, void* scratch, int columns,
                          std::int64_t pitch) {
  const int row = static_cast<int>(blockIdx.x);
  float* copy = static_cast<float*>(scratch) + std::int64_t{row} * columns;
  for (int i = 0; i < columns; ++i) copy[i] = x[row * pitch + i];
  sums[row] = 0;
  largest[row] = 0;
  for (int i = 0; i < columns; ++i) {
    sums[row] += copy[i];
    if (copy[i] > copy[largest[row]]) largest[row] = i;
  }
}

__global__ void repeat(float* matrix, const float* row, int columns) {
  matrix[blockIdx.x * static_cast<unsigned>(columns) + threadIdx.x] = row[threadIdx.x];
}

void repeat_rows(float* matrix, const float* row, int rows, int columns, cudaStream_t stream) {
  repeat<<<static_cast<unsigned>(rows), static_cast<unsigned>(columns), 0, stream>>>(matrix, row,
                                                                                     columns);
}

extern "C" cudaError_t launch_axpy(float* y, const float* x, float a, int n, cudaStream_t stream) {
  axpy<<<static_cast<unsigned>(n + 255) / 256, 256, 0, stream>>>(y, x, a, n);
  return cudaGetLastError();
}

// The rest needs no GPU.

/// As AITemplate's operators are: untyped, with no const, and with sizes behind pointers.
// NOLINTNEXTLINE(readability-non-const-parameter)
std::int64_t untyped(void*, void*, cudaStream_t stream, std::int64_t* height, std::int64_t* twice) {
  *twice = 2 * *height;
  return reinterpret_cast<std::int64_t>(stream);
}

struct mixed {
  struct {
    float weights[2];
  } inner;
  std::int8_t offset;
};

/// More integers than x86-64 has registers for, and each kind of number.
extern "C" double weigh(std::int8_t a, std::uint16_t b, int c, std::int64_t d, bool e, __half f,
                        float g, double h, mixed with, std::uint64_t last) {
  const auto integers = static_cast<double>(a + b + c + d + (e ? 1 : 0) + with.offset);
  return integers + __half2float(f) + g * with.inner.weights[0] + h * with.inner.weights[1] +
         static_cast<double>(last);
}

extern "C" std::int8_t negated(std::int8_t value) { return static_cast<std::int8_t>(-value); }
extern "C" const char* greeting() { return "hello"; }
extern "C" void* same_handle(void* handle) { return handle; }
extern "C" int width_f16(const __half*) { return 2; }
extern "C" int width_f32(const float*) { return 4; }
