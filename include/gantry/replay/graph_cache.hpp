// The few graphs that are kept for one part of a body.
#pragma once

#include <gantry/replay/graph.hpp>
#include <list>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Runs the launches of one part of a body, which ends wherever other work has to follow them.
class graph_cache {
 public:
  static constexpr std::size_t capacity = 8;
  /// Fewer launches than this are faster as plain ones.
  static constexpr std::size_t shortest = 4;
  /// The driver walks a graph several times to update and launch it, and these fit the CPU's
  /// caches.
  static constexpr std::size_t most_launches = 256;

  /// Whether this part has been seen, and was always too short to be worth holding back.
  bool is_always_short() const { return longest_ != 0 && longest_ < shortest; }
  void note_length(std::size_t length) {
    if (length > longest_) longest_ = length;
  }

  /// Whatever cannot have a graph is launched plainly, up to the first launch that fails.
  status run(launch_list& launches, const graph_target& at, std::source_location where) {
    launches.renew_opt_ins(at.cuda);
    if (CUgraphExec graph = launches.size() < shortest ? nullptr : find(launches, at)) {
      const cuda_result launched = at.graphs.launch(graph, at.stream);
      if (launched.failed()) return cuda_failure({"replay", where}, launched);
      at.counts.replayed += launches.size();
      return {};
    }
    for (std::size_t i = 0; i < launches.size(); ++i) {
      if (status outcome = launches.launch(i, at.cuda, at.stream); !outcome.ok()) return outcome;
    }
    return {};
  }

  void destroy(const graph_table& graphs) {
    for (sequence_graph& each : recent_) each.destroy(graphs);
    recent_.clear();
  }

 private:
  CUgraphExec find(const launch_list& launches, const graph_target& at) {
    for (auto each = recent_.begin(); each != recent_.end(); ++each) {
      if (!each->serves(launches)) continue;
      recent_.splice(recent_.begin(), recent_, each);
      return each->prepare(launches, at);
    }
    recent_.emplace_front(launches);
    if (recent_.size() <= capacity) return recent_.front().prepare(launches, at);
    // Building costs several plain runs, so among this many sequences one must first come again.
    recent_.back().destroy(at.graphs);
    recent_.pop_back();
    return nullptr;
  }

  std::list<sequence_graph> recent_;  ///< the latest first
  std::size_t longest_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
