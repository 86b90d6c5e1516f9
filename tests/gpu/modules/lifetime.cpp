// When the image reaches the driver, and when it leaves.
#include <optional>
#include <thread>

#include "support.hpp"

using gantry::kernel_module;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_stream, "a module is first loaded under capture") {
  const kernel_module modules[] = {native_module(), kernel_module::load(compiled_for("compute_75")),
                                   kernel_module::load(BUILT "compressed.fatbin")};
  for (const kernel_module& module : modules) {
    gantry::device_buffer<int> out(32);
    CHECK(capture_and_run(
              [&] { gantry::bind<void(int*, int)>(module, "fill")(on, {1, 32}, out, 9); }) == 1);
    CHECK(to_host(out) == std::vector<int>(32, 9));
  }
}

// The suite keeps it from compute-sanitizer, under which any unload invalidates a capture.
TEST_CASE_FIXTURE(with_stream,
                  "unloading one module leaves a capture valid" * doctest::test_suite("faulting")) {
  gantry::device_buffer<int> out(32);
  const auto kept = gantry::bind<void(int*, int)>(native_module(), "fill");
  std::optional dropped = gantry::bind<void(int*, int)>(native_module(), "fill");
  (*dropped)(on, {1, 32}, out, 1);
  CHECK(capture_and_run([&] {
          dropped.reset();
          kept(on, {1, 32}, out, 2);
        }) == 1);
  CHECK(to_host(out) == std::vector<int>(32, 2));
}

TEST_CASE("a bound kernel runs from fresh threads and after a reset") {
  const auto axpy = gantry::bind<axpy_prototype>(native_module(), "axpy");
  std::vector<std::thread> threads(8);
  for (std::thread& each : threads) {
    each = std::thread([&] {
      check_ok(axpy.try_call(gantry::per_thread_stream, {1, 1}, nullptr, nullptr, 0, 0));
    });
  }
  for (std::thread& each : threads) each.join();
  check_axpy(axpy, gantry::legacy_stream);
  REQUIRE_CUDA(cudaDeviceReset());
  check_ok(axpy.try_call(gantry::legacy_stream, {1, 1}, nullptr, nullptr, 0, 0));
  check_axpy(axpy, gantry::legacy_stream);
  REQUIRE_CUDA(cudaDeviceReset());  // The module is unloaded with no context.
}

TEST_CASE_FIXTURE(with_stream, "a module is dropped while its launches are in flight") {
  auto out = to_device(std::vector<int>(4));
  {
    const auto slow = gantry::bind<void(int*, long long)>(native_module(), "slow");
    for (int i = 0; i < 4; ++i) slow(on, {1, 1}, out.data() + i, 50'000'000);
  }
  // Other code now takes whatever memory the module gave up.
  check_axpy(gantry::bind<axpy_prototype>(kernel_module::load(BUILT "older.fatbin"), "axpy"), on);
  CHECK(to_host(out) == std::vector<int>(4, 1));
}

TEST_CASE("a launcher that outlives the CUDA runtime lets the process exit") {
  // Registered first, so destroyed after whatever the launch starts.
  static std::optional<gantry::launcher<axpy_prototype>> kept;
  kept = gantry::bind<axpy_prototype>(native_module(), "axpy");
  check_axpy(*kept, gantry::legacy_stream);
}
