// The operators of the stand-in build folder, which the library hides as a real model does.
#include <cuda_fp16.h>

#include <cstdint>
#include <stdexcept>

struct TensorAccessor {
  int offset;
  bool is_contiguous;
};

/// In place of a launch, an operator says that it was reached.
template <class... Arguments>
static void note(const Arguments&...) {
  throw std::runtime_error("reached with " + std::to_string(sizeof...(Arguments)) + " values");
}

// NOLINTBEGIN(bugprone-suspicious-include): gantry reads the same files as text
#include "../fixtures/aitemplate/concatenate_4.cu"
#include "../fixtures/aitemplate/full_5.cu"
#include "../fixtures/aitemplate/fused_elementwise_0.cu"
#include "../fixtures/aitemplate/gemm_rcr_1.cu"
#include "../fixtures/aitemplate/groupnorm_2.cu"
#include "../fixtures/aitemplate/layernorm_3.cu"
// NOLINTEND(bugprone-suspicious-include)
