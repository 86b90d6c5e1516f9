// A PyTorch operator whose launch is its only check: there is no TORCH_CHECK and no data_ptr().
#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <gantry/torch.hpp>

namespace {

/// One warp normalises each row.
template <class T>
__global__ void rms_norm_kernel(T* y, const T* x, const T* weight, int pitch, int width,
                                float eps) {
  x += static_cast<std::int64_t>(blockIdx.x) * pitch;
  y += static_cast<std::int64_t>(blockIdx.x) * width;
  const auto lane = static_cast<int>(threadIdx.x);
  float sum = 0;
  for (int i = lane; i < width; i += 32) sum += static_cast<float>(x[i]) * static_cast<float>(x[i]);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  const float factor = rsqrtf(sum / static_cast<float>(width) + eps);
  for (int i = lane; i < width; i += 32) {
    const float gain = weight != nullptr ? static_cast<float>(weight[i]) : 1.0F;
    y[i] = static_cast<T>(static_cast<float>(x[i]) * factor * gain);
  }
}

template <class T>
using rms_norm_signature = gantry::signature<
    gantry::out<"y", T, gantry::shape<"rows", "width">>,
    gantry::in<"x", T, gantry::shape<"rows", "width">, gantry::strides<"pitch", 1>>,
    gantry::in<"weight", T, gantry::shape<"width">, gantry::nullable>, gantry::scalar<"pitch", int>,
    gantry::scalar<"width", int>, gantry::scalar<"eps", float>, gantry::grid_is<"rows">,
    gantry::block_is<32>>;

void rms_norm(const at::Tensor& y, const at::Tensor& x, const std::optional<at::Tensor>& weight,
              double eps) {
  const c10::cuda::CUDAGuard guard(x.device());
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "rms_norm", [&] {
    gantry::launch<rms_norm_kernel<scalar_t>, rms_norm_signature<scalar_t>>(
        c10::cuda::getCurrentCUDAStream(), gantry::as_declared, y, x, weight,
        gantry::narrow(x.stride(0)), gantry::narrow(x.size(1)), gantry::narrow(eps));
  });
}

}  // namespace

TORCH_LIBRARY(example, library) {
  library.def("rms_norm(Tensor(a!) y, Tensor x, Tensor? weight, float eps) -> ()");
  library.impl("rms_norm", c10::kCUDA, rms_norm);
}
