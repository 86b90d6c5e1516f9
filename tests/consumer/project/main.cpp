// A user's program. It launches into a recorder, so it needs no GPU, and throws nothing, so it also
// compiles with -fno-exceptions.
#include <cstdio>
#include <launch.hpp>

// Without nvcc, an ordinary function stands in for a kernel's host stub.
#ifdef __CUDACC__
__global__
#endif
    void fill(float* y, float value) {
  *y = value;
}

int main() {
  gantry::recorder dry;
  float y = 0;
  const gantry::status launched = gantry::launch<fill>.try_call(dry.stream(), {1, 32}, &y, 2.0F);
  if (!launched.ok()) {
    std::puts(launched.message().c_str());
    return 1;
  }
  const gantry::status refused = gantry::launch<fill>.try_call(dry.stream(), {1, 2048}, &y, 2.0F);
  if (refused.code() != gantry::errc::invalid_block) {
    std::puts("a block of 2048 threads was not refused");
    return 1;
  }
  if (dry.launches().size() != 1 || dry.launches()[0].argument<float>(2) != 2.0F) {
    std::puts("the recorder does not hold the one good launch");
    return 1;
  }
}
