// The bytes that a launch may use through one of its buffers.
#pragma once

#include <gantry/impl/check/overlap.hpp>
#include <numeric>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A range, of which a strided buffer uses only `width` bytes in every `period`. It may hold more
/// than the buffer does, but never less. So `no_alias`'s search, which may miss an overlap, cannot
/// serve here.
struct region {
  std::uintptr_t begin = 0, end = 0;
  std::uint64_t period = 0;  ///< 0 if it uses the whole range
  std::uint64_t width = 0;
  std::uint64_t phase = 0;  ///< `begin % period`

  bool operator==(const region&) const = default;
  bool is_empty() const { return begin == end; }

  /// Whether two regions whose ranges overlap share no byte all the same, as two heads do.
  bool interleaves(const region& other) const {
    if (period == 0 || period != other.period) return false;
    const std::uint64_t ahead = other.phase - phase + (other.phase < phase ? period : 0);
    return width <= ahead && ahead + other.width <= period;
  }
};

/// The axes that leave no gap make up the width, and all the others step by whole periods.
inline region region_of(const lattice& used) {
  region made = {static_cast<std::uintptr_t>(used.lowest),
                 static_cast<std::uintptr_t>(used.lowest + used.span)};
  std::int64_t width = used.width, period = 0;
  for (int axis = used.rank - 1; axis >= 0; --axis) {
    if (used.steps[axis] <= width) {
      width += used.steps[axis] * used.lasts[axis];
    } else {
      period = std::gcd(period, used.steps[axis]);
    }
  }
  if (period <= width) return made;
  made.period = static_cast<std::uint64_t>(period);
  made.width = static_cast<std::uint64_t>(width);
  made.phase = made.begin % made.period;
  return made;
}

/// By the declared size, else by the view, else by the allocation. A tensor view has the declared
/// shape, and says more. Requires a buffer that is not null, and has passed its checks.
GANTRY_DETAIL_INLINE region region_of(const call& made, int index, const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  const bool is_tensor = buffer.rank >= 0;
  const std::int64_t bytes = parameter.bytes != nullptr ? values.size(*parameter.bytes) : unstated;
  footprint used;
  if (!is_tensor && parameter.rank >= 0) used = exact_footprint(parameter, values);
  if (!is_tensor && parameter.rank < 0 && bytes != unstated) used = {0};

  const bool is_strided =
      is_tensor ? !buffer.dense : parameter.strides != nullptr && used.ahead != unstated;
  if (is_strided && bytes == unstated) return region_of(lattice_of(made, index, values));
  if (used.ahead == unstated) used = buffer.span;
  if (used.ahead == unstated) {
    // An allocation that the driver does not know may lie anywhere.
    const bool is_known = buffer.memory.kind >= memory_kind::known;
    return is_known ? region{buffer.memory.begin, buffer.memory.end} : region{0, UINTPTR_MAX};
  }
  const std::int64_t behind = saturated_product(used.behind, buffer.element_size);
  const std::int64_t ahead = larger(saturated_product(used.ahead, buffer.element_size), bytes);
  return {buffer.address - static_cast<std::uintptr_t>(behind),
          buffer.address + static_cast<std::uintptr_t>(ahead)};
}

}  // namespace detail
GANTRY_DETAIL_END
