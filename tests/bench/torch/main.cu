// What a launch on three of PyTorch's tensors costs the host, against their addresses and <<<>>>.
#include <ATen/core/Tensor.h>
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAGuard.h>

#include <gantry/torch.hpp>

#include "bench/timing.hpp"

namespace {

__global__ void add(float* z, const float* x, const float* y, int rows, int width) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < rows * width) z[i] = x[i] + y[i];
}

using matrix = gantry::shape<"rows", "width">;
using add_signature =
    gantry::signature<gantry::out<"z", float, matrix>, gantry::in<"x", float, matrix>,
                      gantry::in<"y", float, matrix>, gantry::scalar<"rows", int>,
                      gantry::scalar<"width", int>>;

torch::stable::Tensor as_stable(const at::Tensor& tensor) {
  return torch::stable::Tensor(reinterpret_cast<AtenTensorHandle>(new at::Tensor(tensor)));
}

}  // namespace

int main() {
  const c10::cuda::CUDAStream stream = c10::cuda::getStreamFromPool();
  const auto make = [] { return at::zeros({4, 32}, at::device(at::kCUDA)); };
  const at::Tensor x = make(), y = make(), z = make();
  const auto stable_x = as_stable(x), stable_y = as_stable(y), stable_z = as_stable(z);
  const auto launch = gantry::launch<add, add_signature>;
  const volatile int unknown_rows = 4, unknown_width = 32;
  const int rows = unknown_rows, width = unknown_width;

  const auto by_address = [&] {
    add<<<1, 128, 0, stream>>>(static_cast<float*>(z.data_ptr()), static_cast<float*>(x.data_ptr()),
                               static_cast<float*>(y.data_ptr()), rows, width);
  };
  gantry_bench::compare(
      "Three tensors of two axes, on PyTorch's stream",
      {{"data_ptr() and <<<>>>", by_address},
       {"the same again", by_address},
       {"gantry, at::Tensor", [&] { launch(stream, {1, 128}, z, x, y, rows, width); }, 1.05},
       {"gantry, at::Tensor, no descriptor",
        [&] { gantry::launch<add>(stream, {1, 128}, z, x, y, rows, width); }, 1.05},
       {"gantry, torch::stable::Tensor",
        [&] { launch(stream, {1, 128}, stable_z, stable_x, stable_y, rows, width); }}},
      [&] { stream.synchronize(); });
}
