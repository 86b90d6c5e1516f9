// Makes the stand-in model do its work on a GPU. For one CUDA file of a program.
#pragma once

#include <cuda_fp16.h>

#include "support/stand_in_model.hpp"

namespace stand_in {

static __global__ void compute(__half* y, const __half* x, const __half* skip, const __half* scale,
                               const __half* bias, const __half* root) {
  const unsigned column = threadIdx.x, at = blockIdx.x * 64 + column;
  const __half factor = scale != nullptr ? scale[column] : __half(2.0f);
  y[at] = x[at] * factor + skip[at] + bias[column] + root[column] * root[column];
}

/// Opens the library afresh, and returns its path.
static const char* on_gpu(const char* path) {
  open(path).on_run = [](run made) {
    const auto at = [&](const char* name) { return static_cast<__half*>(made.buffers[name]); };
    const auto batch = static_cast<unsigned>(made.dimensions["batch"]);
    compute<<<batch, 64, 0, static_cast<cudaStream_t>(made.stream)>>>(
        at("y"), at("x"), at("skip"), at("scale"), at("bias"), at("root"));
  };
  return path;
}

}  // namespace stand_in
