// A library that uses gantry itself, so that each load starts its own copy of gantry's state.
#include "count.hpp"

static void launch_twice(unsigned long long* total, unsigned step, cudaStream_t stream) {
  gantry::launch<count>(stream, {1, 1}, total, step);
  gantry::launcher_for(count)(stream, {1, 1}, total, step);
}

GANTRY_EXPORT(count_twice, count_twice_signature, launch_twice);
