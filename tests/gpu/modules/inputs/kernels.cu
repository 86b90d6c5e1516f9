// Compiled by nvcc when the tests are built, and by NVRTC when they run.
extern "C" __global__ void axpy(float* y, const float* x, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}

/// Takes about `cycles` of the GPU's clock.
extern "C" __global__ void slow(int* out, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  *out = 1;
}

/// Adds 1. From sm_90 it lets the next kernel start at once, and waits for the one before.
extern "C" __global__ void late_add(int* value, bool is_slow) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
  const int before = *static_cast<volatile int*>(value);
  if (is_slow) __nanosleep(200000);
  *value = before + 1;
}

/// Has the parameters of a Triton kernel that is being profiled.
extern "C" __global__ void profiled(int* out, void*, int* profile) {
  if (threadIdx.x == 0) out[blockIdx.x] += ++profile[blockIdx.x];
}

namespace ops {
template <class T>
__global__ void fill(T* out, T value) {
  out[threadIdx.x] = value;
}
template __global__ void fill<float>(float*, float);
template __global__ void fill<int>(int*, int);
}  // namespace ops

#if __CUDA_ARCH__ >= 900
__device__ void report_shape(unsigned* out) {
  atomicAdd(&out[0], 1);
  out[1] = gridDim.x;
  out[2] = blockDim.x;
  out[3] = __clusterSizeInBlocks();
}
extern "C" __global__ void __cluster_dims__(2, 1, 1) paired(unsigned* out) { report_shape(out); }
extern "C" __global__ void __launch_bounds__(64, 1, 2) at_most_two(unsigned* out) {
  report_shape(out);
}
#if __CUDACC_VER_MAJOR__ >= 13
extern "C" __global__ void __block_size__((64, 1, 1), (2, 1, 1)) sized(unsigned* out) {
  report_shape(out);
}
#endif
#endif
