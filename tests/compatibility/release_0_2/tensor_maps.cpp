// The names of <gantry/tensor_map.hpp>. This is only compiled.
#include <gantry/tensor_map.hpp>

void copy_kernel(CUtensorMap from, CUtensorMap to);

gantry::status copy(gantry::stream on, const gantry::tensor_view<float, 2>& from,
                    const gantry::tensor_view<float, 2>& to) {
  const gantry::tensor_map_options options = {.swizzle = CU_TENSOR_MAP_SWIZZLE_128B,
                                              .l2_promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                              .fills_nan = true,
                                              .rounds_to_tf32 = true,
                                              .steps = {2, 1}};
  const auto source = gantry::tensor_map<const float>::try_encode(from, {64, 32}, options);
  const gantry::tensor_map target(to, {32, 32});
  return gantry::launch<copy_kernel>.try_call(on, {1, 32}, source.value(), target.native());
}
