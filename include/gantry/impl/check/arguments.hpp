// The one path that every launcher's arguments take.
#pragma once

#include <gantry/impl/check/buffer.hpp>
#include <gantry/impl/check/host_pointer.hpp>
#include <gantry/impl/check/number.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Numbers and host pointers come first, because extents read them, and a wrong one would otherwise
/// be reported as a wrong buffer.
__attribute__((noinline)) inline status check_each_argument(const call& made,
                                                            const destination& at) {
  const parameter_description* parameters = made.signature.parameters;
  const int count = made.signature.parameter_count;
  for (int i = made.signature.first_value; i < count; ++i) {
    if (is_number(parameters[i].type->kind)) {
      if (status outcome = check_number(made, i); !outcome.ok()) return outcome;
    } else if (parameters[i].what == role::host &&
               !is_good_host_pointer(parameters[i], made.host(i))) {
      return refuse_host_pointer(made, i);
    }
  }
  const dimension_values values(made);
  const int device = at.device != nullptr ? at.device->ordinal : 0;
  for (int i = 0; i < count; ++i) {
    if (!is_buffer(parameters[i].what)) continue;
    if (is_usual_buffer(parameters[i], made.buffer(i), device, values) &&
        has_declared_shape(parameters[i], made.buffer(i), values)) [[likely]]
      continue;
    if (status outcome = check_buffer(made, i, at, values); !outcome.ok()) return outcome;
  }
  return {};
}

GANTRY_DETAIL_INLINE status check_arguments(const call& made, const destination& at) {
  const bool is_usual =
      (at.device != nullptr && made.usual_on == at.device->ordinal) || made.usual_on == any_device;
  return is_usual ? status() : check_each_argument(made, at);
}

}  // namespace detail
GANTRY_DETAIL_END
