// A user's use of <gantry/cutlass.hpp>, written against release 0.1. It only has to compile.
#include <cutlass/gemm/device/gemm.h>

#include <gantry/cutlass.hpp>

using rows = cutlass::layout::RowMajor;
using tile = cutlass::gemm::GemmShape<32, 32, 8>;
using Gemm =
    cutlass::gemm::device::Gemm<float, rows, float, rows, float, rows, float,
                                cutlass::arch::OpClassSimt, cutlass::arch::Sm50, tile, tile>;

bool multiply(gantry::stream on, const Gemm::Arguments& problem, gantry::device_span<char> room) {
  gantry::launch_gemm<Gemm>(on, problem);
  const gantry::prepared_gemm<Gemm> prepared = gantry::prepare_gemm<Gemm>(on, problem, room);
  prepared(on);
  return prepared.try_call(on).ok() && gantry::try_launch_gemm<Gemm>(on, problem, room).ok() &&
         gantry::try_prepare_gemm<Gemm>(on, problem).ok();
}
