// CUTLASS 2.x operators: a convolution, and batched, grouped, gathering, two-kernel and residual
// GEMMs. The kernels are the smallest that show their kind.
#include <cutlass/conv/kernel/default_conv2d_fprop.h>
#include <cutlass/epilogue/thread/linear_combination_residual_block.h>
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_batched.h>
#include <cutlass/gemm/device/gemm_grouped.h>
#include <cutlass/gemm/device/gemm_splitk_parallel.h>
#include <cutlass/gemm/device/gemm_universal_with_broadcast.h>
#include <cutlass/gemm/kernel/default_gemm_grouped.h>

#include "convolution_2x.cuh"
#include "unknown.cu"  // NOLINT(bugprone-suspicious-include): so that the headers compile once

namespace gantry_test {
namespace {

using cutlass::half_t;
using cutlass::arch::OpClassSimt;
using cutlass::arch::Sm50;
using cutlass::gemm::GemmShape;
using rows = cutlass::layout::RowMajor;
using columns = cutlass::layout::ColumnMajor;
using tile = GemmShape<32, 32, 8>;
using one = GemmShape<1, 1, 1>;
using scaling = cutlass::epilogue::thread::LinearCombination<float, 1>;
using identity = cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>;
using by_batch = cutlass::gemm::threadblock::GemmBatchedIdentityThreadblockSwizzle;
constexpr int m = 72, n = 40, k = 64;
constexpr auto address_only = gantry::pointer_check::address;

// It adds C although beta is 0, and says so only in its template arguments.
using with_bias = cutlass::epilogue::thread::LinearCombinationClamp<
    float, 1, float, float, cutlass::epilogue::thread::ScaleType::NoBetaScaling>;
static_assert(gantry::detail::scale_of<with_bias> == gantry::detail::scale_kind::NoBetaScaling);

operator_case batched_case() {
  using gemm = cutlass::gemm::device::GemmBatched<float, rows, float, columns, float, rows, float,
                                                  OpClassSimt, Sm50, tile, tile>;
  // Both batches share B, so the result is that of one A of twice the rows.
  const numbers a = signs(2 * m * k), b = signs(n * k);
  return adapt<gemm>("batched",
                     {{"A", element::f32, a},
                      {"B", element::f32, b},
                      output("D", element::f32, product(a.data(), b.data(), 2 * m, n, k))},
                     [](const placement& at) {
                       return gemm::Arguments({m, n, k}, {at.as<float>(0), k}, std::int64_t{m} * k,
                                              {at.as<float>(1), k}, 0, {nullptr, n}, 0,
                                              {at.as<float>(2), n}, std::int64_t{m} * n, {1, 0}, 2);
                     });
}

/// Its schedule is worked out on the host, and copied to the workspace.
operator_case grouped_case() {
  constexpr auto plain = cutlass::ComplexTransform::kNone;
  using gemm = cutlass::gemm::device::GemmGrouped<cutlass::gemm::kernel::DefaultGemmGrouped<
      float, rows, plain, 1, float, columns, plain, 1, float, rows, float, OpClassSimt, Sm50, tile,
      tile, one, scaling, by_batch, 2,
      cutlass::gemm::kernel::GroupScheduleMode::kHostPrecompute>::GemmKernel>;
  using p = grouped_problem;
  p problem(element::f32);
  problem.buffers.push_back({"C", element::address, problem.buffers[2].values});
  problem.buffers.push_back({"problem_sizes", element::i32, problem.sizes});
  for (const char* name : {"lda", "ldb", "ldc", "ldd"}) {
    problem.buffers.push_back({name, element::i64, numbers(p::groups, 64)});
  }
  return with_workspace(adapt<gemm>("grouped", problem.buffers, [](const placement& at) {
    static cutlass::gemm::GemmCoord sizes[] = {
        {p::rows[0], p::n, p::k}, {p::rows[1], p::n, p::k}, {p::rows[2], p::n, p::k}};
    return gemm::Arguments(at.as<cutlass::gemm::GemmCoord>(10), p::groups, 4, {1, 0},
                           at.as<float*>(0), at.as<float*>(1), at.as<float*>(9), at.as<float*>(2),
                           at.as<std::int64_t>(11), at.as<std::int64_t>(12),
                           at.as<std::int64_t>(13), at.as<std::int64_t>(14), sizes);
  }));
}

/// A has fewer rows than m, which only a kernel that is known to gather may have.
operator_case gathering_case() {
  using gemm = cutlass::gemm::device::Gemm<float, rows, float, columns, float, rows, float,
                                           OpClassSimt, Sm50, tile, tile, one, scaling, identity, 2,
                                           1, 1, false, cutlass::arch::OpMultiplyAdd, true>;
  const numbers a = signs(3 * k), b = signs(n * k);
  numbers indices, expected;
  for (int row = 0; row < m; ++row) {
    indices.push_back(row % 3);
    const numbers line = product(&a[count(row % 3 * k)], b.data(), 1, n, k);
    expected.insert(expected.end(), line.begin(), line.end());
  }
  return adapt<gemm>("gathering",
                     {{"A", element::f32, a, {}, address_only},
                      {"B", element::f32, b},
                      output("D", element::f32, expected),
                      {"gather_A_indices", element::i32, indices, {}, address_only}},
                     [](const placement& at) {
                       return gemm::Arguments({m, n, k}, {at.as<float>(0), k}, {at.as<float>(1), k},
                                              {nullptr, n}, {at.as<float>(2), n}, {1, 0}, 1,
                                              at.as<int>(3));
                     });
}

/// No reader knows it, and its `run` launches a second kernel.
operator_case two_kernel_case() {
  using gemm = cutlass::gemm::device::GemmSplitKParallel<float, rows, float, columns, float, rows,
                                                         float, OpClassSimt, Sm50, tile, tile>;
  const numbers a = signs(m * k), b = signs(n * k);
  std::vector<buffer_case> buffers = {
      {"ref_A", element::f32, a},
      {"ref_B", element::f32, b},
      output("ref_D", element::f32, product(a.data(), b.data(), m, n, k))};
  for (buffer_case& each : buffers) each.checked = address_only;
  return with_workspace(adapt<gemm>("two kernels", buffers, [](const placement& at) {
    return gemm::Arguments({m, n, k}, {at.as<float>(0), k}, {at.as<float>(1), k}, {nullptr, n},
                           {at.as<float>(2), n}, {1, 0}, 2);
  }));
}

/// D = relu(A * B + bias + C1 + C2).
operator_case residual_case() {
  namespace thread = cutlass::epilogue::thread;
  using block =
      thread::LinearCombinationResidualBlock<half_t, float, float, half_t, 8, thread::Identity,
                                             cutlass::plus, thread::ReLu, cutlass::plus>;
  using gemm = cutlass::gemm::device::GemmUniversalWithBroadcast<
      half_t, rows, half_t, columns, half_t, rows, float, cutlass::arch::OpClassTensorOp,
      cutlass::arch::Sm80, GemmShape<64, 64, 32>, GemmShape<32, 32, 32>, GemmShape<16, 8, 16>,
      block, identity, 3>;
  const numbers a = signs(m * k), b = signs(n * k), bias = signs(n);
  const numbers c1 = signs(m * n), c2 = signs(m * n);
  const numbers d = product(a.data(), b.data(), m, n, k, [&](double sum, auto row, auto column) {
    return std::fmax(0, sum + bias[column] + c1[row * n + column] + c2[row * n + column]);
  });
  return adapt<gemm>("residual",
                     {{"A", element::f16, a},
                      {"B", element::f16, b},
                      {"C", element::f16, c1},
                      {"ptr_C2", element::f16, c2},
                      output("D", element::f16, d),
                      {"ptr_Vector", element::f16, bias}},
                     [](const placement& at) {
                       const std::vector<char*>& p = at.addresses;
                       return gemm::Arguments(cutlass::gemm::GemmUniversalMode::kGemm, {m, n, k}, 1,
                                              {1.0f, 1.0f}, p[0], p[1], p[2], p[3], p[4], p[5],
                                              nullptr, 0, 0, 0, 0, 0, 0, 0, k, k, n, n, n, 0, 0);
                     });
}

const bool added = add_cases([] {
  using forward = CONVOLUTION_OF(DefaultConv2dFprop, TensorNHWC, kUnity);
  return std::vector{convolution_case<forward>("convolution", pass::forward),
                     convolution_case<forward>("convolution in slices", pass::forward, 2),
                     batched_case(),
                     grouped_case(),
                     gathering_case(),
                     two_kernel_case(),
                     residual_case()};
});

}  // namespace
}  // namespace gantry_test
