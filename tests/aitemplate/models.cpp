// AITemplate models against the stand-in driver and the stand-in model.
#include <optional>
#include <thread>

#include "descriptors.hpp"
#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "support/printed.hpp"
#include "support/stand_in_model.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;
using extents = std::array<std::int64_t, 2>;

struct with_model {
  fake_driver gpu;
  stand_in::model& library = stand_in::open(STAND_IN_MODEL);
  cudaStream_t on = gpu.stream();
  __half *x = gpu.allocate<__half>(1024), *skip = gpu.allocate<__half>(1024),
         *y = gpu.allocate<__half>(1024), *bias = gpu.allocate<__half>(64),
         *root = gpu.allocate<__half>(64);
  stand_in::run last;

  with_model() {
    library.on_run = [this](const stand_in::run& made) { last = made; };
  }

  template <class... Entries>
  status verify() const {
    return aitemplate::try_load<signature<Entries...>>(on, STAND_IN_MODEL);
  }

  template <class Signature = residual>
  aitemplate::model<Signature> load(aitemplate::options chosen = {}) const {
    const auto model = aitemplate::load<Signature>(on, STAND_IN_MODEL, chosen);
    model.template constants<weights>()(on, bias, root);
    return model;
  }

  status run(const aitemplate::model<residual>& model, int batch = 4) const {
    return model.try_call(on, matrix(skip, {batch, 64}), x, y);
  }
};

TEST_CASE_FIXTURE(with_model, "a model still runs after it was moved from") {
  auto model = aitemplate::load<residual>(on, std::string_view(STAND_IN_MODEL));
  model.constants<weights>()(on, bias, root);
  static_cast<void>(aitemplate::model<residual>(std::move(model)));
  check_ok(run(model));  // NOLINT(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
}

TEST_CASE_FIXTURE(with_model, "the debugging modes see a model's run") {
  const auto model = load();
  set_debug("log");
  check_says(standard_error_of([&] { check_ok(run(model)); }), {"in.so', cksum ", "shape (4, 64)"});
  set_debug("");
}

TEST_CASE_FIXTURE(with_model, "tensors reach the model by name, and a run does not wait") {
  const auto model = load();
  CHECK(model.evidence() == evidence_level::types);
  gpu.calls.clear();
  for (const int batch : {1, 8, 3}) {
    const auto shapes =
        model(on, matrix(skip, {batch, 64}), matrix(x, {batch, 64}), halves(y, 512));
    CHECK(shapes.of<"y">() == extents{batch, 64});
    CHECK(last.dimensions["batch"] == batch);
  }
  CHECK(last.buffers == std::map<std::string, void*>{
                            {"x", x}, {"skip", skip}, {"y", y}, {"bias", bias}, {"root", root}});
  CHECK(last.stream == on);
  CHECK_FALSE(last.waits);
  CHECK(gpu.count("cuCtxSynchronize") == 0);
}

TEST_CASE_FIXTURE(with_model, "a small output, or inputs that disagree, never run") {
  const auto model = load();
  const matrix four(skip, {4, 64});
  check_refused(model.try_call(on, four, x, halves(y, 64)), errc::buffer_too_small,
                "stand in.so: argument 3 'y' holds 64 elements, but batch = 4 (from 'skip') needs "
                "256 (models.cpp:");
  check_refused(model.try_call(on, four, x, matrix(y, {1, 64})), errc::shape_mismatch,
                "'y' has shape (1, 64), but needs (batch, 64) with batch = 4");
  check_refused(model.try_call(on, four, x, gpu.allocate<__half>(255)), errc::buffer_too_small,
                "'y' holds 255 elements");
  check_refused(model.try_call(on, four, matrix(x, {8, 64}), y), errc::shape_mismatch,
                "'x' has shape (8, 64), but needs (batch, 64) with batch = 4 (from 'skip')");
  CHECK(library.runs == 0);
  check_ok(model.try_call(on, four, matrix(x, {4, 64}), halves(y, 256)));
  CHECK(library.runs == 1);
}

TEST_CASE_FIXTURE(with_model, "a model's buffers get every check of a launch") {
  const auto model = load();
  const matrix four(skip, {4, 64});
  alignas(16) __half on_host[256];
  check_refused(model.try_call(on, four, &on_host[0], y), errc::invalid_pointer, "not GPU memory");
  check_refused(model.try_call(on, four, x + 1, y), errc::misaligned, "aligned to 16");
  check_refused(model.try_call(on, four, matrix(x, {4, 64}, {128, 1}), y), errc::shape_mismatch,
                "needs dense strides");
  check_refused(run(model, 9), errc::shape_mismatch,
                "'skip' has shape (9, 64), but the model's largest is (8, 64)");
  check_refused(model.try_call(on, skip, x, y), errc::shape_mismatch,
                "'skip' does not say its extent on axis 0 (batch)");
  CHECK(model(on, matrix(nullptr, {0, 64}), halves(), halves()).of<"y">() == extents{0, 64});
  CHECK(library.runs == 0);
}

