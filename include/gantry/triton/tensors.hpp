// Turns a tensor view into one of Triton's host tensor descriptors.
#pragma once

#include <gantry/impl/check/buffer.hpp>
#include <gantry/tensor_map/encode.hpp>
#include <gantry/tensor_map/rules.hpp>
#include <gantry/triton/abi.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a descriptor needs beyond the contracts of its buffer. Needs no driver.
inline status check_descriptor(const call& made, int index, const triton::tensor_format& format) {
  const auto rank = static_cast<int>(format.rank);
  const buffer_argument& buffer = made.buffer(index);
  if (is_refused(buffer)) return refuse_unconverted(made, index);
  if (buffer.rank != rank) {
    return refuse_argument(made, index, errc::shape_mismatch,
                           {"is a tensor descriptor; pass a gantry::tensor_view of rank ", rank});
  }
  // The kernel also takes each extent as a 32-bit integer.
  const status outcome =
      check_map_layout(static_cast<const tensor_argument&>(buffer), format.fp4_padded, INT32_MAX);
  if (outcome.ok()) return {};
  return refuse_argument(made, index, outcome.code(), {status_access::of(outcome).reason});
}

/// Requires a format that has a box.
inline tensor_map_format map_format_of(const triton::tensor_format& format) {
  tensor_map_format made = {.data_type = format.data_type,
                            .swizzle = format.swizzle,
                            .l2_promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                            .fp4_padded = format.fp4_padded};
  for (std::uint32_t axis = 0; axis < format.rank; ++axis) made.box[axis] = format.box[axis];
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END
