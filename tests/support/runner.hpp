// Runs the doctest cases of a program, for its main().
#pragma once

namespace gantry_test {

/// Exit codes besides success and failure.
inline constexpr int exit_no_gpu = 77;
inline constexpr int exit_skipped = 78;

/// Runs the cases that the command line selects. Selecting none is a failure.
int run(int argc, char** argv);

}  // namespace gantry_test
