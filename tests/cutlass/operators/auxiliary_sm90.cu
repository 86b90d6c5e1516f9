// An SM90 GEMM whose visitor tree stores one auxiliary matrix and loads another, both by TMA.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

namespace fusion = cutlass::epilogue::fusion;
namespace collective = cutlass::epilogue::collective;
using tile = Shape<_128, _128, _64>;
using cluster = Shape<_1, _1, _1>;
using schedule = cutlass::epilogue::TmaWarpSpecializedCooperative;
constexpr auto nearest = cutlass::FloatRoundStyle::round_to_nearest;

using described = collective::detail::EpilogueDescriptor<tile, collective::EpilogueTileAuto, void,
                                                         half_t, schedule>;
using in = collective::detail::AuxLoadDescriptor<described, rows, half_t>;
using out = collective::detail::AuxStoreDescriptor<described, rows, half_t>;
using load = fusion::Sm90AuxLoad<in::Stages, in::EpilogueTile, half_t, in::Stride,
                                 in::SmemLayoutAtom, in::CopyOpS2R>;
using store = fusion::Sm90AuxStore<out::Stages, out::EpilogueTile, half_t, nearest, out::Stride,
                                   out::SmemLayoutAtom, out::CopyOpR2S>;
/// It stores A * B, and gives D = A * B + the loaded matrix.
using tree = fusion::Sm90EVT<fusion::Sm90Compute<cutlass::plus, half_t, float, nearest>,
                             fusion::Sm90EVT<store, fusion::Sm90AccFetch>, load>;
using epilogue = epilogue_of<cutlass::arch::Sm90, tile, cluster, schedule, rows, tree>;
// The nodes use the epilogue's own pipelines.
static_assert(std::is_same_v<epilogue::DispatchPolicy, described::DispatchPolicy>);
using gemm =
    gemm_of<cutlass::gemm::collective::CollectiveBuilder<
                cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, rows, 8, half_t,
                columns, 8, float, tile, cluster, cutlass::gemm::collective::StageCount<3>,
                cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp,
            epilogue>;

constexpr int m = 140, n = 72, k = 64;
/// The rows of the loaded matrix are padded, so that its extent differs from D's.
constexpr int leading = n + 8;

gemm::Arguments arguments(const placement& at) {
  gemm::Arguments made = dense_arguments<gemm>(at, m, n, k);
  made.epilogue.thread.op_0.op_1 = {at.as<half_t>(3), {n, _1{}, 0}};
  made.epilogue.thread.op_1 = {at.as<half_t>(4), half_t(0), {leading, _1{}, 0}};
  return made;
}

const bool added = add_cases([] {
  const numbers a = signs(m * k), b = signs(n * k), loaded = signs((m - 1) * leading + n);
  const numbers d = product(a.data(), b.data(), m, n, k, [&](double sum, auto row, auto column) {
    return sum + loaded[row * leading + column];
  });
  operator_case made = adapt<gemm>("SM90 with auxiliary matrices",
                                   {{"A", element::f16, a},
                                    {"B", element::f16, b},
                                    output("D", element::f16, d),
                                    output("epilogue.thread.op_0.op_1.ptr_aux", element::f16,
                                           product(a.data(), b.data(), m, n, k)),
                                    {"epilogue.thread.op_1.ptr_aux", element::f16, loaded}},
                                   arguments);
  using gantry::errc;
  made.mistakes = {mistake<gemm>(
                       arguments, [](auto& given) { given.epilogue.thread.op_1.ptr_aux += 4; },
                       errc::misaligned, "op_1.ptr_aux' is at 0x"),
                   mistake<gemm>(
                       arguments, [](auto& given) { given.epilogue.thread.op_0.op_1.ptr_aux += 4; },
                       errc::misaligned, "op_0.op_1.ptr_aux' is at 0x"),
                   mistake<gemm>(
                       arguments, [](auto& given) { given.epilogue.thread.op_0.op_1.dAux = {}; },
                       errc::shape_mismatch, "op_0.op_1.ptr_aux' has a leading dimension of 0")};
  return std::vector{made};
});

}  // namespace
}  // namespace gantry_test
