// What the tests of PyTorch's tensors share with the file that is built for the stable ABI.
#pragma once

#include <torch/csrc/stable/tensor.h>

#include <launch.hpp>

/// Launches a kernel that writes a (2, 3) matrix of `float`, from a file that sees only that ABI.
gantry::status write_matrix(gantry::stream on, const torch::stable::Tensor& y);
