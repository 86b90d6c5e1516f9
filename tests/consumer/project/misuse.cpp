// A user pins a misuse of their own kernel.
#include <launch.hpp>

void fill(float* y, float value);

#if defined(FAIL_read_only_output)  // expect: the output must be writable
using output = const float*;
#else
using output = float*;
#endif

static_assert(gantry::accepts<decltype(gantry::launch<fill>), output, float>,
              "the output must be writable");
