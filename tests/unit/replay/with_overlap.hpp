// A replay with `overlap` on the stand-in driver, and the order that its graphs give launches.
#pragma once

#include "with_replay.hpp"

namespace gantry_test {

/// Whether launch `j` comes before launch `i`, at [i][j].
using relation = std::vector<std::vector<bool>>;

inline relation closure_of(relation order) {
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i; j-- > 0;) {
      for (std::size_t k = 0; order[i][j] && k < j; ++k) order[i][k] = order[i][k] || order[j][k];
    }
  }
  return order;
}

struct with_overlap : with_replay {
  static constexpr int length = 4096;
  float* memory = gpu.allocate(length);
  float* other = gpu.allocate(length);

  with_overlap() { start(gantry::replay({.overlap = true})); }

  template <class... Parameters, class... Arguments>
  void launch_described(gantry::stream s, const Arguments&... arguments) {
    gpu.kernel(takes<int, typename Parameters::callee_type...>);
    described<gantry::scalar<"tag", int>, Parameters...>(s, one_warp, 0, arguments...);
  }
  template <class... Parameters, class... Arguments>
  void launch_plain(gantry::stream s, const Arguments&... arguments) {
    gpu.kernel(takes<int, Parameters...>);
    gantry::launch<takes<int, Parameters...>>(s, one_warp, 0, arguments...);
  }
  void copy(gantry::stream s, int to, int from, int count = 1) {
    launch_plain<float*, const float*>(s, gantry::device_span<float>(memory + to, count),
                                       gantry::device_span<float>(memory + from, count));
  }

  /// Runs a step, which must be one graph, and gives the order of its launches.
  relation order_of(const std::function<void(gantry::stream)>& body) {
    gpu.calls.clear();
    step(on, body);
    REQUIRE(gpu.count("cuGraphLaunch") == 1);
    return last_order();
  }
  relation last_order() const {
    const std::size_t count = gpu.last_graph.size();
    relation edges(count, std::vector<bool>(count));
    for (std::size_t i = 0; i < count; ++i) {
      for (const int j : gpu.last_graph[i].waits_for) edges[i][static_cast<std::size_t>(j)] = true;
    }
    return closure_of(edges);
  }
};

}  // namespace gantry_test
