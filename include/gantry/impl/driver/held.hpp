// What code that allocates, frees or judges a pointer must know of a replay on its own thread.
#pragma once

#include <gantry/impl/driver/range_cache.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What is set while a thread is in a replay's body.
struct replaying_thread {
  void (*release_all)() = nullptr;
  bool (*rules_out)(CUstream, std::uintptr_t) = nullptr;
  range_cache* ranges = nullptr;  ///< only while launches are held back
};

inline constinit thread_local replaying_thread replaying;

/// Precedes whatever allocates, frees or unloads, which must not overtake earlier launches.
inline void release_held_launches() {
  if (replaying.release_all != nullptr) replaying.release_all();
}

/// The driver does not know memory that a capture has allocated, so an unknown address may be
/// valid on a captured stream. Only a replay's hidden capture can tell that it is not.
inline bool capture_may_own(CUstream captured, std::uintptr_t address) {
  return replaying.rules_out == nullptr || !replaying.rules_out(captured, address);
}

}  // namespace detail
GANTRY_DETAIL_END
