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

/// Counts launches in counts[0], and in counts[1] those whose `number` is not the count so far.
GANTRY_TEST_MIXER void count_in_order(unsigned* counts, unsigned number);

/// Adds 1 + 2 + ... + depth to *sum, with over 256 bytes of stack for each term.
GANTRY_TEST_MIXER void recurse(unsigned* sum, unsigned depth);

/// Two slices of matrices with the same pitch. They may overlap.
struct slices {
  unsigned* out;
  const unsigned* in;
  int rows, columns, pitch;
  unsigned salt;
};

/// Waits that long, and then folds `in` and the salt into `out`. It takes one block, with a thread
/// for each element, and may be launched as dependent.
GANTRY_TEST_MIXER void mix_late(unsigned* out, const unsigned* in, int rows, int columns, int pitch,
                                unsigned salt, unsigned nanoseconds);
GANTRY_TEST_MIXER void mix_late_struct(slices given, unsigned nanoseconds);
GANTRY_TEST_MIXER void mix_late_table(const slices* given, unsigned nanoseconds);

/// Waits that long, and writes the times at which it began and ended.
GANTRY_TEST_MIXER void note_times(unsigned long long* times, unsigned nanoseconds);

/// `mix` through `<<<>>>`.
void mix_with_chevrons(cudaStream_t stream, unsigned* out, const unsigned* in, unsigned salt,
                       int n);

}  // namespace gantry_test
