// A file with one launch, written three ways, for compile_time.py to time.
#if defined(WITH_GANTRY)
#include <launch.hpp>
#elif defined(WITH_CCCL)
#include <cuda/launch>
#endif

__global__ void axpy(float* y, const float* x, const float* z, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = a * x[i] + z[i];
}

void run(cudaStream_t stream, float* y, const float* x, const float* z, int n) {
#if defined(WITH_GANTRY)
  gantry::launch<axpy>(stream, {4, 256}, y, x, z, 2.0f, n);
#elif defined(WITH_CCCL)
  const auto shape = cuda::make_config(cuda::grid_dims(4), cuda::block_dims(256));
  cuda::launch(cuda::stream_ref(stream), shape, axpy, y, x, z, 2.0f, n);
#else
  axpy<<<4, 256, 0, stream>>>(y, x, z, 2.0f, n);
#endif
}
