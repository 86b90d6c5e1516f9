// One of the driver's graphs, for consecutive launches of a list.
#pragma once

#include <gantry/replay/launch_list.hpp>
#include <gantry/replay/launch_order.hpp>
#include <gantry/replay/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The driver's handles are freed only by `destroy`, since they may have died with their context.
class graph_stage {
 public:
  graph_stage(std::size_t first, std::size_t count) : first_(first), nodes_(count) {}

  std::size_t size() const { return nodes_.size(); }
  CUgraphExec executable() const { return executable_; }

  /// Captures the launches on an idle stream, so that each attribute means what it does on a
  /// stream. If `order` has several chains, this stage must hold the whole list.
  GANTRY_DETAIL_COLD bool build(launch_list& launches, const launch_order& order, CUstream idle) {
    if (driver().begin_capture(idle, CU_STREAM_CAPTURE_MODE_RELAXED).failed()) return false;
    std::size_t done = 0;
    for (; done < size(); ++done) {
      if (order.width() > 1 && !set_edges(done, order.edges_to(done), idle)) break;
      if (!launches.launch(first_ + done, driver(), idle).ok()) break;
      nodes_[done] = tail_of(idle).node;
      if (nodes_[done] == nullptr) break;
    }
    if (driver().end_capture(idle, &graph_).failed() || done < size()) return false;
    CUgraphExec made = nullptr;
    if (graph_driver().instantiate(&made, graph_, 0).failed()) return false;
    executable_ = made;
    return true;
  }

  /// Copies this stage's launches from `given` to `kept`, and updates the nodes of those that
  /// differ.
  bool update(launch_list& kept, const launch_list& given, const graph_table& graphs,
              std::uint64_t& updated) {
    for (std::size_t i = 0; i < size(); ++i) {
      if (!kept.update(first_ + i, given)) continue;
      const CUDA_KERNEL_NODE_PARAMS node = kept.node(first_ + i);
      if (graphs.update_node(executable_, nodes_[i], &node).failed()) return false;
      ++updated;
    }
    return true;
  }

  /// A graph that is running is freed when it ends.
  void destroy(const graph_table& graphs) {
    if (executable_ != nullptr) static_cast<void>(graphs.destroy_executable(executable_));
    if (graph_ != nullptr) static_cast<void>(driver().destroy_graph(graph_));
    executable_ = nullptr;
    graph_ = nullptr;
  }

 private:
  /// A capture would put the launch behind the one before it.
  bool set_edges(std::size_t index, const launch_set& edges, CUstream captured) {
    CUgraphNode before[launch_order::most_chains];  // No two edges come from one chain.
    std::size_t count = 0;
    for (std::size_t i = 0; i < index; ++i) {
      if (edges[i]) before[count++] = nodes_[i];
    }
    const cuda_result outcome =
        graph_driver().set_dependencies(captured, count != 0 ? before : nullptr, nullptr, count,
                                        CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    return !outcome.failed();
  }

  std::size_t first_;  ///< its first launch's place in the list
  std::vector<CUgraphNode> nodes_;
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
};

}  // namespace detail
GANTRY_DETAIL_END
