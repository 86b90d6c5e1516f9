// Group norm on 4 x 14 x 14 x 1024 halves in 32 groups, with descriptors that say everything the
// prototypes cannot: shapes, alignment, which buffers are optional and how large the workspace is.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <launch.hpp>
#include <random>
#include <vector>

constexpr int pixels = 14 * 14;
constexpr int channels = 1024;
constexpr int groups = 32;
constexpr int group_width = channels / groups;

struct alignas(16) eight_halves {
  __half at[8];
};

/// One warp for each image and group finds its mean and variance.
__global__ void measure_groups(void* workspace, const __half* x, int n) {
  const int image = static_cast<int>(blockIdx.y);
  const int channel = static_cast<int>(blockIdx.x * group_width + threadIdx.x);
  if (image >= n) return;
  const auto average = [&](auto term) {
    float sum = 0;
    for (int pixel = 0; pixel < pixels; ++pixel) {
      sum += term(__half2float(x[(image * pixels + pixel) * channels + channel]));
    }
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    return sum / (pixels * group_width);
  };
  const float mean = average([](float value) { return value; });
  const float variance = average([=](float value) { return (value - mean) * (value - mean); });
  if (threadIdx.x == 0) {
    static_cast<float2*>(workspace)[image * groups + channel / group_width] = {mean, variance};
  }
}

/// Each thread scales and shifts eight channels of one pixel.
__global__ void normalise(__half* y, const __half* x, const __half* gamma, const __half* beta,
                          const void* workspace, int n, float eps) {
  const int first = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * 8;
  const int image = first / (pixels * channels);
  const int channel = first % channels;
  if (image >= n) return;
  const float2 moments =
      static_cast<const float2*>(workspace)[image * groups + channel / group_width];
  eight_halves values = *reinterpret_cast<const eight_halves*>(x + first);
  for (int i = 0; i < 8; ++i) {
    float value = (__half2float(values.at[i]) - moments.x) * rsqrtf(moments.y + eps);
    if (gamma != nullptr) value *= __half2float(gamma[channel + i]);
    if (beta != nullptr) value += __half2float(beta[channel + i]);
    values.at[i] = __float2half(value);
  }
  *reinterpret_cast<eight_halves*>(y + first) = values;
}

using images = gantry::shape<"n", 14, 14, channels>;
using moments_size = gantry::bytes<"8*32*n">;
using batch = gantry::scalar<"n", int, gantry::in_range<0, 10000>>;

using measure_signature =
    gantry::signature<gantry::out<"workspace", void, moments_size, gantry::aligned<8>>,
                      gantry::in<"x", __half, images, gantry::index32>, batch>;

using normalise_signature =
    gantry::signature<gantry::out<"y", __half, images, gantry::aligned<16>, gantry::index32>,
                      gantry::in<"x", __half, images, gantry::aligned<16>, gantry::index32>,
                      gantry::in<"gamma", __half, gantry::shape<channels>, gantry::nullable>,
                      gantry::in<"beta", __half, gantry::shape<channels>, gantry::nullable>,
                      gantry::in<"workspace", void, moments_size, gantry::aligned<8>>, batch,
                      gantry::scalar<"eps", float>>;

/// Passing `where` on makes an error name this function's caller.
static void group_norm(gantry::stream stream, const gantry::tensor_view<__half, 4>& y,
                       const gantry::tensor_view<const __half, 4>& x,
                       gantry::device_span<const __half> gamma,
                       gantry::device_span<const __half> beta, gantry::device_span<char> workspace,
                       std::source_location where = std::source_location::current()) {
  const std::int64_t n = x.extent(0);
  gantry::launch<measure_groups, measure_signature>(stream, {gantry::grid(groups, n), group_width},
                                                    workspace, x, gantry::narrow(n), where);
  gantry::launch<normalise, normalise_signature>(
      stream, gantry::cover(n * pixels * channels / 8, 256), y, x, gamma, beta, workspace,
      gantry::narrow(n), 1e-5, where);
}

struct mirrored {
  std::vector<__half> host;
  gantry::device_buffer<__half> device;

  mirrored(std::size_t length, std::mt19937& random) : host(length), device(length) {
    std::normal_distribution<float> normal(0.5f, 0.5f);
    for (__half& value : host) value = __float2half(normal(random));
    cudaMemcpy(device.data(), host.data(), length * sizeof(__half), cudaMemcpyHostToDevice);
  }
  double operator[](std::size_t i) const { return __half2float(host[i]); }
};

/// The largest difference from the same sums in double precision, for one image and group.
static double group_error(const mirrored& y, const mirrored& x, const mirrored& gamma,
                          const mirrored& beta, std::size_t first) {
  constexpr int count = pixels * group_width;
  const auto index = [&](std::size_t i) {
    return first + i / group_width * channels + i % group_width;
  };
  double mean = 0, variance = 0, worst = 0;
  for (std::size_t i = 0; i < count; ++i) mean += x[index(i)] / count;
  for (std::size_t i = 0; i < count; ++i) variance += std::pow(x[index(i)] - mean, 2) / count;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = index(i);
    const double expected =
        (x[at] - mean) / std::sqrt(variance + 1e-5) * gamma[at % channels] + beta[at % channels];
    const double error = std::abs(y[at] - expected);
    worst = std::isnan(error) ? INFINITY : std::fmax(worst, error);
  }
  return worst;
}

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  constexpr std::size_t n = 4;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input on every run
  const mirrored x(n * pixels * channels, random), gamma(channels, random), beta(channels, random);
  mirrored y(x.host.size(), random);
  gantry::device_buffer<char> workspace(n * groups * 8);
  const gantry::tensor_view<__half, 4> output(y.device.data(), {n, 14, 14, channels});

  try {
    group_norm(gantry::legacy_stream, output, {x.device.data(), {n, channels, 14, 14}},
               gamma.device, beta.device, workspace);
    return 1;
  } catch (const gantry::error& error) {
    std::printf("Channels-first input is refused:\n  %s\n", error.what());
  }

  group_norm(gantry::legacy_stream, output, {x.device.data(), {n, 14, 14, channels}}, gamma.device,
             beta.device, workspace);
  cudaMemcpy(y.host.data(), y.device.data(), y.host.size() * sizeof(__half),
             cudaMemcpyDeviceToHost);

  double worst = 0;
  for (std::size_t i = 0; i < n * groups; ++i) {
    const std::size_t first = i / groups * pixels * channels + i % groups * group_width;
    worst = std::fmax(worst, group_error(y, x, gamma, beta, first));
  }
  std::printf("Largest difference from a double-precision reference: %.4f\n", worst);
  return worst < 0.01 ? 0 : 1;
}
