// DLPack tensors as buffers, from C++.
#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include <complex>
#include <gantry/dlpack.hpp>

#include "support/fake_driver.hpp"
#include "support/outcome.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

void scale(float*, const float*) {}
using matrices = signature<out<"y", float, shape<"m", 4>>, in<"x", float, shape<"m", 4>>>;

struct particle {
  float mass, charge, spin;
};
enum class colour : short { red };

struct with_tensor {
  fake_driver gpu;
  std::int64_t extents[2] = {3, 4}, steps[2] = {4, 1};
  float* data = gpu.allocate(64);
  DLTensor tensor = {data, {kDLCUDA, 0}, 2, {kDLFloat, 32, 1}, extents, steps, 0};

  template <class T>
  status view_as(DLDataTypeCode code, std::uint8_t bits, std::uint16_t lanes = 1) {
    tensor.dtype = {static_cast<std::uint8_t>(code), bits, lanes};
    return dlpack::try_view<T>(tensor);
  }
};

TEST_CASE_FIXTURE(with_tensor, "a launch checks a DLPack view like any tensor view") {
  gpu.kernel(scale);
  const auto call = [&] {
    return launch<scale, matrices>.try_call(gpu.stream(), {1, 32},
                                            tensor_view<float, 2>(data, {3, 4}),
                                            dlpack::view<const float>(tensor));
  };
  const float* received = nullptr;
  gpu.on_launch = [&](void** parameters) { received = *static_cast<const float**>(parameters[1]); };
  tensor.byte_offset = 8;
  tensor.strides = nullptr;
  check_ok(call());
  CHECK(received == data + 2);

  tensor.strides = steps;
  steps[0] = 8;
  check_refused(call(), errc::shape_mismatch, "strides (8, 1)");
  tensor.ndim = 1;
  check_refused(call(), errc::shape_mismatch, "has shape (3), but needs (m, 4)");
  static_assert(!accepts<launcher<matrices>, dlpack::tensor<const float>, dlpack::tensor<float>>);
  static_assert(!accepts<launcher<matrices>, dlpack::tensor<float>, dlpack::tensor<int>>);
}

TEST_CASE_FIXTURE(with_tensor, "each element type takes its own dtype and no other") {
  check_ok(view_as<__half>(kDLFloat, 16));
  check_ok(view_as<const __nv_bfloat16>(kDLBfloat, 16));
  check_ok(view_as<bool>(kDLBool, 8));
  check_ok(view_as<long long>(kDLInt, 64));
  check_ok(view_as<char>(kDLUInt, 8));
  check_ok(view_as<colour>(kDLInt, 16));
  check_ok(view_as<float*>(kDLInt, 64));
  check_ok(view_as<const __nv_fp8_e4m3>(kDLFloat8_e4m3fn, 8));
  check_ok(view_as<std::complex<float>>(kDLComplex, 64));
  check_ok(view_as<double2>(kDLComplex, 128));
  check_ok(view_as<uchar2>(kDLUInt, 8, 2));
  check_ok(view_as<void>(kDLInt, 16));
  check_refused(view_as<__half>(kDLBfloat, 16), errc::wrong_dtype,
                "has dtype bfloat16, but needs float16 (dlpack.cpp:");
  check_refused(view_as<int>(kDLUInt, 32), errc::wrong_dtype, "uint32, but needs int32");
  check_refused(view_as<signed char>(kDLUInt, 8), errc::wrong_dtype, "uint8, but needs int8");
  check_refused(view_as<bool>(kDLUInt, 8), errc::wrong_dtype, "uint8, but needs bool");
  check_refused(view_as<__nv_fp8_e5m2>(kDLFloat8_e4m3fn, 8), errc::wrong_dtype,
                "float8_e4m3fn, but needs float8_e5m2");
  check_refused(view_as<particle>(kDLInt, 0, 0), errc::wrong_dtype, "has dtype");
}

TEST_CASE_FIXTURE(with_tensor, "a last axis makes one vector or struct") {
  const auto vectors = dlpack::view<const float4>(tensor);
  CHECK(vectors.rank() == 1);
  CHECK(vectors.extent(0) == 3);
  CHECK(vectors.stride(0) == 1);
  check_refused(view_as<float2>(kDLFloat, 32), errc::wrong_dtype,
                "and shape (3, 4), but needs complex64, or float32 with a last axis of 2");
  check_refused(view_as<int4>(kDLFloat, 32), errc::wrong_dtype, "int32 with a last axis of 4");
  steps[0] = 6;
  check_refused(view_as<float4>(kDLFloat, 32), errc::shape_mismatch, "has strides (6, 1)");
  extents[1] = steps[0] = sizeof(particle);
  check_ok(view_as<particle>(kDLUInt, 8));
}

TEST_CASE_FIXTURE(with_tensor, "managed tensors, their flags and their devices") {
  CHECK(dlpack::view<float>(DLManagedTensor{tensor, nullptr, nullptr}).data() == data);
  DLManagedTensorVersioned managed = {
      {1, 0}, nullptr, nullptr, DLPACK_FLAG_BITMASK_READ_ONLY, tensor};
  check_ok(dlpack::try_view<const float>(managed));
  check_refused(dlpack::try_view<float>(managed), errc::read_only, "is read-only");
  managed.version.major = 2;
  check_refused(dlpack::try_view<const float>(managed), errc::invalid_value, "DLPack 2.0");

  tensor.data = extents;
  tensor.device = {kDLCPU, 0};
  CHECK_THROWS_WITH_AS(dlpack::view<float>(tensor), doctest::Contains("is on the CPU"), error);
}

}  // namespace
