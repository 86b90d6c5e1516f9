// Lets a test case say that it cannot run here.
#pragma once

namespace gantry_test {

/// Has CTest report the current case as Skipped, unless one of its assertions fails:
/// `if (devices < 2) return gantry_test::skip("needs two GPUs");`
void skip(const char* reason);

}  // namespace gantry_test
