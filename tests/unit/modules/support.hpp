// What the tests of modules share.
#pragma once

#include <fstream>
#include <sstream>

#include "built_inputs.hpp"
#include "support/fake_loader.hpp"
#include "support/outcome.hpp"
#include "support/without_decompressors.hpp"

namespace gantry_test {

using axpy_prototype = void(float*, const float*, float, int);

/// Runs on both of the stand-in's devices.
inline constexpr std::string_view axpy_ptx = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry axpy(.param .u64 y, .param .u64 x, .param .f32 a, .param .u32 n) { ret; }
)";

inline gantry::kernel_module from_text(std::string_view ptx) {
  return gantry::kernel_module::load(ptx.data(), ptx.size());
}

inline gantry::kernel_module built(const std::string& name) {
  return gantry::kernel_module::load(BUILT + name);
}

inline std::string bytes_of(const std::string& name) {
  std::stringstream bytes;
  bytes << std::ifstream(BUILT + name, std::ios::binary).rdbuf();
  return bytes.str();
}

inline gantry::status try_axpy(const gantry::launcher<axpy_prototype>& axpy, gantry::stream on) {
  return axpy.try_call(on, {1, 32}, nullptr, nullptr, 2, 0);
}

struct with_axpy {
  fake_loader gpu;

  with_axpy() { gpu.add("axpy", {8, 8, 4, 4}); }
};

}  // namespace gantry_test
