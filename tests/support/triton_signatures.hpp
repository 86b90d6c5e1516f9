// The descriptors of the kernels in tests/fixtures/triton, and the folders that hold them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <gantry/triton.hpp>

namespace gantry_test::kernels {

using gantry::in, gantry::out, gantry::scalar, gantry::shape, gantry::signature, gantry::strides;
using gantry::triton::folded;
using bfloat = __nv_bfloat16;

using negate = signature<in<"src", __half, shape<"n">>, out<"dst", __half, shape<"n">>,
                         scalar<"n", int, folded<1>>>;
using bias_transpose =
    signature<in<"src", bfloat, shape<"rows", "cols">>, in<"bias", float, shape<"cols">>,
              out<"dst", bfloat, shape<"cols", "rows">>, scalar<"rows", int>, scalar<"cols", int>>;
template <class T>
using matmul = void(const T*, const T*, T*, int, int, int);
using scalars = void(std::int64_t*, double*, bool, std::int64_t, unsigned, float, __half, double);
using narrow = void(std::int64_t*, float*, std::int8_t, short, bfloat, std::uint64_t);
using unit_source =
    signature<in<"src", float>, out<"dst", float>, scalar<"src_step", int, folded<1>>,
              scalar<"dst_step", int>, scalar<"n", int>>;
using unit_destination = signature<in<"src", float>, out<"dst", float>, scalar<"src_step", int>,
                                   scalar<"dst_step", int, folded<1>>, scalar<"n", int>>;
using optional = signature<in<"src", float>, in<"extra", float, folded<nullptr>>, out<"dst", float>,
                           scalar<"unused", int>, scalar<"n", int>>;
using tupled = void(const float*, float, float*, int);
using cluster2 = void(const int*, int*, int);
using device_desc = void(const float*, float*, int, int);
using host_desc = signature<in<"src", float>, out<"dst", float>, scalar<"addend", float>>;

inline std::filesystem::path fixture(const char* entry) {
  return std::filesystem::path(TRITON_FIXTURES) / entry;
}

/// Every `<version>/<fixture>` under the folder that GANTRY_TRITON_FIXTURES names, or the
/// project's.
inline std::vector<std::filesystem::path> all_entries() {
  const char* chosen = std::getenv("GANTRY_TRITON_FIXTURES");
  std::vector<std::filesystem::path> entries;
  for (const auto& version :
       std::filesystem::directory_iterator(chosen != nullptr ? chosen : TRITON_FIXTURES)) {
    if (!version.is_directory()) continue;
    for (const auto& entry : std::filesystem::directory_iterator(version)) entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace gantry_test::kernels
