// Makes one launch under the `bounds` mode.
#pragma once

#include <gantry/bounds/prepare.hpp>
#include <gantry/bounds/records.hpp>
#include <gantry/impl/check/fields.hpp>
#include <gantry/impl/debug/bounds_hook.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline cuda_result launch_copy(const kernel_call& made, const destination& at,
                               const checked_copy& copy, const std::vector<root_limits>& limits,
                               CUdeviceptr record) {
  std::vector<std::uint64_t> table = {record};
  for (const tested_range& range : copy.plan.ranges) {
    table.push_back(limits[range.root].start());
    table.push_back(limits[range.root].limit(range.width, range.writes));
  }
  const std::size_t count = copy.source->program.functions[0].parameters.size();
  std::vector<void*> parameters(made.parameters, made.parameters + count);
  parameters.push_back(table.data());
  return at.cuda.launch(&at.config, copy.function, parameters.data(), nullptr);
}

inline bounded_launch describe_launch(const kernel_call& made, const destination& at,
                                      std::vector<root_limits> limits) {
  const bool is_foreign = foreign_caller.line != 0;
  axes grid = made.config.grid;
  if (at.placed->grid_counts_clusters) {
    const int* cluster = at.placed->cluster;
    grid = {at.config.gridDimX * std::int64_t{cluster[0]},
            at.config.gridDimY * std::int64_t{cluster[1]},
            at.config.gridDimZ * std::int64_t{cluster[2]}};
  }
  return {made.name(),
          std::string(is_foreign ? foreign_caller.file : made.where.file_name()),
          is_foreign ? foreign_caller.line : made.where.line(),
          grid,
          made.config.block,
          std::move(limits)};
}

inline status launch_in_bounds(const kernel_call& made, const call& flat, const destination& at,
                               const enqueue_step& plain) {
  const relaxed_capture relaxed(at.cuda);
  checked_kernel& kept = checked_kernel::of(made.code());
  std::vector<root_limits> limits;
  const shared<const checked_copy> copy = kept.prepare(made, flat, at, limits);
  if (!copy) return plain();

  record_store& records = records_of(at.context.id());
  CUdeviceptr record = 0;
  cuda_result outcome = records.take(record);
  if (outcome.failed()) return cuda_failure(made, outcome);
  const bool is_captured = state_of(at.stream).is_captured;
  outcome = launch_copy(made, at, *copy, limits, record);
  if (outcome.failed()) {
    records.give_back(record);
    // If the original launches, the copy alone was at fault.
    status original = plain();
    if (original.ok()) kept.stop_checking(made, at.context.id(), driver_obstacle(outcome));
    return original;
  }
  if (is_captured) {
    return records.keep(record, copy, describe_launch(made, at, std::move(limits))), status();
  }

  violation_record found;
  outcome = record_store::read(record, {&found, 1}, at.stream);
  if (!outcome.failed() && found.alarm != 0) outcome = record_store::clear(record, 1, at.stream);
  if (is_sticky(outcome.code)) return report_fault(outcome.code, &at.stream);
  if (outcome.failed()) return cuda_failure(made, outcome);
  records.give_back(record);
  if (found.alarm == 0) return {};
  return report_violation(found, copy->plan, describe_launch(made, at, std::move(limits)));
}

/// Says once for each host function that its own launches are out of sight.
inline void mention_host_function(const call& made) {
  static constinit mutex mentioning;
  static auto& mentioned = *new std::unordered_map<std::string, bool>;
  const lock guard(mentioning);
  if (!mentioned.try_emplace(made.name()).second) return;
  say(made, "checks only the kernels that this host function launches through gantry");
}

inline constexpr bounds_checker checking_bounds = {
    [](const call& made, const destination& at, const enqueue_step& plain) {
      if (at.placed == nullptr) return mention_host_function(made), plain();
      return with_flat_fields(made, [&](const call& flat) {
        return launch_in_bounds(static_cast<const kernel_call&>(made), flat, at, plain);
      });
    },
    [](const destination& at, const subject& about) {
      record_store* const* records = record_stores.find(at.context.id());
      const relaxed_capture relaxed(at.cuda);
      return records != nullptr ? (*records)->collect(at.stream, about) : status();
    }};

}  // namespace detail
GANTRY_DETAIL_END
