// Steps a heat equation with 64 small launches a step, plainly and through gantry::replay, and
// checks that the two give the same bytes.
#include <chrono>
#include <cstdio>
#include <gantry/replay.hpp>
#include <vector>

/// One explicit step along a rod whose left end is held at `source`.
__global__ void diffuse(float* next, const float* heat, float source, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n) return;
  const float left = i == 0 ? source : heat[i - 1];
  const float right = i == n - 1 ? 0 : heat[i + 1];
  next[i] = heat[i] + 0.25f * (left - 2 * heat[i] + right);
}

constexpr int n = 1024;
constexpr int steps = 50;

static std::vector<float> simulate(cudaStream_t stream, gantry::replay* step) {
  gantry::device_buffer<float> heat(n);
  gantry::device_buffer<float> next(n);
  cudaMemsetAsync(heat.data(), 0, n * sizeof(float), stream);

  const auto start = std::chrono::steady_clock::now();
  for (int time = 0; time < steps; ++time) {
    // Ordinary launch code, with an argument that changes at every step.
    const auto body = [&](gantry::stream s) {
      for (int i = 0; i < 64; ++i) {
        const auto source = static_cast<float>(time % 50);
        gantry::launch<diffuse>(s, gantry::cover(n, 256), next, heat, source, n);
        std::swap(heat, next);
      }
    };
    if (step != nullptr) {
      (*step)(stream, body);
    } else {
      body(stream);
    }
  }
  std::vector<float> result(n);
  cudaMemcpyAsync(result.data(), heat.data(), n * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);

  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("%-8s %6.1f ms\n", step != nullptr ? "replayed" : "plain", taken.count());
  return result;
}

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  gantry::replay step;
  const std::vector<float> plain = simulate(stream, nullptr);
  const bool same = simulate(stream, &step) == plain && plain[0] > 0;
  std::printf("The results are %s.\n", same ? "identical" : "DIFFERENT");
  cudaStreamDestroy(stream);
  return same && step.counts().built == 1 ? 0 : 1;
}
