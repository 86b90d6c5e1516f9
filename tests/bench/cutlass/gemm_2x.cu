// The host time of CUTLASS 2.x GEMMs. `GemmUniversal::run` is the harder one to beat: it is a bare
// launch, where `Gemm::run` also opts in to its shared memory each time.
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_universal.h>

#include "against_run.cuh"

using cutlass::half_t;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm80;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;

using basic = cutlass::gemm::device::Gemm<half_t, RowMajor, half_t, ColumnMajor, half_t, RowMajor,
                                          float, OpClassTensorOp, Sm80>;
using universal =
    cutlass::gemm::device::GemmUniversal<half_t, RowMajor, half_t, ColumnMajor, half_t, RowMajor,
                                         float, OpClassTensorOp, Sm80>;

int main() {
  constexpr int n = 64;
  gantry::device_buffer<half_t> a(n * n), b(n * n), c(n * n), d(n * n);
  const int first = gantry_bench::against_run<basic>(
      "CUTLASS 2.x device::Gemm",
      {{n, n, n}, {a.data(), n}, {b.data(), n}, {c.data(), n}, {d.data(), n}, {1.0f, 1.0f}});
  return first | gantry_bench::against_run<universal>("CUTLASS 2.x device::GemmUniversal",
                                                      {cutlass::gemm::GemmUniversalMode::kGemm,
                                                       {n, n, n},
                                                       1,
                                                       {1.0f, 1.0f},
                                                       a.data(),
                                                       b.data(),
                                                       c.data(),
                                                       d.data(),
                                                       0,
                                                       0,
                                                       0,
                                                       0,
                                                       n,
                                                       n,
                                                       n,
                                                       n});
}
