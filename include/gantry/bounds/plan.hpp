// Decides what each access of a kernel is tested against.
#pragma once

#include <gantry/bounds/trace.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A root, as accesses of one width and direction may use it. At each launch, the kernel gets a
/// table with a start and a limit for each of these, after the address of its record.
struct tested_range {
  std::uint32_t root;
  std::uint32_t width;
  bool writes;
  /// An atomic uses it, and one on a byte or a half may be compiled as one on 2 or 4 bytes.
  bool may_be_widened = false;
};

constexpr std::size_t table_offset(std::size_t range) { return 8 + 16 * range; }

/// No memory lies below this address, so even a pointer that is not traced is tested for null.
inline constexpr std::uint64_t least_address = 4096;

/// One tested access. It is good if it is aligned and lies in any of the ranges.
struct test_site {
  std::vector<std::uint32_t> ranges;  ///< none if its address is not traced
  std::uint32_t width = 0;
  bool writes = false;
  bool is_shared = false;  ///< so its address has 32 bits
  source_line line = {};
};

class test_plan {
 public:
  /// Whether the access needs a test, which is then the last of the `sites`. A root that is not
  /// `is_bounded` is a local variable, a parameter, or a table of the compiler's own.
  bool add(const ptx_access& access, source_line line, const address_trace& trace,
           const std::vector<bool>& is_bounded) {
    test_site site = {{}, access.width, access.writes, access.space == ptx_access::shared, line};
    const traced_value& address = trace.of(*access.address.base);
    auto roots = address.all_roots().first(address.is_traced() ? address.root_count : 0);
    std::size_t unbounded = 0;
    for (const std::uint32_t root : roots) unbounded += is_bounded[root] ? 0U : 1U;
    if (unbounded != 0 && unbounded == roots.size()) return false;
    if (unbounded != 0) roots = {};
    // Shared roots go last, since a report needs the first one's address.
    for (const bool is_shared : {false, true}) {
      if (access.space != ptx_access::generic && is_shared != site.is_shared) continue;
      for (const std::uint32_t root : roots) {
        if (is_shared != (trace.name_of_root(root).what == ptx_name::shared)) continue;
        site.ranges.push_back(range_of({root, access.needed, site.writes}));
      }
    }
    for (const std::uint32_t range : site.ranges) {
      if (access.is_atomic && access.width <= 4) ranges[range].may_be_widened = true;
    }
    tally& counted = site.is_shared ? shared : global;
    ++counted.all;
    if (site.ranges.empty()) ++counted.untraced;
    sites.push_back(std::move(site));
    return true;
  }

  void add_untested(std::string_view kind) {
    if (!contains(untested, kind)) append(untested, {"; ", kind});
  }

  struct tally {
    std::size_t all = 0, untraced = 0;
  };

  std::vector<tested_range> ranges;
  std::vector<test_site> sites;
  tally global, shared;  ///< a generic access counts as global
  std::string untested;  ///< kinds of access, each after "; "

 private:
  std::uint32_t range_of(tested_range range) {
    const std::uint64_t key =
        std::uint64_t{range.root} << 32 | range.width << 1 | (range.writes ? 1U : 0U);
    const auto [known, is_new] =
        indices_.try_emplace(key, static_cast<std::uint32_t>(ranges.size()));
    if (is_new) ranges.push_back(range);
    return known->second;
  }

  std::unordered_map<std::uint64_t, std::uint32_t> indices_;
};

}  // namespace detail
GANTRY_DETAIL_END
