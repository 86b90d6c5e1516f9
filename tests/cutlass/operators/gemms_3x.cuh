// What the CUTLASS 3.x GEMMs under test share. A convolution does not compile beside their adapter.
#pragma once

#include "builders_3x.cuh"
// These need the headers above.
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace gantry_test {

template <class Mainloop, class Epilogue, class Problem = Shape<int, int, int, int>>
using gemm_of = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<Problem, Mainloop, Epilogue>>;

/// For dense matrices at the first three addresses: A and B with k contiguous, and D by rows.
template <class Gemm>
typename Gemm::Arguments dense_arguments(const placement& at, int m, int n, int k) {
  typename Gemm::Arguments made = {};
  made.mode = cutlass::gemm::GemmUniversalMode::kGemm;
  made.problem_shape = {m, n, k, 1};
  made.mainloop.ptr_A = at.as<typename Gemm::ElementA>(0);
  made.mainloop.ptr_B = at.as<typename Gemm::ElementB>(1);
  made.mainloop.dA = {k, _1{}, 0};
  made.mainloop.dB = {k, _1{}, 0};
  made.epilogue.ptr_D = at.as<half_t>(2);
  made.epilogue.dD = {n, _1{}, 0};
  return made;
}

}  // namespace gantry_test
