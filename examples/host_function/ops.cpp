// A library with one checked C entry.
#include "ops.hpp"

static cudaError_t copy_rows(float* matrix, const float* row, std::size_t rows, std::size_t columns,
                             cudaStream_t stream) {
  cudaError_t code = cudaSuccess;
  for (std::size_t i = 0; i < rows && code == cudaSuccess; ++i) {
    code = cudaMemcpyAsync(matrix + i * columns, row, columns * sizeof(float),
                           cudaMemcpyDeviceToDevice, stream);
  }
  return code;
}

GANTRY_EXPORT(repeat_rows, repeat_rows_signature, copy_rows);
