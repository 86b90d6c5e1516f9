// A mixture-of-experts layer with two launches for each expert. The experts work on their own rows,
// so a replay with `overlap` runs them side by side, and gives the bytes of plain launches.
#include <chrono>
#include <cstdio>
#include <gantry/replay.hpp>
#include <vector>

constexpr int experts = 8;
constexpr int tokens = 64;
constexpr int width = 128;

/// y = tanh(x w + 0.5), with a block for each row of x.
__global__ void project(float* y, const float* x, const float* w, int /*rows*/) {
  const unsigned row = blockIdx.x * width;
  float sum = 0;
  for (unsigned k = 0; k < width; ++k) sum += x[row + k] * w[k * width + threadIdx.x];
  y[row + threadIdx.x] = tanhf(sum + 0.5f);
}

// The shapes tell the replay which rows a launch uses, although it is given raw pointers.
using project_signature = gantry::signature<gantry::out<"y", float, gantry::shape<"rows", width>>,
                                            gantry::in<"x", float, gantry::shape<"rows", width>>,
                                            gantry::in<"w", float, gantry::shape<width, width>>,
                                            gantry::scalar<"rows", int>>;

static gantry::device_buffer<float> patterned(int length) {
  std::vector<float> values(static_cast<std::size_t>(length));
  int index = 0;
  for (float& each : values) each = static_cast<float>(index++ * 37 % 101 - 50) / 200;
  gantry::device_buffer<float> made(length);
  cudaMemcpy(made.data(), values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  return made;
}

/// The tokens are sorted by expert, and each step shares them out in another way.
static int first_token(int expert, int time) {
  return expert * tokens / experts + (expert % experts == 0 ? 0 : (expert + time) % 5);
}

static std::vector<float> run(cudaStream_t stream, gantry::replay* step) {
  gantry::device_buffer<float> x = patterned(tokens * width);
  gantry::device_buffer<float> hidden(tokens * width);
  const gantry::device_buffer<float> weights = patterned(2 * experts * width * width);
  cudaDeviceSynchronize();

  const auto start = std::chrono::steady_clock::now();
  for (int time = 0; time < 200; ++time) {
    const auto body = [&](gantry::stream s) {
      for (int expert = 0; expert < experts; ++expert) {
        const int first = first_token(expert, time);
        const int rows = first_token(expert + 1, time) - first;
        float* own_x = x.data() + 1L * first * width;
        float* own_hidden = hidden.data() + 1L * first * width;
        const float* up = weights.data() + 2L * expert * width * width;
        const float* down = up + 1L * width * width;
        gantry::launch<project, project_signature>(s, {rows, width}, own_hidden, own_x, up, rows);
        gantry::launch<project, project_signature>(s, {rows, width}, own_x, own_hidden, down, rows);
      }
    };
    if (step != nullptr) {
      (*step)(stream, body);
    } else {
      body(stream);
    }
  }
  std::vector<float> result(x.size());
  cudaMemcpyAsync(result.data(), x.data(), x.size() * sizeof(float), cudaMemcpyDeviceToHost,
                  stream);
  cudaStreamSynchronize(stream);

  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::printf("%-10s %6.1f ms\n", step != nullptr ? "overlapped" : "plain", taken.count());
  return result;
}

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  gantry::replay step({.overlap = true});
  const std::vector<float> plain = run(stream, nullptr);
  const bool same = run(stream, &step) == plain && plain[0] != 0;
  const auto chains = static_cast<int>(step.counts().width);
  std::printf("%d chains ran at once. The results are %s.\n", chains,
              same ? "identical" : "DIFFERENT");
  cudaStreamDestroy(stream);
  return same && chains == experts ? 0 : 1;
}
