// Tensor maps that must not compile.
#include <gantry/tensor_map.hpp>

void make(const gantry::tensor_view<const float, 2>& tensor) {
#if defined(FAIL_other_element)  // expect: another element type
  const gantry::tensor_map<const int> map(tensor, {8, 8});
#elif defined(FAIL_loses_const)   // expect: is const or volatile, but the parameter is not
  const gantry::tensor_map<float> map(tensor, {8, 8});
#elif defined(FAIL_six_axes)      // expect: a tensor map has 1 to 5 axes
  const gantry::tensor_map map(tensor, {1, 1, 1, 1, 8, 8});
#elif defined(FAIL_wide_element)  // expect: have 1, 2, 4 or 8 bytes
  const gantry::tensor_map map(gantry::device_span<float4>(), {8});
#else
  const gantry::tensor_map map(tensor, {8, 8});
#endif
}
