// A shared library, built with hidden visibility by each compiler. It is read and never loaded.
#include <concepts>
#include <gantry/impl/binary/binary.hpp>

#include "exports.hpp"

#define VISIBLE __attribute__((visibility("default")))
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RECORD(name, signature)                               \
  extern "C" VISIBLE void name() {}                           \
  extern "C" VISIBLE constexpr auto gantry_signature_##name = \
      gantry::detail::make_signature_record<gantry::detail::description_of<signature>>()
// NOLINTEND(bugprone-macro-parentheses)

RECORD(recorded_norm, norm_signature);
RECORD(recorded_collide, collide_signature);
RECORD(recorded_tune, tune_signature);

extern "C" VISIBLE int bare(float*, int) { return 0; }
VISIBLE cudaError_t groupnorm_3(void*, void*, int, std::int64_t*, float, cudaStream_t) {
  return cudaSuccess;
}
VISIBLE void opaque_stream(float*, void*) {}
VISIBLE void by_reference(const int&) {}
VISIBLE void by_value(shapes::sphere) {}
VISIBLE void variadic(const char*, ...) {}  // NOLINT(modernize-avoid-variadic-functions)
void concealed_7(float*) {}

template <class T>
VISIBLE T total(const T* values) {
  return *values;
}
template float total(const float*);

template <std::floating_point T, int Width>
  requires(Width % 2 == 0) && requires(T value) { value * value; }
VISIBLE void constrained(T*, const T*, T) {}
template void constrained<float, 4>(float*, const float*, float);

#ifdef __CUDACC__
__global__ void embedded(float* y, int n) { y[n] = 0; }
#endif
