// The host time of an SM90 GEMM with tensor maps and a cluster.
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include "against_run.cuh"

using cutlass::half_t;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm90;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using tile = cute::Shape<cute::_128, cute::_64, cute::_64>;
using cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, tile, cluster, cutlass::epilogue::collective::EpilogueTileAuto, float,
    float, half_t, RowMajor, 8, half_t, RowMajor, 8,
    cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, half_t, RowMajor, 8, half_t, ColumnMajor, 8, float, tile, cluster,
    cutlass::gemm::collective::StageCount<4>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, mainloop, epilogue>>;

int main() {
  constexpr int n = 256;
  gantry::device_buffer<half_t> a(n * n), b(n * n), c(n * n), d(n * n);
  gemm::Arguments arguments = {cutlass::gemm::GemmUniversalMode::kGemm,
                               {n, n, n},
                               {a.data(), {n, {}, 0}, b.data(), {n, {}, 0}},
                               {{1.0f, 1.0f}, c.data(), {n, {}, 0}, d.data(), {n, {}, 0}}};
  arguments.hw_info.sm_count = cutlass::KernelHardwareInfo::query_device_multiprocessor_count();
  return gantry_bench::against_run<gemm>("CUTLASS SM90, clusters of 2", arguments);
}
