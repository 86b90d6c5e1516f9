// The descriptors that `gantry bind` writes for the stand-in build folder, against its library.
#include <filesystem>

#include "descriptors.hpp"
#include "stand_in_folder.hpp"
#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "support/stand_in_model.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct with_folder {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  __half *a = gpu.allocate<__half>(1024), *b = gpu.allocate<__half>(1024),
         *c = gpu.allocate<__half>(1024);
  shared_library operators = shared_library::load(IN_FOLDER).with_hidden();

  template <class Signature>
  aitemplate::model<Signature> load_from(const char* path) const {
    stand_in::open(path).outputs = {{"y", stand_in::float16, {{8, "batch"}, {128}}},
                                    {"ones", stand_in::float16, {{8, "batch"}, {8}, {8}}},
                                    {"flat", stand_in::float16, {{512, "batch", 64}}}};
    const auto model = aitemplate::load<Signature>(on, path);
    model.template constants<folder::constants_signature>()(on, a, b);
    return model;
  }
};

using by_hand =
    signature<x_rows, skip_rows, out<"y", __half, shape<"batch", 128>>,
              out<"ones", __half, shape<"batch", 8, 8>>, out<"flat", __half, shape<"64*batch">>>;

/// A stand-in operator throws, to show that the call passed its checks and found the function.
void check_reached(const status& outcome, const char* words) {
  check_refused(outcome, errc::callee_threw, words);
}

TEST_CASE_FIXTURE(with_folder, "a generated descriptor ties a model's tensors to the batch") {
  const auto model = load_from<folder::model_signature>(IN_FOLDER);
  const auto run = [&](int batch, halves skip, halves y, halves flat) {
    return model.try_call(on, matrix(a, {batch, 64}), skip, y, halves(c, 512), flat);
  };
  const auto shapes = run(3, {b, 192}, {c, 384}, {c, 192}).value();
  CHECK(shapes.of<"ones">() == std::array<std::int64_t, 3>{3, 8, 8});
  CHECK(shapes.of<"flat">()[0] == 192);
  check_refused(run(3, {b, 191}, {c, 384}, {c, 192}), errc::buffer_too_small, "'skip'");
  check_refused(run(3, {b, 192}, {c, 383}, {c, 192}), errc::buffer_too_small, "'y'");
  check_refused(run(3, {b, 192}, {c, 384}, {c, 191}), errc::buffer_too_small, "'flat'");
  check_refused(run(1, {b, 192}, {c, 384}, {c, 192}), errc::invalid_value, "batch >= 2");
  check_refused(model.constants<folder::constants_signature>().try_call(on, matrix(a, {4, 16}), b),
                errc::shape_mismatch, "needs (8, 8)");
}

TEST_CASE_FIXTURE(with_folder, "a filled output needs its largest size, where that can be known") {
  const auto run = [&](const auto& model, std::size_t ones) -> status {
    return model.try_call(on, matrix(a, {4, 64}), b, halves(c, 512), halves(c, ones),
                          halves(c, 256));
  };
  const auto beside_sources = load_from<by_hand>(IN_FOLDER);
  check_refused(run(beside_sources, 256), errc::buffer_too_small,
                "'ones' holds 256 elements, but its shape needs 512; the model fills");
  check_ok(run(beside_sources, 512));

  const std::string moved = std::filesystem::path(IN_FOLDER).parent_path() += ".so";
  std::filesystem::copy_file(IN_FOLDER, moved, std::filesystem::copy_options::overwrite_existing);
  check_refused(run(load_from<folder::model_signature>(moved.c_str()), 256), errc::buffer_too_small,
                "'ones' holds 256 elements");
  check_ok(run(load_from<by_hand>(moved.c_str()), 256));
}

TEST_CASE_FIXTURE(with_folder, "the sources of another model say nothing of this one's outputs") {
  stand_in::open(IN_FOLDER).outputs.push_back({"ones", stand_in::float16, {{8, "batch"}, {64}}});
  using other = signature<x_rows, skip_rows, y_rows, out<"ones", __half, rows>>;
  const auto model = aitemplate::load<other>(on, IN_FOLDER);
  model.constants<weights>()(on, a, b);
  check_ok(model.try_call(on, matrix(a, {4, 64}), b, c, halves(c, 256)));
}

TEST_CASE_FIXTURE(with_folder, "an operator's numbers must be those of the model's own call") {
  const auto scale =
      bind<folder::invoke_fused_elementwise_0_signature>(operators, "invoke_fused_elementwise_0");
  CHECK(scale.evidence() == evidence_level::types);
  check_reached(scale.try_call(on, halves(c, 256), a, halves(b, 64), 4, 256), "6 values");
  check_refused(scale.try_call(on, c, a, b, 4, 512), errc::invalid_value, "n_elements == 64*batch");
  check_refused(scale.try_call(on, c, a, b, 9, 576), errc::invalid_value, "'batch'");

  const auto gemm = bind<folder::gemm_rcr_1_signature>(operators, "gemm_rcr_1");
  std::int64_t four = 4, five = 5;
  check_reached(gemm.try_call(on, a, b, halves(c, 256), halves(a, 512), 1, &four, &four),
                "8 values");
  check_refused(gemm.try_call(on, a, b, halves(c, 255), a, 1, &four, &four), errc::buffer_too_small,
                "'c_ptr'");
  check_refused(gemm.try_call(on, a, b, c, halves(a, 511), 1, &four, &four), errc::buffer_too_small,
                "'workspace'");
  check_refused(gemm.try_call(on, a, b, c, a, 2, &four, &four), errc::invalid_value, "'split_k'");
  check_refused(gemm.try_call(on, a, b, c, a, 1, &four, &five), errc::invalid_value,
                "c_dim0 == a_dim0");
}

TEST_CASE_FIXTURE(with_folder, "group norm needs only its own workspace, and gives an extent") {
  const auto norm = bind<folder::groupnorm_2_signature>(operators, "groupnorm_2");
  std::int64_t height = 1, written = -1;
  const auto run = [&](std::size_t y, std::size_t workspace) {
    return norm.try_call(on, halves(c, y), a, b, nullptr, 4, &height, &written, 1e-3,
                         halves(a, workspace));
  };
  check_refused(run(256, 63), errc::buffer_too_small, "'workspace' holds 126 bytes");
  check_refused(run(255, 64), errc::buffer_too_small, "'output'");
  check_reached(run(256, 64), "8 values");
  CHECK(written == 1);
}

TEST_CASE_FIXTURE(with_folder, "an operator that writes a part or a fill needs the whole tensor") {
  const auto part = bind<folder::layernorm_3_signature>(operators, "layernorm_3");
  check_refused(part.try_call(on, halves(c, 256), a, 4), errc::buffer_too_small, "needs 512");
  check_reached(part.try_call(on, halves(c, 512), halves(a, 256), 4), "5 values");
  const void* inputs[] = {b};
  check_reached(
      bind<folder::concatenate_4_signature>(operators, "concatenate_4").try_call(on, c, inputs),
      "3 values");
  const auto fill = bind<folder::invoke_full_5_signature>(operators, "invoke_full_5");
  check_refused(fill.try_call(on, halves(c, 256)), errc::buffer_too_small, "needs 512");
  check_reached(fill.try_call(on, halves(c, 512)), "2 values");
}

}  // namespace
