// Calls with a wrong count, stream or config.
#include <launch.hpp>

void five(float* y, const float* x, const float* z, float a, int n);

constexpr auto run = gantry::launch<five>;

void counts(cudaStream_t stream, float* p) {
#if defined(FAIL_too_few_arguments)  // expect: wrong number of arguments
  // expect: Parameters ?= ?5.*Arguments ?= ?4|refuse_call<5, 4>
  run(stream, {1, 32}, p, p, p, 1.0f);
#elif defined(FAIL_too_many_arguments)  // expect: wrong number of arguments
  // expect: Parameters ?= ?5.*Arguments ?= ?6|refuse_call<5, 6>
  static_cast<void>(run.try_call(stream, gantry::cover(1, 32), p, p, p, 1.0f, 1, 1));
#else
  run(stream, {1, 32}, p, p, p, 1.0f, 1);
#endif
}

void streams(cudaStream_t stream, void* handle, float* p) {
#if defined(FAIL_no_stream)  // expect: the first argument must be a cudaStream_t
  run(gantry::cover(1, 32), p, p, p, 1.0f, 1);
#elif defined(FAIL_no_stream_with_braces)    // expect: the first argument must be a cudaStream_t
  run({1, 32, 0, stream}, p, p, p, 1.0f, 1);
#elif defined(FAIL_zero_for_stream)          // expect: must be a cudaStream_t.*legacy_stream
  run(0, {1, 32}, p, p, p, 1.0f, 1);
#elif defined(FAIL_nullptr_for_stream)       // expect: must be a cudaStream_t
  run(nullptr, {1, 32}, p, p, p, 1.0f, 1);
#elif defined(FAIL_void_pointer_for_stream)  // expect: must be a cudaStream_t.*adopt
  run(handle, {1, 32}, p, p, p, 1.0f, 1);
#elif defined(FAIL_short_handle)             // expect: has lost its top bits
  run(gantry::stream::adopt(7), {1, 32}, p, p, p, 1.0f, 1);
#else
  run(stream, {1, 32}, p, p, p, 1.0f, 1);
  run(gantry::stream::adopt(handle), {1, 32}, p, p, p, 1.0f, 1);
#endif
}

void configs(cudaStream_t stream, float* p) {
#if defined(FAIL_no_config)  // expect: a config must follow the stream
  run(stream, 1, 32, p, p, p, 1.0f, 1);
#elif defined(FAIL_stream_in_config)  // expect: the stream is not part of the config
  run(stream, {1, 32, 0, stream}, p, p, p, 1.0f, 1);
#elif defined(FAIL_floating_grid)     // expect: round a floating value yourself
  run(stream, {1000 / 256.0, 256}, p, p, p, 1.0f, 1);
#elif defined(FAIL_block_then_grid)   // expect: the grid comes first
  run(stream, {gantry::block(32), 1}, p, p, p, 1.0f, 1);
#else
  run(stream, {gantry::grid(1), gantry::block(32)}, p, p, p, 1.0f, 1);
#endif
}
