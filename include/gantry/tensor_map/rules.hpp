// The rules of a tensor map, for all of which the driver says only "invalid argument".
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/tensor_map/format.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

// A refusal from here has no subject: the caller knows what the tensor is to its own caller.

/// The rules of the extents and strides. `longest` is the largest extent that the kernel can take.
inline status check_map_layout(const tensor_argument& tensor, bool fp4_padded,
                               std::int64_t longest) {
  const int rank = tensor.rank;
  const std::int64_t alignment = tensor_map_alignment(fp4_padded);
  if (fp4_padded && tensor.extents[rank - 1] % 64 != 0) {
    return fail(errc::shape_mismatch, {},
                {"has shape ", tuple_text(tensor.extents, rank),
                 ", but the last extent of packed fp4 must be a multiple of 64 bytes"});
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (tensor.extents[axis] < 1 || tensor.extents[axis] > longest) {
      return fail(errc::shape_mismatch, {},
                  {"has shape ", tuple_text(tensor.extents, rank),
                   ", but a tensor descriptor's extents are from 1 to ", longest});
    }
    if (!stride_matters(tensor, axis)) continue;
    const std::int64_t bytes = saturated_product(tensor.strides[axis], tensor.element_size);
    if (axis == rank - 1 && tensor.strides[axis] != 1) {
      return fail(errc::shape_mismatch, {},
                  {"has strides ", tuple_text(tensor.strides, rank),
                   ", but a tensor descriptor's last stride must be 1"});
    }
    if (axis != rank - 1 && (bytes % alignment != 0 || bytes >> 40 != 0)) {
      return fail(errc::misaligned, {},
                  {"has a stride of ", bytes, " bytes on axis ", axis, ", but a tensor ",
                   "descriptor needs a multiple of ", alignment, ", from 0 to below 2^40"});
    }
  }
  return {};
}

inline status check_map_address(std::uintptr_t address) {
  const std::uint32_t alignment = tensor_map_alignment(false);
  if (address == 0) return fail(errc::null_pointer, {}, {"is null"});
  if (address % alignment == 0) return {};
  return fail(errc::misaligned, {},
              {"is at ", address_text(address), ", but a tensor descriptor needs an address that ",
               "is aligned to ", alignment, " bytes; the remainder is ", address % alignment});
}

/// The bytes within which a swizzle moves data; 0 for none. All later kinds are of 128 bytes.
constexpr std::int64_t swizzle_span(std::uint32_t swizzle) {
  return swizzle == 0 ? 0 : swizzle < CU_TENSOR_MAP_SWIZZLE_128B ? 16 << swizzle : 128;
}

inline status check_map_box(const tensor_map_format& format, int rank, std::int64_t element_size) {
  const auto refuse_box = [&](errc code, pieces rule) {
    return fail(code, {}, {"the box is ", tuple_text(format.box, rank), ", but ", text(rule)});
  };
  for (int axis = 0; axis < rank; ++axis) {
    if (format.box[axis] < 1 || format.box[axis] > 256) {
      return refuse_box(errc::invalid_value, {"its extents must be from 1 to 256"});
    }
    if (format.steps[axis] < 1 || format.steps[axis] > 8) {
      return fail(errc::invalid_value, {},
                  {"the steps are ", tuple_text(format.steps, rank), ", but must be from 1 to 8"});
    }
  }
  if (format.steps[rank - 1] != 1) {
    return fail(errc::invalid_value, {},
                {"the steps are ", tuple_text(format.steps, rank),
                 ", but the GPU cannot skip elements along the last axis"});
  }
  const std::int64_t row = format.box[rank - 1] * element_size;
  if (row % 16 != 0) {
    return refuse_box(errc::misaligned,
                      {"its last extent is ", row, " bytes, and must be a multiple of 16"});
  }
  if (const std::int64_t span = swizzle_span(format.swizzle); span != 0 && row > span) {
    return refuse_box(errc::invalid_value, {"its last extent is ", row,
                                            " bytes, and this swizzle allows at most ", span});
  }
  return {};
}

/// What one copy puts in shared memory. Requires a format that passed `check_map_box`.
constexpr std::int64_t box_bytes(const tensor_map_format& format, int rank,
                                 std::int64_t element_size) {
  std::int64_t bytes = element_size;
  for (int axis = 0; axis < rank; ++axis) {
    bytes *= (format.box[axis] + format.steps[axis] - 1) / format.steps[axis];
  }
  return bytes;
}

}  // namespace detail
GANTRY_DETAIL_END
