// The edges of a graph whose launches may overlap.
#pragma once

#include <bitset>
#include <gantry/core/platform.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The driver walks a graph several times to update and launch it, and these fit the CPU's caches.
inline constexpr std::size_t most_graph_launches = 256;

/// Some launches of one graph, by their places in it.
using launch_set = std::bitset<most_graph_launches>;

/// For each launch, the earlier ones that must have ended before it begins. It has no rows where
/// launches do not overlap.
using conflict_table = std::vector<launch_set>;

/// Puts each launch at the end of one of a few chains, behind whatever it conflicts with.
class launch_order {
 public:
  /// A graph with no edges is slower than this many chains.
  static constexpr std::size_t most_chains = 8;

  /// Replaces the order, and reuses its memory.
  void plan(const conflict_table& conflicts) {
    conflicts_ = conflicts;
    nodes_.assign(conflicts.size(), {});
    ordered_pairs_ = chain_count_ = 0;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      launch_set needed = conflicts[i];
      connect(i, needed);
      const std::size_t chain = choose_chain(nodes_[i].follows);
      if (chain == chain_count_) {
        ++chain_count_;
      } else if (!nodes_[i].follows[tails_[chain]]) {
        connect(i, needed.set(tails_[chain]));
      }
      tails_[chain] = i;
      ordered_pairs_ += nodes_[i].follows.count();
    }
  }

  /// Those that it was planned for.
  const conflict_table& conflicts() const { return conflicts_; }

  /// Whether it orders every conflict in the table, which must be of as many launches.
  bool covers(const conflict_table& conflicts) const {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if ((conflicts[i] & ~nodes_[i].follows).any()) return false;
    }
    return true;
  }

  /// The launches from which an edge leads to this one. No edge is implied by others.
  const launch_set& edges_to(std::size_t launch) const { return nodes_[launch].edges; }
  std::size_t width() const { return chain_count_ > 1 ? chain_count_ : 1; }
  /// The fewer, the more launches can overlap.
  std::size_t ordered_pairs() const { return ordered_pairs_; }

 private:
  struct node {
    launch_set edges;
    launch_set follows;     ///< through any number of edges
    std::size_t depth = 0;  ///< the most edges on a path that ends here
  };

  void connect(std::size_t launch, const launch_set& needed) {
    node made;
    for (std::size_t before = launch; before-- > 0;) {
      if (!needed[before] || made.follows[before]) continue;
      made.edges.set(before);
      made.follows.set(before) |= nodes_[before].follows;
      if (nodes_[before].depth >= made.depth) made.depth = nodes_[before].depth + 1;
    }
    nodes_[launch] = made;
  }

  /// The latest chain that the launch follows anyway, else a new one, else the first to end.
  std::size_t choose_chain(const launch_set& follows) const {
    std::size_t latest = chain_count_, shortest = 0;
    for (std::size_t chain = 0; chain < chain_count_; ++chain) {
      const std::size_t tail = tails_[chain];
      if (follows[tail] && (latest == chain_count_ || tail > tails_[latest])) latest = chain;
      if (nodes_[tail].depth < nodes_[tails_[shortest]].depth) shortest = chain;
    }
    return latest < most_chains ? latest : shortest;
  }

  conflict_table conflicts_;
  std::vector<node> nodes_;
  std::size_t tails_[most_chains] = {};  ///< the last launch of each chain
  std::size_t chain_count_ = 0;
  std::size_t ordered_pairs_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
