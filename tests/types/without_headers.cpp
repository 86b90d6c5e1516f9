// Sees neither <gantry/cccl.hpp> nor any `equivalent_element`.
#include "both_files.hpp"

void takes_half(library_half, library_half*) {}
void takes_half_on(library_half, cudaStream_t) {}

void check_calls_without_headers() {
  check_calls_of_this_file();
  CHECK_FALSE(gantry::accepts<gantry::launcher<void(float*)>, cuda::std::span<float>>);
}
