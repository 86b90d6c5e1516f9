// Built as an extension for the stable ABI of PyTorch 2.10 is, where ATen's headers are errors.
#define TORCH_TARGET_VERSION 0x020a000000000000

#include <gantry/torch.hpp>

#include "support/stand_ins.hpp"
#include "torch_support.hpp"

gantry::status write_matrix(gantry::stream on, const torch::stable::Tensor& y) {
  using namespace gantry_test;
  return described<gantry::out<"y", float, gantry::shape<2, 3>>>.try_call(on, one_warp, y);
}
