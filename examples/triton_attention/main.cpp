// One tile of attention, compiled from attention.py by the build, and checked against floats.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "attention.hpp"

constexpr std::size_t tokens = 64, channels = 128;
using bf16 = __nv_bfloat16;
using matrix = std::vector<bf16>;

// The generated descriptor has the types. This one adds the shapes, which Triton does not record.
using fixed_shapes = gantry::signature<gantry::in<"q", bf16, gantry::shape<tokens, channels>>,
                                       gantry::in<"kt", bf16, gantry::shape<channels, tokens>>,
                                       gantry::in<"v", bf16, gantry::shape<tokens, channels>>,
                                       gantry::out<"out", float, gantry::shape<tokens, channels>>,
                                       gantry::scalar<"scale", float>>;

static matrix noise(unsigned state) {
  matrix values(tokens * channels);
  for (bf16& value : values) {
    state = state * 1664525U + 1013904223U;
    value = static_cast<float>(state >> 16) / 16384.0f - 2.0f;
  }
  return values;
}

static gantry::device_buffer<bf16> to_device(const matrix& host) {
  gantry::device_buffer<bf16> device(host.size());
  cudaMemcpy(device.data(), host.data(), host.size() * sizeof(bf16), cudaMemcpyHostToDevice);
  return device;
}

static std::vector<float> reference(const matrix& q, const matrix& kt, const matrix& v,
                                    float scale) {
  std::vector<float> out(tokens * channels);
  for (std::size_t row = 0; row < tokens; ++row) {
    float total = 0;
    for (std::size_t key = 0; key < tokens; ++key) {
      float score = 0;
      for (std::size_t d = 0; d < channels; ++d) {
        score += __bfloat162float(q[row * channels + d]) * __bfloat162float(kt[d * tokens + key]);
      }
      const float weight = std::exp(scale * score);
      total += weight;
      for (std::size_t d = 0; d < channels; ++d) {
        out[row * channels + d] += weight * __bfloat162float(v[key * channels + d]);
      }
    }
    for (std::size_t d = 0; d < channels; ++d) out[row * channels + d] /= total;
  }
  return out;
}

int main() try {
  const auto attention = kernels::attention.as<fixed_shapes>();  // Compared with the code here.
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;

  const matrix q = noise(1), kt = noise(2), v = noise(3);
  const auto device_q = to_device(q), device_kt = to_device(kt), device_v = to_device(v);
  gantry::device_buffer<float> out(tokens * channels);
  const float scale = 1 / std::sqrt(static_cast<float>(channels));
  const gantry::stream stream = gantry::legacy_stream;

  const gantry::device_span<float> too_short(out.data(), out.size() / 2);
  const gantry::status refused =
      attention.try_call(stream, gantry::grid(1), device_q, device_kt, device_v, too_short, scale);
  std::printf("A short output is refused: %s\n", refused.message().c_str());

  attention(stream, gantry::grid(1), device_q, device_kt, device_v, out, scale);

  std::vector<float> got(out.size());
  cudaMemcpy(got.data(), out.data(), got.size() * sizeof(float), cudaMemcpyDeviceToHost);
  const std::vector<float> wanted = reference(q, kt, v, scale);
  bool right = refused.code() == gantry::errc::buffer_too_small;
  float worst = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const float error = std::abs(got[i] - wanted[i]);
    right = right && error < 0.01f;  // The weights are rounded to bf16, and |v| <= 2.
    worst = std::max(worst, error);
  }
  std::printf("The largest difference from the float reference is %g.\n", worst);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
