// Which of the launches that are held back conflict: one may write bytes that another uses.
#pragma once

#include <algorithm>
#include <gantry/replay/accesses.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The conflicts of one part of a body in its last step, and what they were found from.
struct known_conflicts {
  access_list accesses;
  conflict_table table;
};

/// Serves the launches of one graph at a time, so its time grows linearly with those of a step.
/// It keeps its memory from one to the next.
class conflict_finder {
 public:
  /// If more pairs of ranges overlap than this for each launch, the launches all keep their order.
  static constexpr std::size_t most_comparisons = 512;

  GANTRY_DETAIL_HOT void update(known_conflicts& known, const access_list& given) {
    if (known.accesses == given) return;
    group_equal_regions(given.all);
    const bool is_compared = compare_groups(most_comparisons * given.launch_count);
    conflict_table& table = known.table;
    table.assign(given.launch_count, given.fixed);
    for (std::size_t i = 0; i < given.all.size(); ++i) {
      const use& met = groups_[group_of_[i]].met;
      table[given.all[i].launch] |= given.all[i].writes ? met.users : met.writers;
    }
    launch_set earlier;
    for (std::size_t i = 0; i < table.size(); earlier[i++] = true) {
      table[i] = is_compared && !given.fixed[i] ? table[i] & earlier : earlier;
    }
    known.accesses = given;
  }

  /// The pairs of regions that the last search compared, besides sorting them.
  std::size_t comparisons() const { return comparisons_; }

 private:
  struct use {
    launch_set users, writers;

    void add(const use& other) {
      users |= other.users;
      writers |= other.writers;
    }
  };

  /// The accesses to one region.
  struct group {
    region bytes;
    use own = {};
    use met = {};  ///< of all regions that share a byte with it, itself included
  };

  struct start {
    std::uintptr_t address;
    group* of;
  };

  /// Most launches use buffers that others do, so this leaves few regions to sort and compare.
  void group_equal_regions(const std::vector<memory_access>& accesses) {
    constexpr std::uint32_t vacant = UINT32_MAX;
    std::size_t size = 1;
    while (size < 2 * accesses.size()) size *= 2;
    hash_table_.assign(size, vacant);
    groups_.clear();
    group_of_.clear();
    // So that a step with the same launches allocates nothing, whatever its addresses.
    groups_.reserve(accesses.size());
    starts_.reserve(accesses.size());
    for (const auto& [bytes, launch, writes] : accesses) {
      std::size_t at = (bytes.begin + 31 * bytes.end) * 0x9E3779B97F4A7C15 >> 40 & (size - 1);
      while (hash_table_[at] != vacant && groups_[hash_table_[at]].bytes != bytes) {
        at = (at + 1) & (size - 1);
      }
      if (hash_table_[at] == vacant) {
        hash_table_[at] = static_cast<std::uint32_t>(groups_.size());
        groups_.push_back({bytes});
      }
      use& own = groups_[group_of_.emplace_back(hash_table_[at])].own;
      own.users[launch] = true;
      if (writes) own.writers[launch] = true;
    }
  }

  /// Fills in each `met`. False if it gives up.
  bool compare_groups(std::size_t limit) {
    starts_.clear();
    for (group& each : groups_) starts_.push_back({each.bytes.begin, &each});
    std::sort(starts_.begin(), starts_.end(),
              [](const start& a, const start& b) { return a.address < b.address; });
    comparisons_ = 0;
    for (auto one = starts_.begin(); one != starts_.end(); ++one) {
      group& low = *one->of;
      low.met.add(low.own);
      for (auto next = one + 1; next != starts_.end() && next->address < low.bytes.end; ++next) {
        if (++comparisons_ > limit) return false;
        group& high = *next->of;
        if (low.bytes.interleaves(high.bytes)) continue;
        low.met.add(high.own);
        high.met.add(low.own);
      }
    }
    return true;
  }

  std::vector<std::uint32_t> group_of_;  ///< by access
  std::vector<std::uint32_t> hash_table_;
  std::vector<group> groups_;
  std::vector<start> starts_;
  std::size_t comparisons_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
