// A replay with `overlap`, against one without, a captured graph and <<<>>>.
#include <gantry/replay.hpp>

#include "ways.cuh"

namespace {

using namespace gantry_bench;

__device__ unsigned long long now() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// As `tiny`, but it takes 4.5 microseconds.
__global__ void slow(float* y, const float* x, const float* z, float a, int n) {
  const unsigned long long start = now();
  if (static_cast<int>(threadIdx.x) < n) y[threadIdx.x] = a * x[threadIdx.x] + z[threadIdx.x];
  while (now() - start < 4500) {
  }
}

/// A launch's buffers, in rows of 32 elements: it writes one, and reads a run of them.
struct rows {
  int written, first_read, count_read;
};

/// Each of the first `Chains` launches begins a chain.
template <int Chains>
rows chains(int launch) {
  return {launch % Chains, 8, 1};
}

/// Seven launches read one row, and the eighth joins their results in that row.
rows layers(int launch) { return launch % 8 < 7 ? rows{launch % 8, 7, 1} : rows{7, 0, 7}; }

template <auto Kernel>
class program {
 public:
  program(cudaStream_t stream, rows (*rows_of)(int), int launches = 100) : stream_(stream) {
    for (int turn = 0; turn < 2; ++turn) {
      const auto view = [&](int first, int count) {
        return span(memory_.data() + 32L * (10 * turn + first), 32 * count);
      };
      for (int i = 0; i < launches; ++i) {
        const auto [written, first_read, count_read] = rows_of(i);
        operands_[turn].push_back({view(written, 1), view(first_read, count_read), view(9, 1)});
      }
    }
  }

  std::vector<way> ways() {
    return {{"<<<>>>", [this] { chevrons(); }},
            {"a captured graph, never updated", captured(stream_, [this] { chevrons(); })},
            {"replay, nothing changes", replayed(false, false)},
            {"the same with overlap", replayed(true, false)},
            {"replay, every argument changes", replayed(false, true)},
            {"the same with overlap", replayed(true, true)}};
  }

 private:
  using span = gantry::device_span<float>;
  struct operands {
    span y, x, z;
  };

  void chevrons() const {
    for (const auto& [y, x, z] : operands_[0]) {
      Kernel<<<1, 32, 0, stream_>>>(y.data(), x.data(), z.data(), 0, 32);
    }
  }

  /// With a replay of its own, which has built its graph.
  std::function<void()> replayed(bool overlap, bool changes) {
    const auto step = std::make_shared<gantry::replay>(gantry::replay({.overlap = overlap}));
    auto one_step = [=, this, turn = 0]() mutable {
      if (changes) ++turn;
      (*step)(stream_, [&](gantry::stream s) {
        for (const auto& [y, x, z] : operands_[turn % 2]) {
          gantry::launch<Kernel>(s, {1, 32}, y, x, z, static_cast<float>(turn), 32 - turn % 2);
        }
      });
    };
    one_step();
    one_step();
    return one_step;
  }

  cudaStream_t stream_;
  gantry::device_buffer<float> memory_{2 * 10 * 32};
  std::vector<operands> operands_[2];  ///< of even and odd steps
};

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
    std::puts("This benchmark needs a GPU.");
    return 77;
  }
  report_speed("Eight chains of tiny kernels", stream, program<tiny>(stream, chains<8>).ways());
  report_scaling(stream, [&](int launches) { return program<tiny>(stream, chains<8>, launches); });
  report_allocations(stream, program<tiny>(stream, chains<8>).ways());
  report_speed("Layers of 7 slow kernels, joined", stream, program<slow>(stream, layers).ways());
  report_speed("One chain of tiny kernels", stream, program<tiny>(stream, chains<1>).ways());
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
