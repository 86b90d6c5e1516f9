// Compares ways to run a step, end to end: from the first call until the GPU has run the last
// kernel.
#pragma once

#include <memory>

#include "../timing.hpp"
#include "support/resource_counter.hpp"

namespace gantry_bench {

static __global__ void tiny(float* y, const float* x, const float* z, float a, int n) {
  if (static_cast<int>(threadIdx.x) < n) y[threadIdx.x] = a * x[threadIdx.x] + z[threadIdx.x];
}

struct way {
  const char* name;
  std::function<void()> step;
};

/// Launches the graph of what `enqueue` puts on the stream.
inline std::function<void()> captured(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t made = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  enqueue();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&made, graph);
  cudaGraphDestroy(graph);
  return [stream, owned = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)] {
    cudaGraphLaunch(owned.get(), stream);
  };
}

/// Each way's median nanoseconds for one kernel, with a wait after every `steps` steps.
inline std::vector<double> time_steps(cudaStream_t stream, const std::vector<way>& ways,
                                      int launches, int steps, int rounds) {
  std::vector<std::vector<double>> times(ways.size());
  for (int round = -1; round < rounds; ++round) {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const double time = nanoseconds([&] {
        for (int step = 0; step < steps; ++step) ways[i].step();
        cudaStreamSynchronize(stream);
      });
      if (round >= 0) times[i].push_back(time / steps / launches);
    }
  }
  std::vector<double> medians(ways.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

/// Of steps that have 100 launches.
inline void report_speed(const char* title, cudaStream_t stream, const std::vector<way>& ways) {
  std::printf("\n%s: ns per kernel, and times as fast as the first row\n", title);
  std::printf("  %-40s %14s %14s %14s\n", "with a wait after every", "10 steps", "100 steps",
              "step");
  const std::vector<double> columns[] = {time_steps(stream, ways, 100, 10, 61),
                                         time_steps(stream, ways, 100, 100, 11),
                                         time_steps(stream, ways, 100, 1, 301)};
  for (std::size_t i = 0; i < ways.size(); ++i) {
    std::printf("  %-40s", ways[i].name);
    for (const auto& times : columns) std::printf(" %8.0f %5.2f", times[i], times[0] / times[i]);
    std::puts("");
  }
}

/// `make(launches)` gives an object that has `ways()`.
template <class Make>
void report_scaling(cudaStream_t stream, const Make& make) {
  std::puts("\nPer kernel, by the launches in a step; columns as the rows above");
  for (const int launches : {4, 10, 100, 1000, 10'000}) {
    auto program = make(launches);
    std::printf("  %6d", launches);
    const int steps = std::max(8, 10'000 / launches);
    for (const double time : time_steps(stream, program.ways(), launches, steps, 3)) {
      std::printf(" %7.0f ns", time);
    }
    std::puts("");
  }
}

inline void report_allocations(cudaStream_t stream, const std::vector<way>& ways) {
  std::puts("\nHeap allocations in a steady step of 100 kernels, the driver's included");
  for (const way& each : ways) {
    for (int i = 0; i < 4; ++i) each.step();
    cudaStreamSynchronize(stream);
    std::printf("  %-40s %6ld\n", each.name, gantry_test::resources_of(each.step).allocations);
  }
}

}  // namespace gantry_bench
