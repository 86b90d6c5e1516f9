// The one path that every launcher's arguments take.
#pragma once

#include <gantry/launcher/shortcut.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Numbers and host pointers come first, because extents read them, and a wrong one would otherwise
/// be reported as a wrong buffer.
__attribute__((noinline)) inline status check_each_argument(const call& made, const site* place) {
  const parameter_description* parameters = made.signature.parameters;
  const int count = made.signature.parameter_count;
  for (int i = made.signature.first_value; i < count; ++i) {
    if (is_number(parameters[i].type->kind)) {
      if (status outcome = check_number(made, i); !outcome.ok()) return outcome;
    } else if (parameters[i].what == role::host && !is_good_host_pointer(made, i)) {
      return refuse_host_pointer(made, i);
    }
  }
  const dimension_values values(made);
  const int device = place != nullptr ? place->device.ordinal : 0;
  for (int i = 0; i < count; ++i) {
    if (!is_buffer(parameters[i].what)) continue;
    if (is_plainly_right(parameters[i], made.buffer(i), device, values)) [[likely]]
      continue;
    if (status outcome = check_buffer(made, i, place, values); !outcome.ok()) return outcome;
  }
  return {};
}

/// Without a `place`, runs every check that needs no driver.
GANTRY_DETAIL_INLINE status check_arguments(const call& made, const site* place) {
  const bool is_plain =
      made.plain_on == any_device || (place != nullptr && made.plain_on == place->device.ordinal);
  return is_plain ? status() : check_each_argument(made, place);
}

}  // namespace detail
GANTRY_DETAIL_END
