// The same GEMM type, from files that were built for different architectures.
#pragma once

#include <launch.hpp>

namespace gantry_test {

/// Writes whether its code has sm_90a. Unless `checked`, it goes through plain `launch`.
using built_gemm = gantry::status(int* has_sm90a, bool checked);
built_gemm built_for_90, built_for_90a, built_for_90_90a, built_for_90a_90;

/// A real SM80 GEMM of 8 x 8 x 8 halves, all at one address.
gantry::status built_for_75(void* operands);

}  // namespace gantry_test
