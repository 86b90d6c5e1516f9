// The message for a bad access.
#pragma once

#include <gantry/bounds/limits.hpp>
#include <gantry/bounds/plan.hpp>
#include <gantry/bounds/record.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// All that a report needs of a launch, which may have been captured long before.
struct bounded_launch {
  std::string kernel, file;
  unsigned line = 0;
  axes grid, block;
  std::vector<root_limits> limits;  ///< for each root
};

/// "3" in a grid or a block of one axis, and otherwise "(3, 0, 1)".
inline std::string index_text(std::uint64_t number, const axes& shape) {
  const auto index = static_cast<std::int64_t>(number);
  if (shape.y == 1 && shape.z == 1) return text({index});
  const std::int64_t parts[] = {index % shape.x, index / shape.x % shape.y,
                                index / shape.x / shape.y};
  return tuple_text(parts, 3);
}

/// "wrote element 1000 of argument 1 'y', which holds 1000". `offset` is in bytes.
inline std::string access_text(const test_site& site, const root_limits& limits,
                               std::int64_t offset) {
  const std::int64_t size = limits.element_size;
  const std::int64_t end = saturated_sum(limits.high, site.writes ? 0 : limits.slack);
  const bool starts_inside = offset >= limits.low && offset < end;
  const bool is_misaligned =
      (limits.address + static_cast<std::uint64_t>(offset)) % site.width != 0;
  const bool breaks_role = starts_inside && site.writes && limits.is_read_only;
  const char* verb = site.writes ? "wrote " : "read ";
  if ((starts_inside || limits.from == root_limits::unknown) && is_misaligned && !breaks_role) {
    return text({verb, site.width, " bytes at byte ", offset, " of ", limits.title,
                 ", an address that is no multiple of ", site.width});
  }
  const bool straddles = starts_inside && !breaks_role;
  const auto element_at = [&](std::int64_t byte) {
    return byte / size - (byte % size < 0 ? 1 : 0);
  };
  const char* unit = size == 1 ? "byte" : "element";
  std::string words =
      text({verb, unit, " ", element_at(straddles ? end : offset), " of ", limits.title, ", "});
  if (breaks_role) return words += "which is declared 'in'";
  if (limits.from == root_limits::null) return words += "which is null";
  if (limits.from == root_limits::host) return words += "which points to host memory";
  words += limits.from == root_limits::allocation ? "whose allocation holds " : "which holds ";
  if (limits.low != 0) append(words, {unit, "s ", limits.low / size, " to "});
  append(words, {limits.high / size - (limits.low != 0 ? 1 : 0)});
  if (straddles) append(words, {", in an access of ", site.width, " bytes that begins inside it"});
  return words;
}

inline std::string untraced_text(const test_site& site, std::uint64_t address) {
  const bool is_null = !site.is_shared && address < least_address;
  return text(
      {site.writes ? "wrote " : "read ", site.width, " bytes at ",
       site.is_shared ? "the shared address " : "", address_text(address),
       is_null ? ", through a null pointer" : text({", which is no multiple of ", site.width}),
       "; that pointer comes from no argument"});
}

/// Of several roots, the nearest is blamed. One in shared memory has no address on the host, and so
/// is blamed only if it is the first.
inline const root_limits& nearest_root(const test_site& site, const test_plan& plan,
                                       const bounded_launch& launch, std::uint64_t distance,
                                       std::int64_t& offset) {
  const root_limits* nearest = &launch.limits[plan.ranges[site.ranges[0]].root];
  const std::uint64_t address = nearest->start() + distance;
  const auto gap = [&](const root_limits& limits) {
    const auto from = static_cast<std::int64_t>(address - limits.address);
    return from < limits.low ? wide_int{limits.low} - from : wide_int{from} - limits.high;
  };
  for (const std::uint32_t range : site.ranges) {
    const root_limits& other = launch.limits[plan.ranges[range].root];
    const bool has_address = other.address != 0 || other.from == root_limits::null;
    if (has_address && gap(other) < gap(*nearest)) nearest = &other;
  }
  offset = static_cast<std::int64_t>(address - nearest->address);
  if (site.is_shared) offset = static_cast<std::int32_t>(offset);
  return *nearest;
}

/// Requires a record whose alarm is set.
inline status report_violation(const violation_record& record, const test_plan& plan,
                               const bounded_launch& launch) {
  const auto base_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  if (!record.is_complete() || record.site() >= plan.sites.size()) {
    return fail(errc::out_of_bounds, {launch.kernel},
                {"made a bad access, but its thread did not get to say which"});
  }
  const test_site& site = plan.sites[record.site()];
  std::int64_t offset = 0;
  const root_limits* blamed =
      site.ranges.empty() ? nullptr : &nearest_root(site, plan, launch, record.distance(), offset);
  std::string words = blamed != nullptr ? access_text(site, *blamed, offset)
                                        : untraced_text(site, record.distance());
  if (site.ranges.size() > 1) {
    append(words,
           {"; that is one of ", site.ranges.size(), " places that the pointer may come from"});
  }
  append(words, {" (block ", index_text(record.block(), launch.grid), ", thread ",
                 index_text(record.thread(), launch.block)});
  if (site.line.number != 0)
    append(words, {", ", base_name(site.line.file), ":", site.line.number});
  append(words, {")"});
  if (launch.line != 0) append(words, {", launched at ", base_name(launch.file), ":", launch.line});

  status failed = fail(errc::out_of_bounds, {launch.kernel}, {words});
  failure& made = status_access::to_finish(failed);
  made.file = launch.file;
  made.line = launch.line;
  if (blamed != nullptr) {
    made.argument = blamed->argument;
    made.parameter = blamed->parameter;
  }
  return failed;
}

}  // namespace detail
GANTRY_DETAIL_END
