// The main() of tests that need a GPU. Without one, it only lists them.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "support/runner.hpp"

int main(int argc, char** argv) {
  const bool listing = std::any_of(
      argv + 1, argv + argc, [](std::string_view option) { return option.starts_with("--list-"); });
  if (!listing) {
    int devices = 0;
    const cudaError_t result = cudaGetDeviceCount(&devices);
    if (result != cudaSuccess || devices == 0) {
      std::printf("no GPU: %s\n", cudaGetErrorString(result));
      return gantry_test::exit_no_gpu;
    }
  }
  return gantry_test::run(argc, argv);
}
