// A user's program that launches through a generated header: into a recorder, and then on the GPU
// if there is one.
#include <cstdio>

#include "scale.hpp"

int main() {
  float value = 2;
  gantry::recorder dry;
  kernels::scale(dry.stream(), {1, 32}, &value, 1.5f, 1);
  if (dry.launches().at(0).argument<float>(2) != 1.5f) return 1;

  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 0;
  gantry::device_buffer<float> y(1);
  cudaMemcpy(y.data(), &value, sizeof value, cudaMemcpyDefault);
  kernels::scale(gantry::legacy_stream, {1, 32}, y, 1.5f, 1);
  cudaMemcpy(&value, y.data(), sizeof value, cudaMemcpyDefault);
  std::printf("The binding ran on the GPU: 2 * 1.5 is %g.\n", value);
  return value == 3 ? 0 : 1;
}
