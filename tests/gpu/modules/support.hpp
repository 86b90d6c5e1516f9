// The test kernels, as NVRTC compiles them.
#pragma once

#include <nvrtc.h>

#include <fstream>
#include <sstream>

#include "module_inputs.hpp"
#include "support/gpu.hpp"

namespace gantry_test {

using axpy_prototype = void(float*, const float*, float, int);

/// "sm_90" gives a cubin, and "compute_90" PTX.
inline std::vector<char> compiled_for(const std::string& target) {
  std::stringstream source;
  source << std::ifstream(KERNEL_SOURCE).rdbuf();
  nvrtcProgram program = nullptr;
  REQUIRE_CUDA(nvrtcCreateProgram(&program, source.str().c_str(), "k.cu", 0, nullptr, nullptr));
  const std::string option = "-arch=" + target;
  const char* options[] = {option.c_str()};
  REQUIRE_CUDA(nvrtcCompileProgram(program, 1, options));
  const bool is_cubin = target.starts_with("sm_");
  std::size_t size = 0;
  REQUIRE_CUDA((is_cubin ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, &size));
  std::vector<char> code(size);
  REQUIRE_CUDA((is_cubin ? nvrtcGetCUBIN : nvrtcGetPTX)(program, code.data()));
  nvrtcDestroyProgram(&program);
  return code;
}

/// "90".
inline std::string capability() {
  cudaDeviceProp device = {};
  REQUIRE_CUDA(cudaGetDeviceProperties(&device, 0));
  return std::to_string(device.major * 10 + device.minor);
}

inline gantry::kernel_module native_module() {
  return gantry::kernel_module::load(compiled_for("sm_" + capability()));
}

inline void check_axpy(const gantry::launcher<axpy_prototype>& axpy, gantry::stream on) {
  auto y = to_device(std::vector<float>(300, 1));
  const auto x = to_device(std::vector<float>(300, 2));
  check_ok(axpy.try_call(on, gantry::cover(300, 128), y, x, 3, 300));
  CHECK(to_host(y) == std::vector<float>(300, 7));
}

}  // namespace gantry_test
