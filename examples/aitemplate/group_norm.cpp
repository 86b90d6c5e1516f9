// Calls AITemplate's group norm operator from a shared library, on 4 x 14 x 14 x 1024 halves.
//
//   aitemplate                               both forms, from a stand-in library
//   aitemplate current|older LIBRARY SYMBOL  one form, from AITemplate's own output
#include "group_norm.hpp"

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr std::size_t n = 4, pixels = std::size_t{14} * 14, group_width = channels / groups;
using images = gantry::tensor_view<__half, 4>;

struct mirrored {
  std::vector<__half> host;
  gantry::device_buffer<__half> device;

  mirrored(std::size_t length, unsigned seed) : host(length), device(length) {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal(0.5f, 0.5f);
    for (__half& value : host) value = __float2half(normal(random));
    cudaMemcpy(device.data(), host.data(), length * sizeof(__half), cudaMemcpyHostToDevice);
  }
  float operator[](std::size_t i) const { return __half2float(host[i]); }
};

struct problem {
  mirrored x{n * pixels * channels, 1}, y{n * pixels * channels, 2};
  mirrored gamma{channels, 3}, beta{channels, 4};
  images input{x.device.data(), {n, 14, 14, channels}};
  images output{y.device.data(), {n, 14, 14, channels}};
  int shared_limit = 0;

  problem() { cudaDeviceGetAttribute(&shared_limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0); }

  /// The largest difference from the same sums in float, for one image and group.
  float group_error(std::size_t first) const {
    constexpr std::size_t count = pixels * group_width;
    const auto index = [&](std::size_t i) {
      return first + i / group_width * channels + i % group_width;
    };
    float mean = 0, variance = 0, worst = 0;
    for (std::size_t i = 0; i < count; ++i) mean += x[index(i)] / count;
    for (std::size_t i = 0; i < count; ++i) variance += std::pow(x[index(i)] - mean, 2.0f) / count;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = index(i), channel = at % channels;
      const float normalised = (x[at] - mean) / std::sqrt(variance + 1e-5f);
      const float error = std::abs(y[at] - (normalised * gamma[channel] + beta[channel]));
      worst = std::isnan(error) ? INFINITY : std::fmax(worst, error);
    }
    return worst;
  }

  bool is_solved() {
    cudaMemcpy(y.host.data(), y.device.data(), y.host.size() * sizeof(__half),
               cudaMemcpyDeviceToHost);
    float worst = 0;
    for (std::size_t i = 0; i < n * groups; ++i) {
      worst =
          std::fmax(worst, group_error(i / groups * pixels * channels + i % groups * group_width));
    }
    std::printf("  Largest difference from a float reference: %.4f\n", static_cast<double>(worst));
    return worst < 0.01f;
  }
};

bool is_refused(const gantry::status& outcome, gantry::errc expected) {
  std::printf("  %s\n", outcome.message().c_str());
  return outcome.code() == expected;
}

bool run_current(const gantry::shared_library& library, const char* symbol) {
  std::puts("The current form. Its C++ symbol verifies the descriptor's types.");
  const auto group_norm = gantry::bind<group_norm_signature>(library, symbol);

  problem p;
  gantry::device_buffer<char> workspace(n * groups * 8), small_workspace(256);
  const std::int64_t h = 14, w = 14;
  std::int64_t out_h = 0, out_w = 0;
  const auto call = [&](const images& x, gantry::device_span<char> scratch) {
    return group_norm.try_call(gantry::legacy_stream, p.output, x, p.gamma.device, p.beta.device, 4,
                               &h, &w, &out_h, &out_w, 1e-5, p.shared_limit, scratch);
  };
  const images channels_first(p.x.device.data(), {n, channels, 14, 14});
  if (!is_refused(call(channels_first, workspace), gantry::errc::shape_mismatch) ||
      !is_refused(call(p.input, small_workspace), gantry::errc::buffer_too_small)) {
    return false;
  }

  group_norm(gantry::legacy_stream, p.output, p.input, p.gamma.device, p.beta.device, 4, &h, &w,
             &out_h, &out_w, 1e-5, p.shared_limit, workspace);
  return p.is_solved() && out_h == h && out_w == w;
}

bool run_older(const gantry::shared_library& library, const char* symbol) {
  std::puts("The older form. A C symbol says nothing, so binding it takes gantry::unverified.");
  if (!is_refused(gantry::try_bind<older_group_norm_signature>(library, symbol),
                  gantry::errc::insufficient_evidence)) {
    return false;
  }
  const auto group_norm =
      gantry::bind<older_group_norm_signature>(library, symbol, gantry::unverified);

  problem p;
  const images one_image(p.y.device.data(), {1, 14, 14, channels});
  if (!is_refused(group_norm.try_call(gantry::legacy_stream, one_image, p.input, p.gamma.device,
                                      p.beta.device, 4, 1e-5, p.shared_limit),
                  gantry::errc::shape_mismatch)) {
    return false;
  }

  group_norm(gantry::legacy_stream, p.output, p.input, p.gamma.device, p.beta.device, 4, 1e-5,
             p.shared_limit);
  return p.is_solved();
}

}  // namespace

int main(int count, char** words) try {
  const std::string form = count == 4 ? words[1] : "";
  if (count != 1 && form != "current" && form != "older") {
    std::fputs("usage: aitemplate [current|older LIBRARY SYMBOL]\n", stderr);
    return 2;
  }
  const auto library = gantry::shared_library::load(count == 4 ? words[2] : STAND_IN_OPERATORS);
  const char* symbol = count == 4 ? words[3] : nullptr;
  // Binding needs no GPU, so a descriptor that has drifted from the library fails without one too.
  if (form != "older")
    gantry::bind<group_norm_signature>(library, symbol != nullptr ? symbol : "groupnorm_0");

  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  if (count == 1)
    return run_current(library, "groupnorm_0") && run_older(library, "groupnorm_1") ? 0 : 1;
  return (form == "current" ? run_current : run_older)(library, symbol) ? 0 : 1;
} catch (const gantry::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
