// A replay on the stand-in driver that has made its first step, and kernels that log a number.
#pragma once

#include <numeric>

#include "fake_graphs.hpp"
#include "support/stand_ins.hpp"

namespace gantry_test {

inline void note(int) {}
inline void note_with(int, float*) {}
inline void note_on_host(int value, cudaStream_t on) {
  static_cast<fake_graphs*>(fake_driver::instance())->enqueue(on, {value});
}

/// Launches `count` kernels that log `first` and the numbers after it.
inline void notes(gantry::stream s, int first, int count = 4) {
  for (int i = 0; i < count; ++i) gantry::launch<note>(s, one_warp, first + i);
}

inline std::vector<int> up_to(std::size_t end) {
  std::vector<int> all(end);
  std::iota(all.begin(), all.end(), 0);  // NOLINT(modernize-use-ranges)
  return all;
}

struct with_replay {
  fake_graphs gpu;
  cudaStream_t on = gpu.stream();
  gantry::replay step;

  with_replay() {
    gpu.kernel(note);
    gpu.kernel(note_with);
    gpu.set_device(0);
    start(gantry::replay());
  }
  with_replay(const with_replay&) = delete;
  with_replay& operator=(const with_replay&) = delete;
  ~with_replay() { CHECK(gpu.captures.empty()); }

  void start(gantry::replay fresh) {
    step = std::move(fresh);
    step_of(100);  // Only steps up to the longest so far are held back.
    gpu.ran.clear();
    gpu.calls.clear();
  }

  void step_of(int count, int first = 0) {
    gpu.ran.clear();
    step(on, [&](gantry::stream s) { notes(s, first, count); });
    REQUIRE(gpu.ran.size() == count);
    CHECK(gpu.ran.back() == first + count - 1);
  }
};

}  // namespace gantry_test
