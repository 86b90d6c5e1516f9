// What the GPU tests of Triton kernels share.
#pragma once

#include "support/gpu.hpp"
#include "support/triton_signatures.hpp"

namespace gantry_test {

namespace fs = std::filesystem;
using gantry::triton::load;
using kernels::bfloat, kernels::fixture;

/// The fixtures are machine code for that GPU alone.
inline bool is_sm90() {
  int major = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  return major == 9;
}

/// Small whole numbers, so that every type holds them and their sums exactly.
inline float pattern(int index) { return static_cast<float>(index * 7 % 11 - 5); }

template <class T>
gantry::device_buffer<T> patterned(int length) {
  std::vector<T> host(static_cast<std::size_t>(length));
  int index = 0;
  for (T& each : host) each = static_cast<T>(pattern(index++));
  return to_device(host);
}

/// How many elements differ from `expected(index)`.
template <class T, class Expected>
int wrong_in(const gantry::device_buffer<T>& device, Expected expected) {
  int index = 0;
  int wrong = 0;
  for (const T& each : to_host(device)) {
    wrong +=
        static_cast<float>(each) != static_cast<float>(static_cast<T>(expected(index++))) ? 1 : 0;
  }
  return wrong;
}

}  // namespace gantry_test