TEST_CASE_FIXTURE(with_model, "a scalar may give the batch") {
  const auto model = load<signature<y_rows, scalar<"batch", int>, x_rows, skip_rows>>();
  CHECK(model(on, y, 5, x, skip).of<"y">() == extents{5, 64});
  check_refused(model.try_call(on, y, -1, x, skip), errc::invalid_value, "negative size");
  check_refused(model.try_call(on, y, 9, x, skip), errc::shape_mismatch, "largest is (8, 64)");
}

TEST_CASE_FIXTURE(with_model, "a descriptor that disagrees with the model is refused at load") {
  const auto refused = [](const status& outcome, const char* words) {
    check_refused(outcome, errc::signature_mismatch, words);
  };
  refused(verify<x_rows, in<"skp", __half, rows>, y_rows>(),
          "argument 2 'skp' is no input of the model, whose inputs are 'x', 'skip'");
  refused(verify<x_rows, y_rows>(), "the descriptor lacks the model's input 'skip'");
  refused(verify<x_rows, skip_rows, out<"y", float, rows>>(),
          "'y' has elements of float, but the model's are __half");
  refused(verify<x_rows, skip_rows, out<"y", __half, shape<"64*batch">>>(), "'y' has rank 1");
  refused(verify<x_rows, skip_rows, out<"y", __half, shape<"batch", 32>>>(),
          "'y' has 32 on axis 1, but the model's largest shape for it is (8, 64)");
  library.outputs[0].axes[0] = {16, "batch", 2};
  refused(verify<skip_rows, x_rows, y_rows>(),
          "'y' reaches 8 on axis 0, but the model's largest shape for it is (16, 64); batch is at "
          "most 8 in 'skip'");
  CHECK(library.containers == 0);
  check_ok(verify<skip_rows, x_rows, out<"y", __half, shape<"2*batch", 64>>>());
}

TEST_CASE_FIXTURE(with_model, "an output's unknown extent needs room for the model's largest") {
  library.inputs = {{"ids", stand_in::int64, {{8, "n"}}}, {"mask", stand_in::boolean, {}}};
  library.outputs = {{"count", stand_in::int32, {}}, {"pairs", stand_in::float32, {{16, "n", 2}}}};
  const auto model = load<signature<in<"ids", long long, shape<"_">>, in<"mask", bool, shape<>>,
                                    out<"pairs", float, shape<"_">>, out<"count", int, shape<>>>>();
  const tensor_view<long long, 1> ids(gpu.allocate<long long>(3), {3});
  bool* mask = gpu.allocate<bool>(1);
  int* count = gpu.allocate<int>(1);
  check_refused(model.try_call(on, ids, mask, gpu.allocate(15), count), errc::buffer_too_small,
                "'pairs' holds 15 elements, but its shape needs 16");
  const auto shapes = model(on, ids, mask, gpu.allocate(16), count);
  CHECK(shapes.size() == 2);
  CHECK(shapes.of<"pairs">()[0] == 6);
  CHECK(shapes[0].size() == 1);
  CHECK(shapes.of<"count">().empty());
  CHECK(last.buffers["count"] == count);
}

TEST_CASE_FIXTURE(with_model, "an output tied to the wrong dimension is reported after the run") {
  library.inputs[1].axes[0].name = library.outputs[0].axes[0].name = "other";
  const auto model = load<signature<x_rows, in<"skip", __half, shape<"_", 64>>, y_rows>>();
  check_ok(model.try_call(on, matrix(x, {4, 64}), matrix(skip, {4, 64}), y));
  check_refused(model.try_call(on, matrix(x, {2, 64}), matrix(skip, {4, 64}), y),
                errc::signature_mismatch,
                "for shape (2, 64), but the model ran and writes (4, 64)");
}

TEST_CASE_FIXTURE(with_model, "unbound constants must be set, and are checked like arguments") {
  const auto model = aitemplate::load<residual>(on, STAND_IN_MODEL);
  check_refused(run(model), errc::null_pointer, "no value for the constants 'bias', 'root'");
  check_refused(model.constants<weights>().try_call(on, halves(bias, 32), root),
                errc::buffer_too_small, "argument 1 'bias' holds 32 elements");
  check_refused(model.try_set_constant(on, "gain", halves(bias, 64)), errc::signature_mismatch,
                "'gain' is no constant of the model, whose constants are 'scale', 'bias', 'root'");
  check_refused(model.try_set_constant(on, "bias", device_span<float>(gpu.allocate(32), 32)),
                errc::signature_mismatch, "has elements of float, but the model's are __half");
  check_refused(model.try_set_constant(on, "bias", halves(bias, 65)), errc::buffer_too_small,
                "its allocation ends after 64");
  model.set_constant(on, "bias", halves(bias, 64));
  check_refused(run(model), errc::null_pointer, "no value for the constant 'root'");
  model.set_constant(on, "root", matrix(root, {8, 8}));
  check_ok(run(model));
}

