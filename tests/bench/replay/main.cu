// A replay against <<<>>>, end to end: from the first call until the GPU has run the last kernel.
#include <gantry/replay.hpp>

#include "../timing.hpp"
#include "support/resource_counter.hpp"

__global__ void tiny(float* y, const float* x, const float* z, float a, int n) {
  if (static_cast<int>(threadIdx.x) < n) y[threadIdx.x] = a * x[threadIdx.x] + z[threadIdx.x];
}

namespace {

struct way {
  const char* name;
  std::function<void()> step;
  double least_speedup = 0;
};

class steps_of {
 public:
  steps_of(cudaStream_t stream, int launches) : stream_(stream), launches_(launches) {
    cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal);
    chevrons();
    cudaStreamEndCapture(stream_, &graph_);
    cudaGraphInstantiate(&bare_, graph_);
  }
  steps_of(const steps_of&) = delete;
  steps_of& operator=(const steps_of&) = delete;
  ~steps_of() {
    cudaGraphExecDestroy(bare_);
    cudaGraphDestroy(graph_);
  }

  std::vector<way> ways() {
    const auto spans = &steps_of::views;
    return {{"<<<>>>", [this] { chevrons(); }},
            {"a bare graph, never updated", [this] { cudaGraphLaunch(bare_, stream_); }},
            {"replay, nothing changes", replayed(spans, change::nothing), 4},
            {"replay, every argument changes", replayed(spans, change::arguments), 4},
            {"the same with raw pointers", replayed(&steps_of::pointers, change::arguments), 4},
            {"replay, every grid changes too", replayed(spans, change::grids)}};
  }

 private:
  enum class change { nothing, arguments, grids };

  template <class Buffer>
  struct operands {
    Buffer y, x, z;
  };

  operands<float*> pointers(int turn) {
    float* first = memory_.data() + turn % 2 * 96L;
    return {first, first + 32, first + 64};
  }
  operands<gantry::device_span<float>> views(int turn) {
    const auto [y, x, z] = pointers(turn);
    return {{y, 32}, {x, 32}, {z, 32}};
  }

  void chevrons() {
    const auto [y, x, z] = pointers(0);
    for (int i = 0; i < launches_; ++i) tiny<<<1, 32, 0, stream_>>>(y, x, z, 0, 32);
  }

  /// With a replay of its own, which has built its graph.
  template <class Buffer>
  std::function<void()> replayed(operands<Buffer> (steps_of::*operands_at)(int), change what) {
    auto one_step = [=, this, step = std::make_shared<gantry::replay>(), turn = 0]() mutable {
      if (what != change::nothing) ++turn;
      const operands<Buffer> of = (this->*operands_at)(turn);
      const gantry::config shape = {what == change::grids ? 1 + turn % 2 : 1, 32};
      (*step)(stream_, [&](gantry::stream s) {
        for (int i = 0; i < launches_; ++i) {
          gantry::launch<tiny>(s, shape, of.y, of.x, of.z, static_cast<float>(turn), 32 - turn % 2);
        }
      });
    };
    one_step();
    one_step();
    return one_step;
  }

  cudaStream_t stream_;
  int launches_;
  gantry::device_buffer<float> memory_{192};
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t bare_ = nullptr;
};

/// Each way's median nanoseconds for one kernel, with a wait after every `steps` steps.
std::vector<double> measure(cudaStream_t stream, int launches, int steps, int rounds) {
  steps_of all(stream, launches);
  const std::vector<way> ways = all.ways();
  std::vector<std::vector<double>> times(ways.size());
  for (int round = -1; round < rounds; ++round) {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const double time = gantry_bench::nanoseconds([&] {
        for (int step = 0; step < steps; ++step) ways[i].step();
        cudaStreamSynchronize(stream);
      });
      if (round >= 0) times[i].push_back(time / steps / launches);
    }
  }
  std::vector<double> medians(ways.size());
  std::transform(times.begin(), times.end(), medians.begin(), gantry_bench::median);
  return medians;
}

void report_speed(cudaStream_t stream, const std::vector<way>& ways, int steps) {
  std::printf("\n100 tiny kernels, per kernel, with a wait after every %d steps\n", steps);
  const std::vector<double> times = measure(stream, 100, steps, steps == 1 ? 300 : 15);
  for (std::size_t i = 0; i < ways.size(); ++i) {
    const double speedup = times[0] / times[i];
    std::printf("  %-36s %6.0f ns  %4.2f times as fast", ways[i].name, times[i], speedup);
    if (const double least = ways[i].least_speedup; least != 0 && steps > 1) {
      std::printf("  target %.0f: %s", least, speedup >= least ? "met" : "MISSED");
    }
    std::puts("");
  }
}

void report_scaling(cudaStream_t stream) {
  std::puts("\nPer kernel, by the launches in a step; columns as the rows above");
  for (const int launches : {4, 10, 100, 1000, 10'000}) {
    std::printf("  %6d", launches);
    for (const double time : measure(stream, launches, std::max(8, 10'000 / launches), 3)) {
      std::printf(" %7.0f ns", time);
    }
    std::puts("");
  }
}

void report_allocations(cudaStream_t stream, const std::vector<way>& ways) {
  std::puts("\nHeap allocations in a steady step of 100 kernels, the driver's included");
  for (const way& each : ways) {
    for (int i = 0; i < 4; ++i) each.step();
    cudaStreamSynchronize(stream);
    std::printf("  %-36s %6ld\n", each.name, gantry_test::resources_of(each.step).allocations);
  }
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
    std::puts("This benchmark needs a GPU.");
    return 77;
  }
  steps_of hundred(stream, 100);
  const std::vector<way> ways = hundred.ways();
  report_speed(stream, ways, 100);
  report_speed(stream, ways, 1);
  report_scaling(stream);
  report_allocations(stream, ways);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
