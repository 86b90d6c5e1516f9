#pragma once

#include <functional>
#include <launch.hpp>
#include <vector>

namespace gantry_bench {

/// All workloads share these. Each is this many bytes, and the inputs hold small random numbers.
struct buffers {
  static constexpr std::size_t size = std::size_t{256} << 20;

  gantry::device_buffer<char> first{size}, second{size}, result{size}, scratch{2 * size};
};

/// It runs on the legacy stream.
struct workload {
  const char* name;
  std::function<void()> run;
};

void add_cub(buffers& memory, std::vector<workload>& all);
void add_cutlass(buffers& memory, std::vector<workload>& all);

}  // namespace gantry_bench
