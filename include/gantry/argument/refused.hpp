// An argument that turned out at run time to be no buffer for its parameter, such as a tensor of
// another dtype. Converting an argument cannot fail, so the call's checks report it.
#pragma once

#include <gantry/argument/buffer.hpp>
#include <gantry/core/status.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Words the refusal, with no subject, from a number that its maker kept. So the argument owns and
/// borrows nothing.
using refusal_wording = status (*)(std::uint64_t kept);

/// It has no proven bytes, so it is never taken for a usual buffer. Its address is neither null,
/// which an optional parameter would accept, nor misaligned, which would be reported instead.
inline buffer_argument refused_buffer(refusal_wording wording, std::uint64_t kept) {
  return {.address = std::uintptr_t{1} << 62,
          .memory = {reinterpret_cast<std::uintptr_t>(wording), kept, -1, memory_kind::refused}};
}

inline bool is_refused(const buffer_argument& buffer) {
  return buffer.memory.kind == memory_kind::refused;
}

/// Requires `is_refused`.
inline status refusal_of(const buffer_argument& buffer) {
  return reinterpret_cast<refusal_wording>(buffer.memory.begin)(buffer.memory.end);
}

}  // namespace detail
GANTRY_DETAIL_END
