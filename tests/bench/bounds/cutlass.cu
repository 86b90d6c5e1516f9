#include <cutlass/gemm/device/gemm.h>

#include <gantry/cutlass.hpp>

#include "workload.hpp"

void gantry_bench::add_cutlass(buffers& memory, std::vector<workload>& all) {
  using cutlass::half_t, cutlass::layout::ColumnMajor, cutlass::layout::RowMajor;
  using gemm =
      cutlass::gemm::device::Gemm<half_t, RowMajor, half_t, ColumnMajor, half_t, RowMajor, float,
                                  cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80>;
  constexpr int n = 4096 + 8;
  const auto* a = reinterpret_cast<const half_t*>(memory.first.data());
  const auto* b = reinterpret_cast<const half_t*>(memory.second.data());
  auto* d = reinterpret_cast<half_t*>(memory.result.data());
  all.push_back({"CUTLASS 2.x GEMM", [=] {
                   gantry::launch_gemm<gemm>(gantry::legacy_stream,
                                             {{n, n, n}, {a, n}, {b, n}, {a, n}, {d, n}, {1, 1}});
                 }});
}
