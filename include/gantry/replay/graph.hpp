// The graph of one sequence of launches.
#pragma once

#include <gantry/replay/counts.hpp>
#include <gantry/replay/launch_list.hpp>
#include <gantry/replay/launch_order.hpp>
#include <gantry/replay/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Where a replay's launches go. The streams' context is current.
struct graph_target {
  const driver_table& cuda;
  const graph_table& graphs;
  CUstream stream;
  CUstream spare;  ///< the replay's own, on which nothing ever runs
  replay_counts& counts;
};

/// The driver's handles are freed only by `destroy`, since they may have died with their context.
class sequence_graph {
 public:
  sequence_graph(launch_list launches, launch_order order)
      : launches_(std::move(launches)), order_(std::move(order)) {}

  bool has_forms_of(const launch_list& given) const { return launches_.has_forms_of(given); }
  const launch_order& order() const { return order_; }

  /// Counts a step whose conflicts it covers but was not planned for. True at the 2nd, 4th and so
  /// on, and then at every 256th: only then is another graph considered, as building is slow.
  bool is_due_for_review() {
    ++other_steps_;
    return other_steps_ % 256 == 0 || (other_steps_ > 1 && is_power_of_two(other_steps_));
  }

  /// Makes the graph equal to `given`, of the same forms. Null if the driver refuses, now or
  /// earlier.
  CUgraphExec prepare(const launch_list& given, const graph_target& at) {
    if (is_refused_) return nullptr;
    changed_.clear();
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      if (launches_.update(i, given)) changed_.push_back(i);
    }
    is_refused_ = !(executable_ == nullptr ? build(at) : update(at));
    if (is_refused_) destroy(at.graphs);
    return executable_;
  }

  /// A graph that is running is freed when it ends.
  void destroy(const graph_table& graphs) {
    if (executable_ != nullptr) static_cast<void>(graphs.destroy_executable(executable_));
    if (graph_ != nullptr) static_cast<void>(driver().destroy_graph(graph_));
    executable_ = nullptr;
    graph_ = nullptr;
  }

 private:
  /// By capture, so that the driver gives each attribute the meaning that it has on a stream.
  GANTRY_DETAIL_COLD bool build(const graph_target& at) {
    nodes_.resize(launches_.size());
    changed_.reserve(launches_.size());
    if (at.cuda.begin_capture(at.spare, CU_STREAM_CAPTURE_MODE_RELAXED).failed()) return false;
    std::size_t done = 0;
    while (done < nodes_.size() && capture(done, at)) ++done;
    if (at.cuda.end_capture(at.spare, &graph_).failed() || done < nodes_.size()) return false;
    CUgraphExec made = nullptr;
    if (at.graphs.instantiate(&made, graph_, 0).failed()) return false;
    executable_ = made;
    ++at.counts.built;
    return true;
  }

  bool capture(std::size_t index, const graph_target& at) {
    if (order_.width() > 1 && !set_edges(index, at)) return false;
    if (!launches_.launch(index, at.cuda, at.spare).ok()) return false;
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUgraphNode* last = nullptr;
    const CUgraphEdgeData* edges = nullptr;
    std::size_t count = 0;
    const cuda_result outcome =
        at.cuda.capture_info(at.spare, &state, nullptr, nullptr, &last, &edges, &count);
    if (outcome.failed() || state != CU_STREAM_CAPTURE_STATUS_ACTIVE || count != 1) return false;
    nodes_[index] = *last;
    return true;
  }

  /// A capture would put the launch behind the one before it.
  bool set_edges(std::size_t index, const graph_target& at) {
    CUgraphNode before[launch_order::most_chains];  // No two edges come from one chain.
    std::size_t count = 0;
    for (std::size_t i = 0; i < index; ++i) {
      if (order_.edges_to(index)[i]) before[count++] = nodes_[i];
    }
    const cuda_result outcome =
        at.graphs.set_dependencies(at.spare, count != 0 ? before : nullptr, nullptr, count,
                                   CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    return !outcome.failed();
  }

  /// Updating a whole graph costs a third less for each node.
  bool update(const graph_target& at) {
    at.counts.updated += changed_.size();
    const bool is_whole = changed_.size() == nodes_.size();
    for (const std::size_t index : changed_) {
      const CUDA_KERNEL_NODE_PARAMS node = launches_.node(index);
      const cuda_result outcome = is_whole
                                      ? at.graphs.set_node(nodes_[index], &node)
                                      : at.graphs.update_node(executable_, nodes_[index], &node);
      if (outcome.failed()) return false;
    }
    CUgraphExecUpdateResultInfo details = {};
    return !is_whole || !at.graphs.update_all(executable_, graph_, &details).failed();
  }

  launch_list launches_;  ///< as the executable graph has them now
  launch_order order_;
  std::uint64_t other_steps_ = 0;
  std::vector<CUgraphNode> nodes_;
  std::vector<std::size_t> changed_;
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
  bool is_refused_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
