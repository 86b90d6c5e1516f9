// Group norm behind both of AITemplate's prototypes, so that the example runs without AITemplate.
// Like the real operator, it knows nothing of gantry and checks nothing.
#include <cuda_fp16.h>

#include <cstdint>

namespace {

constexpr std::int64_t channels = 1024;
constexpr int groups = 32;

/// One warp for each image and group, and one channel for each thread.
__global__ void group_norm(__half* y, const __half* x, const __half* gamma, const __half* beta,
                           int pixels, float eps, float2* moments) {
  const unsigned channel = blockIdx.y * 32 + threadIdx.x;
  const std::int64_t first = std::int64_t{blockIdx.x} * pixels * channels + channel;
  const auto average = [&](auto term) {
    float sum = 0;
    for (int i = 0; i < pixels; ++i) sum += term(__half2float(x[first + i * channels]));
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
    return sum / static_cast<float>(pixels * 32);
  };
  const float mean = average([](float value) { return value; });
  const float variance = average([=](float value) { return (value - mean) * (value - mean); });
  if (moments != nullptr && threadIdx.x == 0) {
    moments[blockIdx.x * groups + blockIdx.y] = {mean, variance};
  }
  const float scale = __half2float(gamma[channel]) * rsqrtf(variance + eps);
  for (int i = 0; i < pixels; ++i) {
    const std::int64_t at = first + i * channels;
    y[at] = __float2half((__half2float(x[at]) - mean) * scale + __half2float(beta[channel]));
  }
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): these are AITemplate's prototypes

cudaError_t groupnorm_0(void* y, void* x, void* gamma, void* beta, int n, std::int64_t* height,
                        std::int64_t* width, std::int64_t* out_height, std::int64_t* out_width,
                        float eps, int /*shared_limit*/, void* workspace, cudaStream_t stream) {
  *out_height = *height;
  *out_width = *width;
  group_norm<<<dim3(static_cast<unsigned>(n), groups), 32, 0, stream>>>(
      static_cast<__half*>(y), static_cast<__half*>(x), static_cast<__half*>(gamma),
      static_cast<__half*>(beta), static_cast<int>(*height * *width), eps,
      static_cast<float2*>(workspace));
  return cudaGetLastError();
}

extern "C" cudaError_t groupnorm_1(__half* y, __half* x, __half* gamma, __half* beta, int n,
                                   float eps, int /*shared_limit*/, cudaStream_t stream) {
  group_norm<<<dim3(static_cast<unsigned>(n), groups), 32, 0, stream>>>(y, x, gamma, beta, 14 * 14,
                                                                        eps, nullptr);
  return cudaGetLastError();
}

// NOLINTEND(readability-non-const-parameter)
