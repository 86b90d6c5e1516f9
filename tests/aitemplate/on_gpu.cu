// The same checks on the stand-in model, and on a real one if GANTRY_AITEMPLATE_DIR names it.
#include <cstdlib>
#include <optional>
#include <thread>

#include "descriptors.hpp"
#include "stand_in_kernel.cuh"
#include "support/gpu.hpp"

using namespace gantry_test;
using gantry::errc;
using model_type = gantry::aitemplate::model<residual>;

static __global__ void trap() { __trap(); }

static std::string stand_in_model() { return stand_in::on_gpu(STAND_IN_MODEL); }

static void on_real_model(void (*check)(const std::string& path)) {
  const char* folder = std::getenv("GANTRY_AITEMPLATE_DIR");
  if (folder == nullptr) return skip("set GANTRY_AITEMPLATE_DIR to run real AITemplate output");
  check(std::string(folder) + "/model.so");
}

/// Small integers, so that every result is exact in half precision.
static gantry::device_buffer<__half> cycle(std::size_t length, std::size_t period) {
  std::vector<__half> host(length);
  for (std::size_t i = 0; i < length; ++i) host[i] = static_cast<float>(i % period);
  return to_device(host);
}

struct loaded : with_stream {
  gantry::device_buffer<__half> x = cycle(512, 11), skip = cycle(512, 13), bias = cycle(64, 7),
                                root = cycle(64, 5);
  model_type model;

  explicit loaded(const std::string& path) : model(gantry::aitemplate::load<residual>(on, path)) {
    model.constants<weights>()(on, bias, root);
  }

  matrix rows_of_skip(std::int64_t batch) { return {skip.data(), {batch, 64}}; }

  /// Counts the wrong elements of an output that began as zeros. The rest must still be zero.
  static int mistakes(const gantry::device_buffer<__half>& y, int batch, int scale = 2,
                      int root_period = 5) {
    int count = 0, i = 0;
    for (const __half got : to_host(y)) {
      const int r = i % 64 % root_period;
      const int expected = i < batch * 64 ? i % 11 * scale + i % 13 + i % 64 % 7 + r * r : 0;
      if (__half2float(got) != static_cast<float>(expected)) ++count;
      ++i;
    }
    return count;
  }
};

static void check_results(const std::string& path) {
  loaded it(path);
  for (const int batch : {1, 4, 8}) {
    auto y = cycle(512, 1);
    const auto shapes = it.model(it.on, it.rows_of_skip(batch), it.x, y);
    CHECK(shapes.of<"y">() == std::array<std::int64_t, 2>{batch, 64});
    CHECK(loaded::mistakes(y, batch) == 0);
  }

  // A bound constant and a folded one, after runs; then a refused change, which loses neither.
  auto y = cycle(512, 1);
  const auto threes = to_device(std::vector<__half>(64, 3.0f)), root = cycle(64, 9);
  it.model.set_constant(it.on, "scale", threes);
  it.model.set_constant(it.on, "root", root);
  check_refused(it.model.try_set_constant(it.on, "bias", halves(y.data(), 32)),
                errc::shape_mismatch, "'bias' has 32 elements");
  it.model(it.on, it.rows_of_skip(8), it.x, y);
  CHECK(loaded::mistakes(y, 8, 3, 9) == 0);
}

