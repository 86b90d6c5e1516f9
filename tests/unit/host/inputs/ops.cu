// The same library, built by nvcc.
#include "ops.cpp"  // NOLINT(bugprone-suspicious-include)
