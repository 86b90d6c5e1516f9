// The kernels of the norm.hpp that docs/reference/generating.md includes. Only their parameters
// matter.
__global__ void layer_norm(float* y, const float* x, int columns) { y[columns - 1] = x[0]; }

extern "C" __global__ void axpy(float* y, const float* x, float a, int n) { y[n - 1] += a * x[0]; }
