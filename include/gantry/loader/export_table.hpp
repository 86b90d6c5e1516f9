// What an export and a caller built with another compiler or release of gantry say to each other.
// docs/internals/abi.md gives the layouts. A later release may append fields, and sizes say so.
#pragma once

#include <gantry/launcher/host_callee.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// How a thread's last call of one export ended. It needs no destructor, which would keep the
/// library loaded until the thread exits, so long texts are cut.
struct export_outcome {
  static constexpr std::size_t room = 1024;

  std::int32_t code = 0;  ///< an `errc`; if 0, the other fields are stale
  std::int32_t cuda_code = 0;
  std::int32_t argument = 0;
  char reason[room] = {};
  char message[room] = {};
};

/// The object `gantry_export_f` of the export `f`.
template <class Entry = any_function>
struct export_table {
  std::uint64_t size;
  const export_outcome* (*outcome)();
  /// The entry without its checks, for a caller that has just made the same ones.
  Entry unchecked;
};

}  // namespace detail
GANTRY_DETAIL_END
