// The `pointers` mode: finds a view whose memory has been freed since the view was made.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/impl/driver/memory.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Virtual memory is left out of the comparison: its owner may map other pages under a view.
GANTRY_DETAIL_COLD inline bool is_replaced(std::uintptr_t address, const allocation& then,
                                           const allocation& now) {
  const bool is_same = now.begin == then.begin && now.end == then.end &&
                       (then.identity == 0 || then.identity == identity_of(driver(), address));
  return !is_same && (now.kind != memory_kind::device || !is_joinable(driver(), address, now));
}

/// The end of one allocation can be the start of the next, which the view then took for its own.
GANTRY_DETAIL_COLD inline bool is_end_pointer(const call& made, int index) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  allocation before;
  return buffer.span.ahead == unstated && parameter.rank < 0 && parameter.bytes == nullptr &&
         !find_range(driver(), buffer.address - 1, before).failed() && before.end == buffer.address;
}

GANTRY_DETAIL_COLD inline status check_not_stale(const call& made) {
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    if (!is_buffer(made.signature.parameters[i].what)) continue;
    const buffer_argument& buffer = made.buffer(i);
    if (buffer.memory.kind < memory_kind::known || buffer.span.ahead == 0) continue;
    allocation now;
    const cuda_result outcome = find_allocation(driver(), buffer.address, now);
    if (outcome.failed()) return cuda_failure(made, outcome);
    const bool is_gone = now.kind == memory_kind::unknown;
    if (!is_gone && !is_replaced(buffer.address, buffer.memory, now)) continue;
    if (is_end_pointer(made, i)) continue;
    return refuse_argument(
        made, i, errc::invalid_pointer,
        {"is a view of ", address_text(buffer.address), ", which was freed after the view was made",
         is_gone ? "" : "; the address now belongs to another allocation"});
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
