// The library that the benchmark calls into.
#include "ops.hpp"

cudaError_t axpy(float*, const float*, float, int, cudaStream_t) { return cudaSuccess; }

cudaError_t group_norm(void*, void*, void*, void*, int, std::int64_t*, std::int64_t*, std::int64_t*,
                       std::int64_t*, float, int, void*, cudaStream_t) {
  return cudaSuccess;
}

GANTRY_EXPORT(axpy_op, axpy_signature, axpy);
