// Sets of specialisations, and scratch and descriptors across streams, threads and capture.
#include <thread>

#include "support.hpp"

namespace gantry_test {
namespace {

/// A launch that needs scratch, with buffers of its own.
struct increment {
  static constexpr int rows = 256, cols = 512;
  gantry::triton::launcher<kernels::device_desc> kernel;
  gantry::device_buffer<float> data = patterned<float>(rows * cols);

  gantry::status operator()(gantry::stream on) {
    return kernel.try_call(on, gantry::cover({rows, cols}, {32, 32}), data, data, rows, cols);
  }
  bool ran(float times) const {
    return wrong_in(data, [&](int i) { return pattern(i) + times; }) == 0;
  }
};

increment make_increment() { return {load<kernels::device_desc>(fixture("3.6.0/device_desc"))}; }

}  // namespace

TEST_CASE_FIXTURE(with_stream, "a misaligned view falls back instead of faulting") {
  if (!is_sm90()) return skip("needs sm_90");
  const auto negate =
      load<kernels::negate>({fixture("3.9.0/negate_any"), fixture("3.6.0/negate"),
                             fixture("3.9.0/negate_n16"), fixture("3.9.0/negate_n1")});
  const auto src = patterned<__half>(4100);
  for (const int first : {0, 1, 8}) {
    for (const int n : {1, 4000, 4001}) {
      auto dst = to_device(std::vector<__half>(4100, __half(9.0F)));
      negate(on, gantry::cover(n, 1024), src.data() + first, dst.data() + first, n);
      CHECK(wrong_in(dst, [&](int i) { return i >= first && i < first + n ? -pattern(i) : 9; }) ==
            0);
    }
  }
}

TEST_CASE_FIXTURE(with_stream, "a set takes the device's architecture, also under capture") {
  if (!is_sm90()) return skip("needs sm_90");
  const auto add =
      load<kernels::host_desc>({fixture("3.9.0/host_desc_sm80"), fixture("3.6.0/host_desc")});
  auto data = patterned<float>(30);
  // The stride of a single row means nothing, so it need not be aligned.
  const gantry::tensor_view<float, 2> row(data.data(), {1, 28}, {29, 1});
  CHECK(capture_and_run([&] { add(on, 1, row, row, 2); }) == 1);
  CHECK(wrong_in(data, [](int i) { return pattern(i) + (i < 28 ? 2.0F : 0.0F); }) == 0);
}

TEST_CASE("threads on their own streams never share scratch") {
  if (!is_sm90()) return skip("needs sm_90");
  const increment first = make_increment();
  std::vector<increment> all;
  all.reserve(6);
  for (int i = 0; i < 6; ++i) all.push_back({first.kernel});
  // The threads end with work in flight, which hangs driver 580 if a memory pool is in use.
  for (int round = 0; round < 20; ++round) {
    std::vector<std::thread> threads;
    threads.reserve(all.size());
    for (increment& own : all) {
      threads.emplace_back([&own] {
        for (int i = 0; i < 50; ++i) check_ok(own(gantry::per_thread_stream));
      });
    }
    for (std::thread& each : threads) each.join();
    REQUIRE_CUDA(cudaDeviceSynchronize());
  }
  for (const increment& own : all) CHECK(own.ran(1000));
}

TEST_CASE_FIXTURE(with_stream, "a graph owns its scratch, even from the first launch") {
  if (!is_sm90()) return skip("needs sm_90");
  increment captured = make_increment();
  increment beside = make_increment();
  const with_stream other;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  REQUIRE_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
  check_ok(captured(on));
  check_ok(beside(other.on));
  check_ok(captured(on));
  REQUIRE_CUDA(cudaStreamEndCapture(on, &graph));
  REQUIRE_CUDA(cudaGraphInstantiate(&runnable, graph));
  for (int i = 0; i < 5; ++i) {
    REQUIRE_CUDA(cudaGraphLaunch(runnable, on));
    check_ok(beside(other.on));
  }
  CHECK(captured.ran(10));
  CHECK(beside.ran(6));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST_CASE_FIXTURE(with_stream, "a refused launch allocates no scratch") {
  if (!is_sm90()) return skip("needs sm_90");
  increment step = make_increment();
  const auto refused = [&] {
    check_refused(step.kernel.try_call(on, 1, step.data, step.data, 32, 46),
                  gantry::errc::invalid_value, "multiple of 16; the remainder is 14");
  };
  CHECK(capture_and_run(refused) == 0);
}

TEST_CASE("a launcher with scratch outlives a reset of its device") {
  if (!is_sm90()) return skip("needs sm_90");
  const auto kernel = make_increment().kernel;
  for (int round = 0; round < 2; ++round) {
    {
      increment step = {kernel};
      check_ok(step(gantry::legacy_stream));
      CHECK(step.ran(1));
    }
    REQUIRE_CUDA(cudaDeviceReset());
  }
}

}  // namespace gantry_test
