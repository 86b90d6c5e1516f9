// Launches from fresh threads, after a reset, under capture and beside other errors.
#include <thread>

#include "kernels.hpp"
#include "support/gpu.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

TEST_CASE("a launch may be the first CUDA call that needs a context") {
  check_ok(launch_fill.try_call(gantry::legacy_stream, {1, 1}, gantry::device_span<int>(), 0, 0));
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

TEST_CASE_FIXTURE(with_stream, "a launch may be the first CUDA call of a thread") {
  gantry::device_buffer<int> out(1);
  int value = 0;
  for (const gantry::stream stream : {gantry::stream(on), gantry::legacy_stream,
                                      gantry::per_thread_stream, gantry::stream(cudaStream_t{})}) {
    std::thread([&] {
      check_ok(launch_fill.try_call(stream, {1, 1}, out.data(), ++value, 1));
      CHECK(cudaStreamSynchronize(stream.native()) == cudaSuccess);
    }).join();
    CHECK(to_host(out)[0] == value);
  }
}

// compute-sanitizer would report the call through which a launch finds its context destroyed.
TEST_CASE("launches go on after cudaDeviceReset" * doctest::test_suite("faulting")) {
  for (int round = 0; round < 3; ++round) {
    check_ok(launch_fill.try_call(gantry::legacy_stream, {1, 1}, gantry::device_span<int>(), 0, 0));
    {
      auto count = to_device<int>({0});
      gantry::launch<use_shared>(gantry::legacy_stream, {1, 1, 60000}, count, 60000);
      CHECK(to_host(count)[0] == 1);
    }
    REQUIRE_CUDA(cudaDeviceReset());
  }
}

TEST_CASE_FIXTURE(with_stream, "a first launch is captured, and a refusal spoils nothing") {
  auto count = to_device<int>({0});
  const std::size_t nodes = capture_and_run([&] {
    launch_fill(on, {1, 1}, count.data(), 10, 1);
    check_refused(launch_fill.try_call(on, {1, 1}, count.data(), 0, 2), errc::buffer_too_small,
                  "1");
    gantry::launcher_for(use_shared)(on, {1, 1, 60000}, count, 60000);
  });
  CHECK(nodes == 2);
  CHECK(to_host(count)[0] == 11);
}

TEST_CASE_FIXTURE(with_stream, "a stream of another context runs there") {
  CUcontext primary = nullptr;
  CUcontext after = nullptr;
  CUcontext other = nullptr;
  using create = CUresult(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice);
  REQUIRE_CUDA(DRIVER_CALL(cuCtxGetCurrent)(&primary));
  REQUIRE_CUDA(driver_function<create>("cuCtxCreate", 12000)(&other, nullptr, 0, 0, 0));
  {
    const with_stream elsewhere;
    gantry::device_buffer<int> out(1);
    REQUIRE_CUDA(DRIVER_CALL(cuCtxSetCurrent)(primary));
    launch_fill(on, {1, 1}, gantry::device_span<int>(), 0, 0);
    launch_fill(elsewhere.on, {1, 1}, out, 5, 1);
    REQUIRE_CUDA(DRIVER_CALL(cuCtxGetCurrent)(&after));
    CHECK(after == primary);
    REQUIRE_CUDA(DRIVER_CALL(cuCtxSetCurrent)(other));
    CHECK(to_host(out)[0] == 5);
  }
  REQUIRE_CUDA(DRIVER_CALL(cuCtxSetCurrent)(primary));
}

// compute-sanitizer would report the calls that these cases get wrong on purpose.
TEST_SUITE("faulting") {
  TEST_CASE_FIXTURE(with_stream, "a real pending error is neither blamed nor swallowed") {
    gantry::device_buffer<int> out(1);
    REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    check_ok(launch_fill.try_call(on, {1, 1}, out, 4, 1));
    check_refused(launch_fill.try_call(on, {1, 1}, out, 4, 2), errc::buffer_too_small, "holds 1");
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(to_host(out)[0] == 4);
  }

  TEST_CASE_FIXTURE(with_stream, "a host function is refused, and no error stays pending") {
    void (*host_function)() = [] {};
    check_refused(gantry::launcher_for(host_function).try_call(on, {1, 1}), errc::invalid_kernel,
                  "__global__");
  }

  TEST_CASE("an earlier kernel's fault is not blamed on this launch") {
    gantry::device_buffer<int> out(1);
    gantry::launch<fault>(gantry::legacy_stream, {1, 1});
    REQUIRE(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    check_refused(launch_fill.try_call(gantry::legacy_stream, {1, 1}, out, 0, 1),
                  errc::earlier_fault, "earlier work");
  }
}

}  // namespace
