// The fused attention of CUTLASS's example 88.
#include "gemms_3x.cuh"
// The example's headers need those above.
#if __has_include(<88_hopper_fmha/kernel/fmha_kernel_builder.hpp>)
#include <88_hopper_fmha/collective/fmha_fusion.hpp>
#include <88_hopper_fmha/device/device_universal.hpp>
#include <88_hopper_fmha/kernel/fmha_kernel_builder.hpp>

namespace gantry_test {
namespace {

using stride = cute::tuple<int, _1, cute::tuple<int, int>>;
using attention = cutlass::device::Universal<
    cutlass::fmha::kernel::FmhaBuilder<half_t, float, float, Shape<_128, _64, _64>, stride, stride,
                                       stride, cutlass::fmha::collective::DefaultFusion,
                                       cutlass::gemm::KernelTmaWarpSpecializedCooperative>::Kernel>;
constexpr int heads = 2, queries = 256, keys = 128, depth = 64;

/// The output, and the logarithm of each row's sum of weights.
std::pair<numbers, numbers> attend(const numbers& q, const numbers& k, const numbers& v) {
  numbers result(q.size()), sums;
  for (std::size_t row = 0; row < count(heads * queries); ++row) {
    const std::size_t first = row / queries * keys * depth;
    const numbers weights = product(&q[row * depth], &k[first], 1, keys, depth,
                                    [](double sum, auto, auto) { return std::exp(sum / 8); });
    double total = 0;
    for (const double weight : weights) total += weight;
    for (std::size_t i = 0; i < count(keys * depth); ++i) {
      result[row * depth + i % depth] += weights[i / depth] / total * v[first + i];
    }
    sums.push_back(std::log(total));
  }
  return {result, sums};
}

attention::Arguments arguments_at(const placement& at) {
  const auto dense = [](int length) {
    return stride{depth, _1{}, {heads * length * depth, length * depth}};
  };
  return {{1, heads, queries, keys, depth},
          {at.as<half_t>(0), dense(queries), at.as<half_t>(1), dense(keys), at.as<half_t>(2),
           dense(keys)},
          {at.as<half_t>(3), dense(queries), at.as<float>(4), {_1{}, {heads * queries, queries}}},
          {}};
}

const bool added = add_cases([] {
  const numbers q = signs(heads * queries * depth);
  const numbers k = signs(heads * keys * depth), v = signs(heads * keys * depth);
  const auto [result, sums] = attend(q, k, v);
  operator_case made = adapt<attention>("attention",
                                        {{"mainloop.ptr_Q", element::f16, q},
                                         {"mainloop.ptr_K", element::f16, k},
                                         {"mainloop.ptr_V", element::f16, v},
                                         output("epilogue.ptr_O", element::f16, result),
                                         output("epilogue.ptr_LSE", element::f32, sums)},
                                        &arguments_at);
  made.tolerance = 0.002;
  return std::vector{made};
});

}  // namespace
}  // namespace gantry_test
#endif
