// Kernels whose launch depends on how they were compiled.
#include <gantry/replay.hpp>
#include <gantry/triton/launcher.hpp>

#include "support.hpp"

using gantry::errc;
using gantry::kernel_module;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_stream, "dependent launches of code for an older GPU keep their order") {
  if (!has_hopper_features()) return skip("needs sm_90");
  const auto bind_for = [](const char* target) {
    return gantry::bind<void(int*, bool)>(kernel_module::load(compiled_for(target)), "late_add");
  };
  const auto signals_early = bind_for("compute_90");
  const auto has_no_wait = bind_for("compute_80");
  auto value = to_device<int>({0});
  for (int i = 0; i < 20; ++i) {
    signals_early(on, {1, 1}, value, true);
    has_no_wait(on, gantry::config(1, 1).dependent(), value, false);
  }
  CHECK(to_host(value)[0] == 40);
}

// compute-sanitizer would report the query that the driver refuses.
TEST_CASE_FIXTURE(with_stream,
                  "a cluster past the kernel's bound is refused, and spoils no capture" *
                      doctest::test_suite("faulting")) {
  if (!has_hopper_features()) return skip("needs clusters");
  const auto kernel = gantry::bind<void(unsigned*)>(native_module(), "at_most_two");
  auto out = to_device(std::vector<unsigned>(4));
  CHECK(capture_and_run([&] {
          check_ok(kernel.try_call(on, gantry::config(4, 64).cluster(2), out));
          check_refused(kernel.try_call(on, gantry::config(4, 64).cluster(4), out),
                        errc::invalid_cluster, "the kernel allows fewer");
        }) == 1);
  CHECK(to_host(out) == std::vector<unsigned>{4 * 64, 4, 64, 2});
}

TEST_CASE_FIXTURE(with_stream, "a CUDA Tile kernel takes a block of 1, and a grid of tile blocks") {
  int driver = 0;
  REQUIRE_CUDA(cudaDriverGetVersion(&driver));
  if (capability() != "90" || driver < 13000) return skip("needs sm_90 and a driver for CUDA 13");
  const auto module = kernel_module::load(FIXTURES "tile/tile.cubin");
  for (const char* name : {"twice", "paired"}) {
    INFO(name);
    const auto twice = gantry::bind<void(int*)>(module, name);
    std::vector<int> expected(2048, 1);
    auto y = to_device(expected);
    gantry::replay step;
    twice(on, {3, 1}, y);
    for (int i = 0; i < 4; ++i) {
      step(on, [&](gantry::stream s) {
        for (int j = 0; j < 4; ++j) twice(s, {3, 1}, y);
      });
    }
    std::fill_n(expected.begin(), 3 * 256, 1 << 17);
    CHECK(to_host(y) == expected);
    CHECK(twice.occupancy(on, 1) == twice.occupancy(on, 128));
  }
}

TEST_CASE_FIXTURE(with_stream, "a Triton kernel finds zeros in its profile scratch each time") {
  const std::vector<char> cubin = compiled_for("sm_" + capability());
  gantry::triton::specialisation code = {
      {.name = "profiled", .parameters = {{"*i32"}}, .hidden = {{}, {4, 4}}, .warps = 1},
      {cubin.data(), cubin.size()}};
  code.seal = gantry::detail::triton_seal(code.kernel, code.cubin);
  const auto kernel = gantry::triton::bind<void(int*)>({code});
  auto out = to_device(std::vector<int>(5));
  for (int i = 0; i < 3; ++i) kernel(on, 5, out);
  capture_and_run([&] { kernel(on, 5, out), kernel(on, 5, out); });
  CHECK(to_host(out) == std::vector<int>(5, 5));
}
