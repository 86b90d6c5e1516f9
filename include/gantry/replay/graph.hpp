// The graph of one sequence of launches.
#pragma once

#include <gantry/replay/counts.hpp>
#include <gantry/replay/stage.hpp>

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

/// Updating a node takes most of the time that a short kernel runs. So once most of a long chain
/// changes, it is rebuilt in stages, and the GPU runs one stage while the host updates the next. It
/// starts as one stage, since each further one costs the GPU over a microsecond.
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

  /// Enqueues `given`, of the same forms, and returns how many of its launches that was. It leaves
  /// the rest to the caller if the driver refuses to build, update or launch a graph.
  std::size_t run(const launch_list& given, const graph_target& at) {
    if (is_refused_) return 0;
    const std::size_t count = launches_.size();
    if (stages_.empty()) {
      for (std::size_t i = 0; i < count; ++i) launches_.update(i, given);
      is_refused_ = !build(count, at);
      if (is_refused_) return 0;
      ++at.counts.built;
      can_be_staged_ = order_.width() == 1 && count >= 2 * first_stage;
    }
    const std::uint64_t updated_before = at.counts.updated;
    std::size_t done = 0;
    for (graph_stage& stage : stages_) {
      if (!stage.update(launches_, given, at.graphs, at.counts.updated)) {
        is_refused_ = true;
        destroy(at.graphs);
        return done;
      }
      if (at.graphs.launch(stage.executable(), at.stream).failed()) return done;
      done += stage.size();
      at.counts.replayed += stage.size();
      if (order_.width() > at.counts.width) at.counts.width = order_.width();
    }
    if (can_be_staged_ && 2 * (at.counts.updated - updated_before) > count) {
      can_be_staged_ = false;
      build(first_stage, at);
    }
    return done;
  }

  void destroy(const graph_table& graphs) {
    for (graph_stage& stage : stages_) stage.destroy(graphs);
  }

 private:
  static constexpr std::size_t first_stage = 14;

  /// Replaces the stages, or keeps them if the driver refuses. The first has `length` launches, and
  /// each further one two fifths more, which the host can update while the one before it runs.
  GANTRY_DETAIL_COLD bool build(std::size_t length, const graph_target& at) {
    std::vector<graph_stage> others;
    bool is_built = true;
    const std::size_t count = launches_.size();
    for (std::size_t first = 0; is_built && first < count;
         first += length, length += length * 2 / 5) {
      if (count - first < 2 * length) length = count - first;
      is_built = others.emplace_back(first, length).build(launches_, order_, at.spare);
    }
    if (is_built) stages_.swap(others);
    for (graph_stage& stage : others) stage.destroy(at.graphs);
    return is_built;
  }

  launch_list launches_;  ///< as the stages have them now
  launch_order order_;
  std::uint64_t other_steps_ = 0;
  std::vector<graph_stage> stages_;
  bool is_refused_ = false;  ///< for good: the driver would not build or update it
  bool can_be_staged_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
