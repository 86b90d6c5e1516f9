// Remembers each device's primary context. Its handle outlives a reset and never passes to another
// device, so unlike any other context's it tells the device with no further query.
#pragma once

#include <gantry/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr int max_primary_contexts = 64;

GANTRY_DETAIL_LOCAL inline constinit atomic<CUcontext> primary_contexts[max_primary_contexts];

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_INLINE bool is_known_primary(CUcontext context, int device) {
  return device >= 0 && device < max_primary_contexts && primary_contexts[device].load() == context;
}

/// It does not start a primary context that the program has no use for.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline void learn_primary(const driver_table& cuda,
                                                                 int device) {
  unsigned flags = 0;
  int is_active = 0;
  CUcontext primary = nullptr;
  if (device >= max_primary_contexts || cuda.primary_state(device, &flags, &is_active).failed() ||
      is_active == 0 || cuda.retain_primary(&primary, device).failed()) {
    return;
  }
  static_cast<void>(cuda.release_primary(device));
  primary_contexts[device].store(primary);
}

}  // namespace detail
GANTRY_DETAIL_END
