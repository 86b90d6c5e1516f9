// An SM90 GEMM of FP8 weights and half activations, with a scale and a zero for each group of
// weights along k. As in CUTLASS's example 55, the weights are A, which a TMA epilogue needs.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

using tile = Shape<_128, _128, _64>;
using cluster = Shape<_1, _1, _1>;
using epilogue = epilogue_of<cutlass::arch::Sm90, tile, cluster,
                             cutlass::epilogue::TmaWarpSpecializedCooperative>;
using stages =
    cutlass::gemm::collective::StageCountAutoCarveout<int{sizeof(epilogue::SharedStorage)}>;
using gemm =
    gemm_of<cutlass::gemm::collective::CollectiveBuilder<
                cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp,
                cute::tuple<e4m3, half_t, half_t>, rows, 16, half_t, columns, 8, float, tile,
                cluster, stages, cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp,
            epilogue>;

/// The second group is only half full.
constexpr int m = 136, n = 72, k = 192, group_size = 128, groups = 2;

gemm::Arguments arguments(const placement& at) {
  gemm::Arguments made = dense_arguments<gemm>(at, m, n, k);
  made.mainloop.ptr_S = at.as<half_t>(3);
  made.mainloop.ptr_Z = at.as<half_t>(4);
  made.mainloop.dS = {_1{}, m, 0};
  made.mainloop.group_size = group_size;
  return made;
}

const bool added = add_cases([] {
  const numbers a = signs(m * k), b = signs(n * k);
  const numbers scales = signs(groups * m), zeros = signs(groups * m);
  numbers weights;
  for (int row = 0; row < m; ++row) {
    for (int i = 0; i < k; ++i) {
      const std::size_t at = count(i / group_size * m + row);
      weights.push_back(a[count(row * k + i)] * scales[at] + zeros[at]);
    }
  }
  operator_case made =
      adapt<gemm>("SM90 with mixed inputs",
                  {{"A", element::e4m3, a},
                   {"B", element::f16, b},
                   output("D", element::f16, product(weights.data(), b.data(), m, n, k)),
                   {"mainloop.ptr_S", element::f16, scales},
                   {"mainloop.ptr_Z", element::f16, zeros}},
                  arguments);
  using gantry::errc;
  made.mistakes = {mistake<gemm>(
                       arguments, [](auto& given) { given.mainloop.ptr_Z += 4; }, errc::misaligned,
                       "ptr_Z' is at 0x"),
                   mistake<gemm>(
                       arguments, [](auto& given) { given.mainloop.dS = {_1{}, m, -8}; },
                       errc::invalid_value, "ptr_S' has a batch stride of -8"),
                   mistake<gemm>(
                       arguments, [](auto& given) { given.mainloop.group_size = 0; },
                       errc::invalid_value, "group_size is 0")};
  return std::vector{made};
});

}  // namespace
}  // namespace gantry_test
