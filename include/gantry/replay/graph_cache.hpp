// The few graphs that are kept for one part of a body.
#pragma once

#include <gantry/replay/conflicts.hpp>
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

  /// Whether this part has been seen, and was always too short to be worth holding back.
  bool is_always_short() const { return longest_ != 0 && longest_ < shortest; }
  void note_length(std::size_t length) {
    if (length > longest_) longest_ = length;
  }

  /// Whatever cannot have a graph is launched plainly, up to the first launch that fails.
  status run(launch_list& launches, const graph_target& at) {
    launches.renew_opt_ins(at.cuda);
    sequence_graph* graph = launches.size() < shortest ? nullptr : find(launches, at);
    const std::size_t done = graph != nullptr ? graph->run(launches, at) : 0;
    for (std::size_t i = done; i < launches.size(); ++i) {
      if (status outcome = launches.launch(i, at.cuda, at.stream); !outcome.ok()) return outcome;
    }
    return {};
  }

  void destroy(const graph_table& graphs) {
    for (sequence_graph& each : recent_) each.destroy(graphs);
    recent_.clear();
  }

  known_conflicts conflicts;  ///< with `overlap`, those of the launches that `run` is given

 private:
  using graph_list = std::list<sequence_graph>;

  /// Puts the graph first. It has the launches' forms, and an order for each of their conflicts.
  sequence_graph* find(const launch_list& launches, const graph_target& at) {
    if (const auto chosen = choose(launches); chosen != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, chosen);
      return &*chosen;
    }
    recent_.emplace_front(launches, planned_);
    if (recent_.size() <= capacity) return &recent_.front();
    // Building costs several plain runs, so a full cache builds only when a sequence recurs.
    recent_.back().destroy(at.graphs);
    recent_.pop_back();
    return nullptr;
  }

  /// The graph that was planned for these conflicts, else the least ordered one that covers them.
  /// If it gives none, `planned_` is the order for a new graph.
  graph_list::iterator choose(const launch_list& launches) {
    const auto none = recent_.end();
    auto best = none;
    for (auto each = recent_.begin(); each != none; ++each) {
      if (!each->has_forms_of(launches)) continue;
      const launch_order& order = each->order();
      if (order.conflicts() == conflicts.table) return each;
      if (best != none && best->order().ordered_pairs() <= order.ordered_pairs()) continue;
      if (order.covers(conflicts.table)) best = each;
    }
    if (best == none) {
      planned_.plan(conflicts_to_plan(launches));
      return none;
    }
    if (!best->is_due_for_review()) return best;
    planned_.plan(conflicts.table);
    return planned_.ordered_pairs() < best->order().ordered_pairs() ? none : best;
  }

  /// For launches that no graph covers. Building must end even if conflicts keep changing. So a
  /// sequence's 4th to 6th graphs also cover its earlier conflicts, and its 7th is one chain.
  conflict_table conflicts_to_plan(const launch_list& launches) const {
    conflict_table all = conflicts.table;
    std::size_t earlier = 0;
    for (const sequence_graph& each : recent_) {
      if (!each.has_forms_of(launches)) continue;
      ++earlier;
      for (std::size_t i = 0; i < all.size(); ++i) all[i] |= each.order().conflicts()[i];
    }
    for (std::size_t i = 1; earlier >= 6 && i < all.size(); ++i) all[i][i - 1] = true;
    return earlier < 3 ? conflicts.table : all;
  }

  graph_list recent_;     ///< the latest first
  launch_order planned_;  ///< kept for its memory
  std::size_t longest_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
