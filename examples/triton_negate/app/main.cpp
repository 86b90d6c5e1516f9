#include "negate.hpp"
int main() {
  __half* x = nullptr;  // With no GPU to allocate it on, the exit status is 77.
  if (cudaMallocManaged(reinterpret_cast<void**>(&x), sizeof *x) != cudaSuccess) return 77;
  *x = 1.5f;
  kernels::negate(gantry::legacy_stream, gantry::cover(1, 1024), x, x, 1);
  return cudaDeviceSynchronize() == cudaSuccess && __half2float(*x) == -1.5f ? 0 : 1;
}
