// Two GPUs, an old one, and failing driver calls, on the stand-in driver.
#include "gemms.hpp"
#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "support/printed.hpp"

using namespace gantry_test;
using gantry::errc;

namespace {

/// CUTLASS's entries are private to their file, so this knows any address as a kernel.
struct gemm_driver : fake_driver {
  static inline int built_for = 0;

  static int find_any(fake_gpu& gpu, cudaKernel_t* out, const void* address) {
    gpu.kernels.try_emplace(address);
    return gpu.find_kernel(out, address);
  }
  static int any_attribute(fake_gpu& gpu, int* out, CUfunction_attribute asked, CUfunction of) {
    if (asked != CU_FUNC_ATTRIBUTE_PTX_VERSION) return gpu.function_attribute(out, asked, of);
    *out = built_for;
    return 0;
  }

  gemm_driver() {
    built_for = 80;
    route<find_any>(table.find_kernel);
    route<any_attribute>(table.function_attribute);
  }

  gemm_spec problem(const gemm_under_test& gemm, int device) {
    gemm_spec spec = gemm.dense(64, 64, 64);
    for (const auto& [operand, name] : operands) {
      (spec.*operand).data = allocate<std::uint16_t>(4096, device);
    }
    return spec;
  }
};

}  // namespace

TEST_CASE("the debugging modes see a prepared GEMM, with its operands") {
  gemm_driver gpu;
  const gemm_under_test gemm = gemms()[0];
  const gemm_spec spec = gpu.problem(gemm, 0);
  const relaunch again = gemm.prepare(gpu.stream(), spec, {});
  gantry::set_debug("log,pointers");
  check_says(standard_error_of([&] { check_ok(again(gpu.stream())); }), {"'A' = 0x", "'k' = 64"});
  gpu.allocations.erase(gpu.allocations.begin());
  check_refused(again(gpu.stream()), errc::invalid_pointer, "was freed");
  gantry::set_debug("");
}

TEST_CASE("a GEMM belongs to its stream's device") {
  gemm_driver gpu;
  const gemm_under_test gemm = gemms()[0];
  const gemm_spec spec = gpu.problem(gemm, 1);
  check_refused(gemm.launch(gpu.stream(0), spec, {}), errc::wrong_device, "'A' is on device 1");

  const relaunch again = gemm.prepare(gpu.stream(1), spec, {});
  check_refused(again(gpu.stream(0)), errc::wrong_device,
                "was prepared for device 1, but the stream is on device 0");
  CHECK(gpu.launches.empty());
  gpu.calls.clear();
  check_ok(again(gpu.stream(1)));
  CHECK(gpu.count("cuPointerGetAttributes") == 0);
  REQUIRE(gpu.launches.size() == 1);
  CHECK(gpu.launches[0].device == 1);
}

TEST_CASE("a pointer that only a capture excused is judged again at each launch") {
  gemm_driver gpu;
  const gemm_under_test gemm = gemms()[0];
  gemm_spec spec = gpu.problem(gemm, 0);
  spec.b.data += 1 << 30;
  const relaunch again = gemm.prepare(gpu.stream(0, true), spec, {});
  check_ok(again(gpu.stream(0, true)));
  check_refused(again(gpu.stream(0)), errc::invalid_pointer, "'B' is 0x");
}

TEST_CASE("a negative leading dimension reaches backwards") {
  gemm_driver gpu;
  const gemm_under_test gemm = gemms()[0];
  gemm_spec spec = gpu.problem(gemm, 0);
  spec.a.leading = -64;
  check_refused(gemm.launch(gpu.stream(), spec, {}), errc::buffer_too_small, "8064 bytes back");
  spec.a.data += 4032;
  check_ok(gemm.launch(gpu.stream(), spec, {}));
}

TEST_CASE("the GPU and the build must both have the kernel's instructions") {
  gemm_driver gpu;
  const gemm_under_test gemm = gemms()[0];
  const gemm_spec spec = gpu.problem(gemm, 0);
  gpu.devices[0].major = 7;
  check_refused(gemm.launch(gpu.stream(), spec, {}), errc::unsupported,
                "needs an sm_80 GPU or newer, but device 0 is sm_70");
  gpu.devices[0].major = 9;
  gantry::detail::known_devices.clear();
  gemm_driver::built_for = 75;
  check_refused(gemm.launch(gpu.stream(), spec, {}), errc::invalid_kernel, "was built for sm_75");
  gemm_driver::built_for = 80;
  check_ok(gemm.launch(gpu.stream(), spec, {}));
}

TEST_CASE("whichever driver call fails, the outcome says whether the GEMM was launched") {
  const gemm_under_test gemm = gemms()[0];
  int refusals = 0;
  for (std::size_t failing = 0;; ++failing) {
    gemm_driver gpu;
    gpu.failing_call = failing;
    const gantry::status outcome = gemm.launch(gpu.stream(), gpu.problem(gemm, 0), {});
    if (failing >= gpu.calls.size()) break;
    INFO(gpu.calls[failing], ": ", outcome.message());
    CHECK(gpu.launches.size() == (outcome.ok() ? 1 : 0));
    CHECK(outcome.cuda_code() == (outcome.ok() ? cudaSuccess : cudaErrorUnknown));
    CHECK(fake_gpu::thread().pending == cudaSuccess);
    refusals += outcome.ok() ? 0 : 1;
  }
  CHECK(refusals > 10);
}
