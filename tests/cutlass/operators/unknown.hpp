// An operator that no reader knows. In place of CUDA's calls, it tells a test what it enqueues.
#pragma once

#include "cases.hpp"

namespace gantry_test {

struct handle;

struct unknown_arguments {
  struct nested {
    int count;
    const float* ptr_A;
    void* unnamed;
  } mainloop;
  struct {
    const float* scalar_ptrs[2];
  } epilogue;
  int* host_problem_sizes;
  handle* opaque;
  void (*callback)();
};

/// What its `initialize` and `run` do. Each returns whether it succeeds.
inline std::function<bool(const char* step, cudaStream_t stream)> on_unknown_step;

gantry::status prepare_unknown(gantry::stream on, const unknown_arguments& arguments,
                               std::shared_ptr<any_operator>& made);

/// With two views.
gantry::status launch_unknown(gantry::stream on, const unknown_arguments& arguments,
                              gantry::device_span<const float> floats,
                              gantry::device_span<int> integers);

}  // namespace gantry_test
