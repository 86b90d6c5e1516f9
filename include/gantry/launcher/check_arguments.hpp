// The one path that every launcher's arguments take.
#pragma once

#include <gantry/launcher/check_buffer.hpp>
#include <gantry/launcher/check_host_pointer.hpp>
#include <gantry/launcher/check_number.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_INLINE bool has_plain_shape(const parameter_description& parameter,
                                          const tensor_argument& tensor,
                                          const dimension_values& values) {
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const extent& declared = parameter.shape[axis];
    if (values.plain_size(declared, 1) != tensor.extents[axis] && !declared.any) return false;
  }
  return true;
}

/// A shortcut for the usual buffer: dense, long enough and on the stream's device. It refuses
/// nothing, and accepts only what `check_buffer` would.
GANTRY_DETAIL_INLINE bool is_plainly_right(const parameter_description& parameter,
                                           const buffer_argument& buffer, int device,
                                           const dimension_values& values) {
  if (!parameter.has_volume || (buffer.address & (parameter.alignment - 1)) != 0) return false;
  if (buffer.memory.device != device && buffer.memory.kind != memory_kind::unchecked) return false;
  if (parameter.index32 && buffer.proven > index32_reach) return false;
  if (parameter.bytes != nullptr && values.plain_size(*parameter.bytes, 1) > buffer.proven) {
    return false;
  }
  if (buffer.rank < 0 || parameter.rank < 0) {
    return values.plain_size(parameter.volume, buffer.element_size) <= buffer.proven;
  }
  return buffer.rank == parameter.rank && buffer.proven > 0 &&
         has_plain_shape(parameter, static_cast<const tensor_argument&>(buffer), values);
}

/// Without a `place`, runs every check that needs no driver. Numbers and host pointers come first,
/// because extents read them, and a wrong one would otherwise be reported as a wrong buffer.
GANTRY_DETAIL_HOT inline status check_arguments(const call& made, const site* place) {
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

}  // namespace detail
GANTRY_DETAIL_END
