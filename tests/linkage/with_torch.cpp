// What <gantry/torch.hpp> adds.
#include <gantry/torch.hpp>

#include "callees.hpp"
#include "public_type.hpp"

USE_PUBLIC_TYPE(stream, gantry::stream)

void fill_each(cudaStream_t on, const at::TensorBase& tensor,
               const std::optional<torch::stable::Tensor>& stable) {
  gantry::launch<fill_kernel>(on, {1, 1}, tensor, 1);
  gantry::launch<fill_kernel>(on, {1, 1}, stable, 1);
}
