// Includes those of PyTorch's two interfaces that this file may see.
#pragma once

// An extension for the stable ABI may not see ATen.
#if !defined(TORCH_TARGET_VERSION) && !defined(TORCH_STABLE_ONLY)
#define GANTRY_DETAIL_HAS_ATEN
#include <ATen/core/TensorBase.h>
#endif

// This file came with PyTorch 2.10, as did a stable tensor that can give its shape.
#if __has_include(<torch/csrc/stable/version.h>)
#define GANTRY_DETAIL_HAS_STABLE_TENSOR
#include <torch/csrc/stable/tensor.h>
#elif !defined(GANTRY_DETAIL_HAS_ATEN)
#error "gantry: the stable ABI needs the headers of PyTorch 2.10 or later"
#endif