static void check_refusals(const std::string& path) {
  loaded it(path);
  auto y = cycle(512, 1);
  const matrix four = it.rows_of_skip(4);
  check_refused(it.model.try_call(it.on, four, it.x, halves(y.data(), 64)), errc::buffer_too_small,
                "'y' holds 64 elements");
  check_refused(it.model.try_call(it.on, four, matrix(it.x.data(), {8, 64}), y),
                errc::shape_mismatch, "with batch = 4");
  using narrower = gantry::out<"y", __half, gantry::shape<"batch", 32>>;
  check_refused(
      gantry::aitemplate::try_load<gantry::signature<x_rows, skip_rows, narrower>>(it.on, path),
      errc::signature_mismatch, "largest shape for it is (8, 64)");
  check_refused(it.model.try_set_constant(it.on, "bias", gantry::device_buffer<float>(32)),
                errc::signature_mismatch, "the model's are __half");
  check_refused(gantry::aitemplate::load<residual>(it.on, path).try_call(it.on, four, it.x, y),
                errc::null_pointer, "no value for the constants");
  const std::size_t nodes = it.capture_and_run([&] {
    check_refused(it.model.try_call(it.on, four, it.x, y), errc::unsupported, "cannot be captured");
  });
  CHECK(nodes == 0);
  CHECK(loaded::mistakes(y, 0) == 0);
  it.model(it.on, four, it.x, y);
  CHECK(loaded::mistakes(y, 4) == 0);
}

static void check_threads(const std::string& path) {
  loaded it(path);
  std::vector<gantry::device_buffer<__half>> outputs(8);
  for (auto& y : outputs) y = cycle(512, 1);
  std::atomic<int> failed = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      threads.emplace_back([&, i] {
        const matrix rows = it.rows_of_skip(static_cast<std::int64_t>(i) + 1);
        for (int round = 0; round < 100; ++round) {
          failed += !it.model.try_call(gantry::per_thread_stream, rows, it.x, outputs[i]).ok();
        }
      });
    }
    it.model.set_constant(it.on, "bias", it.bias);
  }
  CHECK(failed == 0);
  int batch = 0;
  for (const auto& y : outputs) CHECK(loaded::mistakes(y, ++batch) == 0);
}

/// If a call waited for its stream, this would never end.
static void check_no_wait(const std::string& path) {
  loaded it(path);
  auto y = cycle(512, 1);
  it.model(it.on, it.rows_of_skip(4), it.x, y);
  REQUIRE_CUDA(cudaStreamSynchronize(it.on));
  std::atomic<bool> released = false;
  const auto hold = [](void* flag) {
    while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
  };
  REQUIRE_CUDA(cudaLaunchHostFunc(it.on, hold, &released));
  for (const int batch : {4, 8})
    check_ok(it.model.try_call(it.on, it.rows_of_skip(batch), it.x, y));
  released = true;
  CHECK(loaded::mistakes(y, 8) == 0);
}

/// A real container aborts the process if it is destroyed at any of these times.
static void check_late_destruction(const std::string& path) {
  static std::optional<model_type> outlives_the_runtime;
  std::optional model = gantry::aitemplate::load<residual>(gantry::legacy_stream, path);
  REQUIRE_CUDA(cudaDeviceReset());
  model = gantry::aitemplate::load<residual>(gantry::legacy_stream, path);
  outlives_the_runtime = model;
}

static void check_fault(const std::string& path) {
  const auto model = gantry::aitemplate::load<residual>(gantry::legacy_stream, path);
  auto buffer = cycle(64, 1);
  const matrix row(buffer.data(), {1, 64});
  model.constants<weights>()(gantry::legacy_stream, buffer, buffer);
  trap<<<1, 1>>>();
  REQUIRE(cudaDeviceSynchronize() != cudaSuccess);
  check_refused(model.try_call(gantry::legacy_stream, row, row, row), errc::earlier_fault,
                "faulted");
}

#define MODEL_CASE(title, check, decorator)                                                  \
  TEST_CASE("stand-in: " title* doctest::test_suite(decorator)) { check(stand_in_model()); } \
  TEST_CASE("real: " title* doctest::test_suite(decorator)) { on_real_model(check); }

MODEL_CASE("results follow the batch and the constants", check_results, "")
MODEL_CASE("refused runs write nothing", check_refusals, "")
MODEL_CASE("threads share one model", check_threads, "")
MODEL_CASE("a run does not wait for its stream", check_no_wait, "")
MODEL_CASE("a model may outlive a reset and main", check_late_destruction, "")
MODEL_CASE("a model may be destroyed after a fault", check_fault, "faulting")
