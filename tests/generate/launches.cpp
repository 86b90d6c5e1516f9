// Generated headers of each kind, on a GPU.
#include "device_desc.hpp"
#include "from_cubin.hpp"
#include "from_fatbin.hpp"
#include "from_ptx.hpp"
#include "host_desc.hpp"
#include "inputs/affine.hpp"
#include "names.hpp"
#include "negate.hpp"
#include "scalars.hpp"
#include "support/gpu.hpp"

using namespace gantry_test;
using floats = std::vector<float>;

static bool is_sm_90() {
  cudaDeviceProp device = {};
  REQUIRE_CUDA(cudaGetDeviceProperties(&device, 0));
  return device.major == 9;
}

TEST_CASE_FIXTURE(with_stream, "untyped arguments arrive from a cubin, PTX and a fatbin") {
  auto y = to_device(floats(32, 1));
  const auto x = to_device(floats(32, 3));
  from_cubin::axpy(on, {1, 32}, y, x, 2.0f, 32, -4LL);
  from_ptx::axpy(on, {1, 32}, y.data(), x.data(), 2, 32, 0L);
  CHECK(capture_and_run([&] { from_fatbin::axpy(on, {1, 32}, y, x, 2.0f, 32U, 1LL << 4); }) == 1);
  CHECK(from_ptx::axpy.occupancy(on, 256, 60000) ==
        from_cubin::axpy.as().occupancy(on, 256, 60000));
  odd::names::class_(on, {1, 1}, 0);
  CHECK(to_host(y) == floats(32, 31));
}

TEST_CASE_FIXTURE(with_stream, "a host pointer for an untyped argument is refused") {
  gantry::device_buffer<float> y(32);
  floats host(32);
  if (reads_pageable_memory()) return skip("this device reads pageable memory");
  check_refused(from_cubin::axpy.try_call(on, {1, 32}, y, host.data(), 2.0f, 32, 0L),
                gantry::errc::invalid_pointer, "argument 2");
}

TEST_CASE_FIXTURE(with_stream, "templates and overloads reach their own code") {
  gantry::device_buffer<int> numbers(32);
  gantry::device_buffer<__half> halves(32);
  auto values = to_device(floats(32, 1));
  const auto by = to_device(std::vector<affine>{{10, 0, 0}});
  from_cubin::ops_fill_int(on, {1, 32}, numbers, 7);
  from_ptx::ops_fill_half(on, {1, 32}, halves, __half(1.5f));
  from_fatbin::ops_apply_float_ptr_affine(on, {1, 32}, values, affine{2, 3, 4});
  from_cubin::ops_apply_float_ptr_const_affine_ptr(on, {1, 32}, values, by);
  CHECK(to_host(numbers) == std::vector<int>(32, 7));
  CHECK(__half2float(to_host(halves)[31]) == 1.5f);
  CHECK(to_host(values) == floats(32, 90));
}

TEST_CASE_FIXTURE(with_stream, "Triton specialisations and scalars") {
  if (!is_sm_90()) return skip("the Triton fixtures are for sm_90");
  auto x = to_device(std::vector<__half>(2048, __half(2.0f)));
  kernels::negate(on, 1, x, x, 1024);
  kernels::negate(on, 1, x.data() + 1025, x.data() + 1025, 1000);
  const auto got = to_host(x);
  CHECK(floats{got[1023], got[1024], got[2024], got[2025]} == floats{-2, 2, -2, 2});

  gantry::device_buffer<std::int64_t> ints(3);
  gantry::device_buffer<double> reals(3);
  kernels::scalars(on, 1, ints, reals, true, -5, 4000000000U, 0.5f, __half(1.5f), 0.1);
  CHECK(to_host(ints) == std::vector<std::int64_t>{1, -5, 4000000000});
  CHECK(to_host(reals) == std::vector<double>{0.5, 1.5, 0.1});
}

TEST_CASE_FIXTURE(with_stream, "Triton tensor descriptors and scratch") {
  if (!is_sm_90()) return skip("the Triton fixtures are for sm_90");
  auto first = to_device(floats(4096, 1));
  auto second = to_device(floats(4096, 0));
  kernels::host_desc(on, {2, 2}, gantry::tensor_view<float, 2>(first.data(), {64, 64}),
                     gantry::tensor_view<float, 2>(second.data(), {64, 64}), 4.0f);
  kernels::device_desc(on, {2, 2}, second, first, 64, 64);
  CHECK(to_host(first) == floats(4096, 6));
}
