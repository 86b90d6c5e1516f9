// A file that nvcc never sees launches an instance of a template kernel.
#include <cstdio>
#include <launch.hpp>

template <class T>
void fill(T* y, T value);

int main() {
  float* y = nullptr;
  if (cudaMallocManaged(reinterpret_cast<void**>(&y), 32 * sizeof(float)) != cudaSuccess) {
    std::puts("skipped: no GPU");
    return 77;
  }
  gantry::launch<fill<float>>(gantry::legacy_stream, {1, 32}, y, 2.5f);
  const bool is_right = cudaDeviceSynchronize() == cudaSuccess && y[31] == 2.5f;
  return cudaFree(y) == cudaSuccess && is_right ? 0 : 1;
}
