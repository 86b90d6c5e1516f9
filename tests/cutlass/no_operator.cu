// A kernel in place of its device-level operator gets one sentence.
#include <gantry/cutlass.hpp>

struct bare_kernel {
  struct Arguments {};
};

struct its_operator : bare_kernel {
  static cutlass::Status initialize(const Arguments&) { return cutlass::Status::kSuccess; }
  static cutlass::Status run(cudaStream_t) { return cutlass::Status::kSuccess; }
};

void launch(gantry::stream stream) {
#if defined(FAIL_kernel)  // expect: this is no device-level operator of CUTLASS
  gantry::launch_operator<bare_kernel>(stream, {});
#else
  gantry::launch_operator<its_operator>(stream, {});
#endif
}