TEST_CASE_FIXTURE(with_model, "constants change all together or not at all") {
  using second_is_short = signature<in<"scale", __half, shape<64>>, in<"root", __half, shape<32>>>;
  const auto model = load();
  for (int round = 0; round < 2; ++round) {  // before the first run, and after it
    check_refused(model.constants<second_is_short>().try_call(on, x, x), errc::shape_mismatch,
                  "argument 2 'root' has 32 elements of __half, which is not what the model needs");
    check_ok(run(model));
    CHECK_FALSE(last.buffers.contains("scale"));
    CHECK(last.buffers["root"] == root);
  }
  library.on_call = [](const std::string& call) { return call != "fold"; };
  check_refused(model.try_set_constant(on, "bias", halves(y, 64)), errc::cuda_failure, "not fold");
  library.on_call = nullptr;
  model.set_constant(on, "scale", halves(x, 64));
  check_ok(run(model));
  CHECK(last.buffers["scale"] == x);
  CHECK(last.buffers["bias"] == bias);
  CHECK(library.containers == 1);
}

TEST_CASE_FIXTURE(with_model, "a model lives on its stream's device until its last copy goes") {
  library.constants.clear();
  gpu.set_device(0);
  cudaStream_t far = gpu.stream(1);
  std::string seen;
  library.on_call = [&](const std::string& call) {
    seen += call + std::to_string(fake_gpu::current()->ordinal) + " ";
    return true;
  };
  std::optional model = aitemplate::load<residual>(far, STAND_IN_MODEL);
  std::optional copy = model;
  model.reset();
  const matrix there(gpu.allocate<__half>(64, 1), {1, 64});
  check_refused(run(*copy), errc::wrong_device,
                "loaded on device 1, but the stream is on device 0");
  check_refused(copy->try_call(far, there, x, there), errc::wrong_device, "'x' is on device 0");
  check_ok(copy->try_call(far, there, there, there));
  copy.reset();
  CHECK(seen == "create1 fold1 run1 delete1 ");
  CHECK(fake_gpu::current()->ordinal == 0);
}

TEST_CASE_FIXTURE(with_model, "after a reset or a fault, a model neither runs nor frees" *
                                  doctest::test_suite("leaking")) {
  SUBCASE("reset") {
    const auto model = load();
    gpu.reset(0);
    gpu.set_device(0);
    check_refused(run(model), errc::wrong_device, "before a reset");
  }
  SUBCASE("fault") {
    const auto model = load();
    gpu.sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    check_refused(run(model), errc::earlier_fault, "earlier work");
  }
  CHECK(library.runs == 0);
  CHECK(library.containers == 1);
}

TEST_CASE_FIXTURE(with_model, "a capture, a model's own failure and a wrong file are refused") {
  const auto model = load();
  check_refused(model.try_call(gpu.stream(0, true), matrix(skip, {4, 64}), x, y), errc::unsupported,
                "cannot be captured");
  library.on_call = [](const std::string&) { return false; };
  check_refused(run(model), errc::cuda_failure, "printed its reason on standard error");
  const auto loading = [&](const char* path, int runtimes = 1) -> status {
    return aitemplate::try_load<residual>(on, path, {runtimes});
  };
  check_refused(loading(STAND_IN_MODEL), errc::cuda_failure, "could not be set up");
  check_refused(loading(STAND_IN_MODEL, 0), errc::invalid_value, "1 to 256 runtimes, not 0");
  check_refused(loading("/no/such/model.so"), errc::unreadable_file, "/no/such/model.so");
  check_refused(loading("libm.so.6"), errc::name_not_found, "no AITemplateModelContainerCreate");
}

TEST_CASE_FIXTURE(with_model, "no more threads enter than there are runtimes") {
  const auto model = load({.runtimes = 2});
  CHECK(library.runtimes == 2);
  std::atomic<int> inside = 0, crowded = 0, failed = 0;
  library.on_run = [&](const stand_in::run&) {
    crowded += ++inside > 2;
    std::this_thread::yield();
    --inside;
  };
  library.on_call = [&](const std::string& call) { return call == "run" || inside == 0; };
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 50; ++i) failed += !run(model).ok();
      });
    }
    for (int i = 0; i < 20; ++i) model.set_constant(on, "scale", halves(x, 64));
  }
  CHECK(crowded == 0);
  CHECK(failed == 0);
  CHECK(library.runs == 300);
  library.on_call = nullptr;
}

TEST_CASE_FIXTURE(with_model, "a recorder checks and keeps a model's calls with no GPU") {
  recorder dry;
  {
    const auto model = aitemplate::load<residual>(dry.stream(), STAND_IN_MODEL);
    CHECK(model.evidence() == evidence_level::none);
    model.constants<weights>()(dry.stream(), bias, root);
    const matrix four(skip, {4, 64});
    CHECK(model(dry.stream(), four, x, y).of<"y">() == extents{4, 64});
    check_refused(model.try_call(dry.stream(), four, x, halves(y, 64)), errc::buffer_too_small,
                  "'y'");
    check_refused(run(model), errc::unsupported, "loaded on a recorder's stream");
    CHECK(library.containers == 0);
  }
  REQUIRE(dry.launches().size() == 1);
  CHECK(dry.launches()[0].kernel() == "stand in.so");
  CHECK(dry.launches()[0].argument<__half*>(3) == y);
}

}  // namespace
