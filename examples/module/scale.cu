// A kernel that is compiled on its own. main.cpp never sees this prototype.
__global__ void scale(float* y, float factor, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] *= factor;
}
