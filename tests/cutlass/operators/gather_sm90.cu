// The GEMM of CUTLASS's example 52, which gathers the rows of A and scatters those of D.
#include "gemms_3x.cuh"
// The example's headers need those above.
#if __has_include(<52_hopper_gather_scatter_fusion/gather_gemm.hpp>)
#include <52_hopper_gather_scatter_fusion/gather_gemm.hpp>
#include <52_hopper_gather_scatter_fusion/scatter_epilogue.hpp>

namespace gantry_test {
namespace {

using by_index = example::IndexedGather<int>;
using stride = cutlass::gemm::TagToStrideC_t<rows>;
using epilogue = cutlass::epilogue::collective::detail::Sm90TmaWarpSpecializedAdapter<
    cutlass::epilogue::collective::EpilogueGatherScatter<
        stride, stride, cutlass::epilogue::thread::LinearCombination<half_t, 1, float, float>,
        cutlass::gemm::EpilogueDefault, example::NoGather, by_index>>;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, rows, 8, half_t, columns, 8, float,
    Shape<_64, _64, _64>, Shape<_1, _1, _1>, cutlass::gemm::collective::StageCountAuto,
    cutlass::gemm::KernelCpAsyncWarpSpecialized>::CollectiveOp;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<cutlass::gemm::kernel::GemmGather<
    Shape<int, int, int, int>, mainloop, epilogue, void, by_index, example::NoGather>>;
constexpr int m = 64, n = 64, k = 64;

gemm::Arguments arguments_at(const placement& at) {
  gemm::Arguments made = dense_arguments<gemm>(at, m, n, k);
  made.gather_A = by_index(at.as<int>(3));
  made.epilogue.scatter_D = by_index(at.as<int>(4));
  return made;
}

/// A has only three rows, and D gets the result's rows in reverse.
const bool added = add_cases([] {
  const numbers a = signs(3 * k), b = signs(n * k);
  numbers sources, targets, expected;
  for (int row = 0; row < m; ++row) {
    sources.push_back(row % 3);
    targets.push_back(m - 1 - row);
    const numbers line = product(&a[count(row % 3 * k)], b.data(), 1, n, k);
    expected.insert(expected.begin(), line.begin(), line.end());
  }
  std::vector<buffer_case> buffers = {{"mainloop.ptr_A", element::f16, a},
                                      {"mainloop.ptr_B", element::f16, b},
                                      output("epilogue.ptr_D", element::f16, expected),
                                      {"gather_A.indices_", element::i32, sources},
                                      {"epilogue.scatter_D.indices_", element::i32, targets}};
  for (buffer_case& each : buffers) each.checked = gantry::pointer_check::address;
  return std::vector{adapt<gemm>("SM90 gathering", buffers, &arguments_at)};
});

}  // namespace
}  // namespace gantry_test
#endif
