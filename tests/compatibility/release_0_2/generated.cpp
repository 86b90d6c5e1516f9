// A program's use of the headers in written/, which `gantry bind` made of a static library with
// two source files and of an AITemplate build folder.
#include <doctest/doctest.h>

#include <gantry/aitemplate.hpp>

#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "support/stand_in_model.hpp"
#include "written/kernels.hpp"
#include "written/model.hpp"

namespace {

using gantry::errc;
using gantry_test::check_refused;

TEST_CASE("a header that release 0.2 generated from a library launches each file's kernels") {
  gantry::recorder dry;
  auto* data = reinterpret_cast<float*>(0x100000000000);
  frozen_library::fill(dry.stream(), {1, 32}, data, float3{});
  frozen_library::scale(dry.stream(), {1, 128}, data, data, 0.5, 32);
  CHECK(dry.launches().at(0).kernel().find("fill") != std::string::npos);
  CHECK(dry.launches().at(1).argument<int>(4) == 32);
  const auto* odd = reinterpret_cast<const float*>(0x100000000001);
  check_refused(frozen_library::scale.try_call(dry.stream(), {1, 128}, data, odd, 0.5, 32),
                errc::misaligned, "'arg2'");
  CHECK(frozen_library::plain.try_as<void(float*, int, float)>().ok());
  CHECK(frozen_library::plain.try_as<void(float*, int, int)>().code() == errc::signature_mismatch);
}

struct with_model {
  gantry_test::fake_driver gpu;
  cudaStream_t on = gpu.stream();
  __half *a = gpu.allocate<__half>(1024), *b = gpu.allocate<__half>(1024);
};

TEST_CASE_FIXTURE(with_model, "a header that release 0.2 generated from a folder checks a model") {
  stand_in::open(FOLDER_MODEL).outputs = {{"y", stand_in::float16, {{8, "batch"}, {128}}},
                                          {"ones", stand_in::float16, {{8, "batch"}, {8}, {8}}},
                                          {"flat", stand_in::float16, {{512, "batch", 64}}}};
  const auto model = gantry::aitemplate::load<frozen_model::model_signature>(on, FOLDER_MODEL);
  model.constants<frozen_model::constants_signature>()(on, a, a);
  const auto run = [&](int rows, std::size_t ones) {
    return model.try_call(on, gantry::tensor_view<__half, 2>(a, {rows, 64}), a, b,
                          gantry::device_span<__half>(b, ones), b);
  };
  CHECK(run(3, 512).value().of<"flat">()[0] == 192);
  check_refused(run(3, 511), errc::buffer_too_small, "'ones'");
  check_refused(run(1, 512), errc::invalid_value, "batch >= 2");
}

TEST_CASE_FIXTURE(with_model,
                  "a header that release 0.2 generated from a folder checks an operator") {
  const auto operators = gantry::shared_library::load(FOLDER_MODEL).with_hidden();
  const auto gemm = gantry::bind<frozen_model::gemm_rcr_1_signature>(operators, "gemm_rcr_1");
  char* workspace = gpu.allocate<char>(frozen_model::workspace_bytes);
  std::int64_t four = 4, five = 5;
  // A stand-in operator throws, to show that the call passed its checks.
  check_refused(gemm.try_call(on, a, a, b, workspace, 1, &four, &four), errc::callee_threw,
                "reached");
  check_refused(gemm.try_call(on, a, a, b, workspace, 1, &four, &five), errc::invalid_value,
                "c_dim0 == a_dim0");
}

}  // namespace
