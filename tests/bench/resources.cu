// Heap allocations and locks per launch, the driver's own included.
#include <cstdio>
#include <gantry/impl/driver/table.hpp>
#include <launch.hpp>

#include "support/resource_counter.hpp"

__global__ void five(float*, const float*, const float*, float, int) {}

template <class Launch>
static void count(const char* name, cudaStream_t stream, const Launch& launch) {
  constexpr int launches = 100;
  const auto burst = [&] {
    for (int i = 0; i < launches; ++i) launch();
  };
  burst();
  cudaStreamSynchronize(stream);
  const gantry_test::resources used = gantry_test::resources_of(burst);
  std::printf("  %-44s %5.2f allocations  %5.2f locks\n", name,
              static_cast<double>(used.allocations) / launches,
              static_cast<double>(used.locks) / launches);
}

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) {
    std::puts("This benchmark needs a GPU.");
    return 77;
  }
  gantry::device_buffer<float> view(1);
  float* raw = view.data();
  float a = 2;
  int n = 1;
  void* values[] = {&raw, &raw, &raw, &a, &n};
  CUfunction function = nullptr;
  cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(five));
  const CUlaunchConfig bare = {1, 1, 1, 32, 1, 1, 0, stream, nullptr, 0};
  const auto driver_launch = gantry::detail::driver().launch.function;

  std::puts("\nPer launch, after the first, in the whole process");
  count("<<<>>>", stream, [&] { five<<<1, 32, 0, stream>>>(raw, raw, raw, a, n); });
  count("cuLaunchKernelEx", stream, [&] { driver_launch(&bare, function, values, nullptr); });
  count("gantry, views", stream,
        [&] { gantry::launch<five>(stream, {1, 32}, view, view, view, a, n); });
  count("gantry, raw pointers", stream,
        [&] { gantry::launch<five>(stream, {1, 32}, raw, raw, raw, a, n); });
}
