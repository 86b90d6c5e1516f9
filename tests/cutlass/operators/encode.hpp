// A buffer's values as the bytes that the GPU reads.
#pragma once

#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "cases.hpp"

namespace gantry_test {

inline std::string encoded(const buffer_case& buffer, const placement& at) {
  std::string bytes;
  const auto put = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), size_of(buffer.type));
  };
  for (const double value : buffer.values) {
    const auto integer = static_cast<std::int64_t>(value);
    if (buffer.type == element::e4m3) put(__nv_fp8_e4m3(value));
    if (buffer.type == element::f16) put(__double2half(value));
    if (buffer.type == element::f32) put(static_cast<float>(value));
    if (buffer.type == element::i32 || buffer.type == element::i64) put(integer);
    if (buffer.type == element::address) put(at.addresses[static_cast<std::size_t>(integer)]);
  }
  return bytes;
}

}  // namespace gantry_test
