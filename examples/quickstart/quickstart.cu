// Launches a kernel through gantry, checks its result, and shows mistakes being refused.
// With no GPU, the same calls go to a recorder.
#include <cstdio>
#include <launch.hpp>
#include <vector>

__global__ void axpy(float* y, const float* x, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}

using axpy_signature = gantry::signature<gantry::inout<"y", float, gantry::shape<"n">>,
                                         gantry::in<"x", float, gantry::shape<"n">>,
                                         gantry::scalar<"a", float>, gantry::scalar<"n", int>>;

constexpr auto launch_axpy = gantry::launch<axpy, axpy_signature>;
constexpr int n = 1000;

// These mistakes never reach a GPU: they do not compile.
using launcher = decltype(launch_axpy);
static_assert(gantry::accepts<launcher, float*, const float*, float, int>);
static_assert(!gantry::accepts<launcher, double*, const float*, float, int>);
static_assert(!gantry::accepts<launcher, const float*, const float*, float, int>);
static_assert(!gantry::accepts<launcher, float*, const float*, float, std::size_t>);

static bool refused(const gantry::status& outcome, gantry::errc expected) {
  std::printf("  %s\n", outcome.ok() ? "NOT REFUSED" : outcome.message().c_str());
  return outcome.code() == expected;
}

static bool show_mistakes(gantry::stream stream, gantry::device_span<float> y,
                          gantry::device_span<const float> x) {
  const auto config = gantry::cover(n, 256);
  const gantry::device_span<float> half_of_y(y.data(), n / 2);
  const long long huge = 2'500'000'000;

  std::puts("Mistakes are refused before anything runs:");
  return refused(launch_axpy.try_call(stream, config, half_of_y, x, 2.0f, n),
                 gantry::errc::buffer_too_small) &&
         refused(launch_axpy.try_call(stream, config, y, x, 2.0f, gantry::narrow(huge)),
                 gantry::errc::invalid_value) &&
         refused(launch_axpy.try_call(stream, {1, gantry::block(64, 32)}, y, x, 2.0f, n),
                 gantry::errc::invalid_block);
}

static bool run_on_gpu() {
  const gantry::stream stream = gantry::legacy_stream;
  gantry::device_buffer<float> x(n);
  gantry::device_buffer<float> y(n);
  std::vector<float> host(n, 3.0f);
  cudaMemcpy(x.data(), host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(y.data(), host.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  bool all_refused = show_mistakes(stream, y, x);
  const float* freed = gantry::device_buffer<float>(n).data();
  all_refused &= refused(launch_axpy.try_call(stream, gantry::cover(n, 256), y, freed, 2.0f, n),
                         gantry::errc::invalid_pointer);

  launch_axpy(stream, gantry::cover(n, 256), y, x, 2.0f, n);

  cudaMemcpy(host.data(), y.data(), n * sizeof(float), cudaMemcpyDeviceToHost);
  const bool right = host == std::vector<float>(n, 9.0f);
  std::printf("The right call ran on the GPU: 3 + 2 * 3 is %s in all %d elements.\n",
              right ? "9" : "NOT 9", n);
  return all_refused && right;
}

static bool run_on_recorder() {
  gantry::recorder dry;
  std::vector<float> memory(std::size_t{2} * n);  // A recorder takes any address as device memory.
  const gantry::device_span<float> y(memory.data(), n);
  const gantry::device_span<const float> x(memory.data() + n, n);

  std::puts("No GPU was found, so launches go to a recorder.");
  const bool all_refused = show_mistakes(dry.stream(), y, x);

  launch_axpy(dry.stream(), gantry::cover(n, 256), y, x, 2.0f, n);

  const gantry::recorded_launch& launch = dry.launches().at(0);
  std::printf("The right call was recorded: %s, %u blocks of %u threads, n = %d.\n",
              launch.kernel().c_str(), launch.config().grid().x, launch.config().block().x,
              launch.argument<int>(4));
  std::puts("Nothing was executed.");
  return all_refused && dry.launches().size() == 1 && launch.argument<float>(3) == 2.0f;
}

int main() try {
  int devices = 0;
  const bool has_gpu = cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
  return (has_gpu ? run_on_gpu() : run_on_recorder()) ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
