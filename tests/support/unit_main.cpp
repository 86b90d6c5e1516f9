// The main() of tests that need no GPU.
#include "support/runner.hpp"

// The CUDA driver, where there is one, maps memory in the range that ASan would otherwise guard.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() { return "protect_shadow_gap=0"; }

int main(int argc, char** argv) { return gantry_test::run(argc, argv); }
