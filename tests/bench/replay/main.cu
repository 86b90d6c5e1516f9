// A replay against <<<>>>, end to end: from the first call until the GPU has run the last kernel.
#include <gantry/replay.hpp>

#include "ways.cuh"

namespace {

using namespace gantry_bench;

class steps_of {
 public:
  steps_of(cudaStream_t stream, int launches) : stream_(stream), launches_(launches) {}

  std::vector<way> ways() {
    const auto spans = &steps_of::views;
    return {{"<<<>>>", [this] { chevrons(); }},
            {"a bare graph, never updated", captured(stream_, [this] { chevrons(); })},
            {"replay, nothing changes", replayed(spans, change::nothing)},
            {"replay, every argument changes", replayed(spans, change::arguments)},
            {"the same with raw pointers", replayed(&steps_of::pointers, change::arguments)},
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
};

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
    std::puts("This benchmark needs a GPU.");
    return 77;
  }
  steps_of hundred(stream, 100);
  report_speed("One chain of 100 tiny kernels", stream, hundred.ways());
  report_scaling(stream, [&](int launches) { return steps_of(stream, launches); });
  report_allocations(stream, hundred.ways());
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
