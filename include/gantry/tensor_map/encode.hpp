// Has the driver encode a tensor map.
#pragma once

#include <gantry/argument/buffer.hpp>
#include <gantry/impl/driver/table.hpp>
#include <gantry/tensor_map/format.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Drivers up to CUDA 13.1 set a bit that is wrong for tensors of under 128 KiB. CUTLASS and
/// Triton clear it too.
inline cuda_result mend_small_map(const driver_table& cuda, std::int64_t bytes, CUtensorMap& map) {
  if (bytes >= 128 << 10) return {};
  int version = 0;
  const cuda_result outcome = cuda.driver_version(&version);
  if (version <= 13010) map.opaque[1] &= ~(cuuint64_t{1} << 21);
  return outcome;
}

/// Requires a tensor that passed `check_map_layout`, and a current context.
inline cuda_result encode_tensor_map(const driver_table& cuda, const tensor_argument& tensor,
                                     const tensor_map_format& format, CUtensorMap& map) {
  // The driver lists the innermost axis first, and takes no stride for it.
  cuuint64_t extents[max_tensor_map_rank] = {};
  cuuint64_t strides[max_tensor_map_rank] = {};
  cuuint32_t box[max_tensor_map_rank] = {};
  cuuint32_t steps[max_tensor_map_rank] = {};
  for (int to = 0; to < tensor.rank; ++to) {
    const int axis = tensor.rank - 1 - to;
    extents[to] = static_cast<cuuint64_t>(tensor.extents[axis]);
    strides[to] = stride_matters(tensor, axis)
                      ? static_cast<cuuint64_t>(tensor.strides[axis] * tensor.element_size)
                      : tensor_map_alignment(format.fp4_padded);
    box[to] = static_cast<cuuint32_t>(format.box[axis]);
    steps[to] = static_cast<cuuint32_t>(format.steps[axis]);
  }
  if (format.fp4_padded) extents[0] *= 2;
  const cuda_result outcome = cuda.encode_tensor_map(
      &map, static_cast<CUtensorMapDataType>(format.data_type),
      static_cast<cuuint32_t>(tensor.rank), reinterpret_cast<void*>(tensor.address), extents,
      strides + 1, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
      static_cast<CUtensorMapSwizzle>(format.swizzle),
      static_cast<CUtensorMapL2promotion>(format.l2_promotion),
      format.fills_nan ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                       : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (outcome.failed()) return outcome;
  return mend_small_map(cuda, saturated_product(tensor.span.ahead, tensor.element_size), map);
}

}  // namespace detail
GANTRY_DETAIL_END
