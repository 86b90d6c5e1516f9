// See callees.hpp.
#include "callees.hpp"

#include <stdexcept>

void step(handle*, cudaStream_t) {}
void fill(float*, int, cudaStream_t) {}
void throw_runtime_error(cudaStream_t) { throw std::runtime_error("as asked"); }

void step_kernel(handle*) {}
void fill_kernel(float*, int) {}
