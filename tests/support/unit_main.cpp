// The main() of tests that need no GPU.
#include "support/runner.hpp"

int main(int argc, char** argv) { return gantry_test::run(argc, argv); }
