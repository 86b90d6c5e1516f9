// Spares the driver's query for a pointer into an allocation that this thread has just asked about.
// That is sound only while launches are held back, when CUDA refuses to let the thread free it.
#pragma once

#include <gantry/argument/buffer.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct known_ranges {
  static constexpr std::size_t capacity = 32;

  allocation latest[capacity];
  std::size_t found = 0;
};

GANTRY_DETAIL_LOCAL inline constinit thread_local known_ranges ranges_of_thread;

GANTRY_DETAIL_LOCAL inline void find_known_range(std::uintptr_t address, allocation& range) {
  known_ranges& known = ranges_of_thread;
  for (std::size_t i = 0; i < known.found && i < known_ranges::capacity; ++i) {
    if (address < known.latest[i].begin || address >= known.latest[i].end) continue;
    range = known.latest[i];
    return;
  }
  static_cast<void>(find_range(driver(), address, range));
  if (range.kind == memory_kind::unknown) return;
  known.latest[known.found++ % known_ranges::capacity] = range;
}

GANTRY_DETAIL_LOCAL inline void remember_ranges(bool from_now_on) {
  ranges_of_thread.found = 0;
  known_range_hook = from_now_on ? find_known_range : nullptr;
}

}  // namespace detail
GANTRY_DETAIL_END
