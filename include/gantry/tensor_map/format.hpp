// How a tensor map reads its tensor, in the driver's numbers but with no need of its header.
#pragma once

#include <cstdint>
#include <gantry/core/platform.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::uint32_t max_tensor_map_rank = 5;

/// What the driver asks of a tensor's address and strides, in bytes.
constexpr std::uint32_t tensor_map_alignment(bool fp4_padded) { return fp4_padded ? 32 : 16; }

/// The arrays are row-major, with an entry for each of the tensor's axes.
struct tensor_map_format {
  std::int64_t box[max_tensor_map_rank] = {};
  std::int64_t steps[max_tensor_map_rank] = {1, 1, 1, 1, 1};
  std::uint32_t data_type = 0;     ///< a `CUtensorMapDataType`
  std::uint32_t swizzle = 0;       ///< a `CUtensorMapSwizzle`
  std::uint32_t l2_promotion = 0;  ///< a `CUtensorMapL2promotion`
  bool fills_nan = false;
  bool fp4_padded = false;  ///< the map counts two values for each element
};

}  // namespace detail
GANTRY_DETAIL_END
