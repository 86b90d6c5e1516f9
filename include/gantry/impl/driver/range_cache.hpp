// Spares the driver's query for a pointer into an allocation that was just asked about. A cache is
// sound only while nothing can be freed: during one call from Python, or while a replay holds
// launches back, when CUDA refuses this thread's `cudaFree`.
#pragma once

#include <gantry/impl/driver/memory.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

class range_cache {
 public:
  range_cache() {}  // NOLINT(modernize-use-equals-default): the ranges are left unwritten

  void clear() { count_ = 0; }

  /// As `find_range`. A failure leaves the range unknown.
  GANTRY_DETAIL_INLINE void find(std::uintptr_t address, allocation& range) {
    for (std::size_t i = 0; i < count_ && i < capacity; ++i) {
      if (address < ranges_[i].begin || address >= ranges_[i].end) continue;
      range = ranges_[i];
      return;
    }
    static_cast<void>(find_range(driver(), address, range));
    if (range.kind != memory_kind::unknown) new (&ranges_[count_++ % capacity]) allocation(range);
  }

 private:
  static constexpr std::size_t capacity = 32;

  std::size_t count_ = 0;
  union {
    allocation ranges_[capacity];
  };
};

}  // namespace detail
GANTRY_DETAIL_END
