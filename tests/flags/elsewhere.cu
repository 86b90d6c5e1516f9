// Device code that launches.cu reaches only through the device linker.
__device__ float twice(float value) { return 2 * value; }

__global__ void negate(float* y) { *y = -*y; }
