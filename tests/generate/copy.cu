// A library with its own copy of headers that the test program also has, compiled by nvcc.
#include "from_cubin.hpp"
#include "negate.hpp"

extern "C" bool fill_from_copy(gantry::stream on, int* out) {
  return from_cubin::ops_fill_int.try_call(on, {1, 32}, out, 7).ok() &&
         kernels::negate
             .try_call(on, 0, gantry::device_span<__half>(), gantry::device_span<__half>(), 0)
             .ok();
}
