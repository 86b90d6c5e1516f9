// Counts the calling thread's heap allocations and locks, in a program that links
// resource_counter.cpp. That file replaces the C library's functions, for the driver too.
#pragma once

namespace gantry_test {

struct resources {
  long allocations = 0;
  long locks = 0;
};

resources resources_so_far();

template <class Work>
resources resources_of(const Work& work) {
  const resources before = resources_so_far();
  work();
  const resources after = resources_so_far();
  return {after.allocations - before.allocations, after.locks - before.locks};
}

}  // namespace gantry_test
