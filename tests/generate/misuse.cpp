// Wrong calls to generated launchers.
#include "from_cubin.hpp"
#include "negate.hpp"

void triton(cudaStream_t on, const __half* x, __half* y, float* wide) {
#if defined(FAIL_element_type)  // expect: another element type
  kernels::negate(on, 1, x, wide, 32);
#elif defined(FAIL_read_only_output)  // expect: is const or volatile
  kernels::negate(on, 1, y, x, 32);
#elif defined(FAIL_constant_passed)   // expect: wrong number of arguments
  kernels::negate(on, 1, x, y, 32, 1024);
#else
  kernels::negate(on, 1, x, y, 32);
#endif
  static_cast<void>(wide);
}

void untyped(cudaStream_t on, float* y) {
#if defined(FAIL_untyped_size)  // expect: exactly its size
  from_cubin::axpy(on, {1, 32}, y, y, 2.0, 32, 0L);
#else
  from_cubin::axpy(on, {1, 32}, y, y, 2.0f, 32, 0L);
#endif
}
