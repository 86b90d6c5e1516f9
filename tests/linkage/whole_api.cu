// The same source, for nvcc.
#include "whole_api.cpp"  // NOLINT(bugprone-suspicious-include)
