// Turns a tensor view into one of Triton's host tensor descriptors.
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/triton/abi.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a descriptor needs beyond the contracts of its buffer. Needs no driver.
inline status check_descriptor(const call& made, int index, const triton::tensor_format& format) {
  const auto rank = static_cast<int>(format.rank);
  if (made.buffer(index).rank != rank) {
    return refuse_argument(made, index, errc::shape_mismatch,
                           {"is a tensor descriptor; pass a gantry::tensor_view of rank ", rank});
  }
  const auto& tensor = static_cast<const tensor_argument&>(made.buffer(index));
  const std::int64_t alignment = tensor_alignment(format);
  if (format.fp4_padded && tensor.extents[rank - 1] % 64 != 0) {
    return refuse_argument(made, index, errc::shape_mismatch,
                           {"has shape ", tuple_text(tensor.extents, rank),
                            ", but the last extent of packed fp4 must be a multiple of 64 bytes"});
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (tensor.extents[axis] < 1 || tensor.extents[axis] > INT32_MAX) {
      return refuse_argument(made, index, errc::shape_mismatch,
                             {"has shape ", tuple_text(tensor.extents, rank),
                              ", but a tensor descriptor's extents are from 1 to ", INT32_MAX});
    }
    if (!stride_matters(tensor, axis)) continue;
    const std::int64_t bytes = saturated_product(tensor.strides[axis], tensor.element_size);
    if (axis == rank - 1 && tensor.strides[axis] != 1) {
      return refuse_argument(made, index, errc::shape_mismatch,
                             {"has strides ", tuple_text(tensor.strides, rank),
                              ", but a tensor descriptor's last stride must be 1"});
    }
    if (axis != rank - 1 && (bytes % alignment != 0 || bytes >> 40 != 0)) {
      return refuse_argument(
          made, index, errc::misaligned,
          {"has a stride of ", bytes, " bytes on axis ", axis, ", but a tensor ",
           "descriptor needs a multiple of ", alignment, ", from 0 to below 2^40"});
    }
  }
  return {};
}

/// Drivers up to CUDA 13.1 set a bit that is wrong for tensors of under 128 KiB. CUTLASS and
/// Triton clear it too.
inline cuda_result mend_small_map(const driver_table& cuda, std::int64_t bytes, CUtensorMap& map) {
  if (bytes >= 128 << 10) return {};
  int version = 0;
  const cuda_result outcome = cuda.driver_version(&version);
  if (version <= 13010) map.opaque[1] &= ~(cuuint64_t{1} << 21);
  return outcome;
}

/// Requires a view that passed `check_descriptor`, and a current context.
inline cuda_result encode_tensor_map(const driver_table& cuda, const tensor_argument& tensor,
                                     const triton::tensor_format& format, CUtensorMap& map) {
  // The driver lists the innermost axis first, and takes no stride for it.
  cuuint64_t extents[max_tensor_map_rank] = {};
  cuuint64_t strides[max_tensor_map_rank] = {};
  cuuint32_t box[max_tensor_map_rank] = {};
  const cuuint32_t steps[max_tensor_map_rank] = {1, 1, 1, 1, 1};
  for (std::uint32_t to = 0; to < format.rank; ++to) {
    const std::uint32_t axis = format.rank - 1 - to;
    const bool is_stepped = stride_matters(tensor, static_cast<int>(axis));
    extents[to] = static_cast<cuuint64_t>(tensor.extents[axis]);
    strides[to] = is_stepped ? static_cast<cuuint64_t>(tensor.strides[axis] * tensor.element_size)
                             : tensor_alignment(format);
    box[to] = format.box[axis];
  }
  if (format.fp4_padded) extents[0] *= 2;
  const cuda_result outcome = cuda.encode_tensor_map(
      &map, static_cast<CUtensorMapDataType>(format.data_type), format.rank,
      reinterpret_cast<void*>(tensor.address), extents, strides + 1, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, static_cast<CUtensorMapSwizzle>(format.swizzle),
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (outcome.failed()) return outcome;
  return mend_small_map(cuda, saturated_product(tensor.span.ahead, tensor.element_size), map);
}

}  // namespace detail
GANTRY_DETAIL_END
