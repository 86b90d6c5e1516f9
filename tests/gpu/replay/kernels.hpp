// Kernels whose results depend on their order, on every argument and on the whole config.
#pragma once

#include <cuda_runtime.h>

namespace gantry_test {

#if defined(__CUDACC__)
#define GANTRY_TEST_MIXER __global__
#else
#define GANTRY_TEST_MIXER
#endif

/// Folds in[i], the salt and the config into out[i], for i < n. It may be launched as dependent.
GANTRY_TEST_MIXER void mix(unsigned* out, const unsigned* in, unsigned salt, int n);

struct alignas(64) salts {
  unsigned values[35];
};
/// The same for all of `many`, between parameters that leave padding.
GANTRY_TEST_MIXER void mix_many(char first, unsigned* out, salts many, short last, int n);

/// `mix` through `<<<>>>`.
void mix_with_chevrons(cudaStream_t stream, unsigned* out, const unsigned* in, unsigned salt,
                       int n);

}  // namespace gantry_test
