// Puts a CUTLASS GEMM type behind the plain interface of gemms.hpp.
#pragma once

#include <gantry/cutlass.hpp>

#include "gemms.hpp"

namespace gantry_test {

inline cutlass::half_t* halves(const matrix& of) {
  return reinterpret_cast<cutlass::half_t*>(of.data);
}

template <class Gemm, typename Gemm::Arguments (*Arguments)(const gemm_spec&)>
gemm_under_test adapt(const char* name, gemm_family family, bool a_by_rows, bool b_by_rows,
                      bool d_by_rows) {
  return {name,
          family,
          a_by_rows,
          b_by_rows,
          d_by_rows,
          [](const gemm_spec& spec) { return Gemm::get_workspace_size(Arguments(spec)); },
          [](gantry::stream stream, const gemm_spec& spec, workspace_span workspace) {
            return gantry::try_launch_gemm<Gemm>(stream, Arguments(spec), workspace);
          },
          [](gantry::stream stream, const gemm_spec& spec, workspace_span workspace) -> relaunch {
            const auto gemm = gantry::prepare_gemm<Gemm>(stream, Arguments(spec), workspace);
            return [gemm](gantry::stream on) { return gemm.try_call(on); };
          }};
}

}  // namespace gantry_test
