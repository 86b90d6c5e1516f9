// Whichever driver call fails, a launch says so, enqueues nothing and can be tried again.
#include <set>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

/// Launches that between them reach every call in the table.
struct scenario {
  fake_driver gpu;
  cudaStream_t own = gpu.stream();
  cudaStream_t capturing = gpu.stream(0, true);
  float* peer = gpu.allocate(2048, 1);
  float* mapped = gpu.allocate(1024, 0, memory::mapped);
  float* next_mapped = gpu.allocate(1024, 0, memory::mapped, true);

  scenario() {
    gpu.kernel(negate);
    gpu.devices[0].reaches_peer = true;
  }

  status step(int index) const {
    const auto run = launcher_for<negate_signature>(negate);
    switch (index) {
      case 0:
        return run.try_call(own, config(16, 32, 99999).cluster(16).cooperative(), peer, mapped,
                            2048);
      case 1:
        return run.try_call(legacy_stream, one_warp.cooperative(), mapped, mapped, 4);
      case 2:
        return run.try_call(capturing, one_warp, somewhere(), mapped, 4);
      default:
        return launcher_for(negate).try_call(own, one_warp, peer + 2048, nullptr, 0);
    }
  }
};

TEST_CASE("each driver call fails in turn") {
  std::set<std::string> failed;
  for (int step = 0; step < 4; ++step) {
    for (std::size_t index = 0;; ++index) {
      scenario test;
      test.gpu.failing_call = index;
      const status outcome = test.step(step);
      if (test.gpu.calls.size() <= index) {
        check_ok(outcome);
        break;
      }
      const std::string call = test.gpu.calls[index];
      INFO(call, " in step ", step, ": ", outcome.message());
      failed.insert(call);
      CHECK(test.gpu.launches.size() == (outcome.ok() ? 1 : 0));
      CHECK(fake_gpu::thread().pending == cudaSuccess);
      if (call == "cuCtxPopCurrent_v2" || call == "cuCtxGetDevResource") {
        check_ok(outcome);  // The launch is already enqueued, or may have the whole device.
      } else if (call != "cuPointerGetAttributes" || outcome.code() == errc::cuda_failure) {
        check_refused(outcome, errc::cuda_failure, call + " failed with error 999");
        CHECK(outcome.cuda_code() == cudaErrorUnknown);
      } else {
        // A pointer is asked about again, and what nothing vouches for is refused.
        CHECK((outcome.ok() || outcome.argument() != 0));
      }
      if (step != 1 && call != "cuCtxPopCurrent_v2") CHECK(fake_gpu::thread().contexts.empty());
      check_ok(test.step(step));
    }
  }
  CHECK(failed.size() == 19);
}

TEST_CASE("a failure to name a kernel, allocate or free is survived") {
  scenario test;
  check_ok(test.step(1));
  test.gpu.failing_call = test.gpu.calls.size();
  check_refused(launcher_for(negate).try_call(test.own, {1, 0}, nullptr, nullptr, 0),
                errc::invalid_block, "0 threads");
  CHECK(test.gpu.calls.back() == "cuKernelGetName");

  test.gpu.failing_call = test.gpu.calls.size();
  check_refused(device_buffer<float>::try_allocate(4), errc::cuda_failure, "cudaMalloc failed");
  {
    const device_buffer<float> buffer(4);
    test.gpu.failing_call = test.gpu.calls.size();
  }
  CHECK(test.gpu.calls.back() == "cudaFree");
  CHECK(fake_gpu::thread().pending == cudaSuccess);
}

TEST_CASE("a driver that lacks a call is named as too old") {
  scenario test;
  test.gpu.table.context_id = {dlopen(nullptr, RTLD_NOW), "cuCtxGetId"};
  check_refused(test.step(0), errc::unsupported, "needs cuCtxGetId, which this driver lacks");
}

TEST_CASE("with no driver, views are made and a launch gets a sentence") {
  const detail::driver_table none(nullptr);
  detail::active_driver.store(&none);
  const device_span<float> span(somewhere(), 4);
  check_refused(launch<negate>.try_call(legacy_stream, one_warp, span, span, 4), errc::no_driver,
                "found no NVIDIA driver");
  detail::active_driver.store(nullptr);
}

}  // namespace
