// A user's use of <gantry/torch.hpp>. It only has to compile, which tests/linkage/ makes it do.
#include <gantry/torch.hpp>

void clear_kernel(float* y, int n);

void clear_each(cudaStream_t on, const at::TensorBase& tensor,
                const std::optional<torch::stable::Tensor>& stable) {
  gantry::launch<clear_kernel>(on, {1, 1}, tensor, 1);
  gantry::launch<clear_kernel>(on, {1, 1}, stable, 1);
}
