// Times gantry's two ways to launch a GEMM against CUTLASS's two.
#pragma once

#include <gantry/cutlass.hpp>

#include "bench/timing.hpp"

namespace gantry_bench {

/// Returns the program's exit code.
template <class Gemm>
int against_run(const char* title, const typename Gemm::Arguments& arguments) {
  cudaStream_t stream = nullptr;
  bool sound = cudaStreamCreate(&stream) == cudaSuccess;
  const auto note = [&](cutlass::Status outcome) {
    if (outcome != cutlass::Status::kSuccess) sound = false;
  };
  const auto settle = [&] {
    if (cudaStreamSynchronize(stream) != cudaSuccess) sound = false;
  };
  Gemm own;
  note(own.initialize(arguments, nullptr, stream));
  const auto prepared = gantry::prepare_gemm<Gemm>(stream, arguments);

  compare(title,
          {{"CUTLASS run()", [&] { note(own.run(stream)); }},
           {"gantry, prepared", [&] { prepared(stream); }, 1.00},
           {"CUTLASS can_implement, initialize, run",
            [&] {
              note(Gemm::can_implement(arguments));
              note(own(arguments, nullptr, stream));
            }},
           {"gantry::launch_gemm", [&] { gantry::launch_gemm<Gemm>(stream, arguments); }}},
          settle);
  settle();
  cudaStreamDestroy(stream);
  if (!sound) std::puts("A launch failed, so these times mean nothing.");
  return sound ? 0 : 1;
}

}  // namespace gantry_bench
