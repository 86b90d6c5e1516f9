// Mistakes that only a driver can see are refused by name, with nothing enqueued.
#include "problem.hpp"

using namespace gantry_test;
using gantry::errc;

namespace {

/// Launches under capture, where even a memset would show as a node.
gantry::status without_trace(const gemm_under_test& gemm, const gemm_spec& spec,
                             workspace_span workspace) {
  const with_stream stream;
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  REQUIRE_CUDA(cudaStreamBeginCapture(stream.on, cudaStreamCaptureModeGlobal));
  gantry::status outcome = gemm.launch(stream.on, spec, workspace);
  REQUIRE_CUDA(cudaStreamEndCapture(stream.on, &graph));
  REQUIRE_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  cudaGraphDestroy(graph);
  CHECK(nodes == 0);
  CHECK(cudaGetLastError() == cudaSuccess);
  return outcome;
}

void check_refusal(const gantry::status& outcome, errc code, const std::string& operand) {
  INFO(outcome.message());
  CHECK(outcome.code() == code);
  CHECK(outcome.parameter() == operand);
}

}  // namespace

TEST_CASE("an operand that ends too soon") {
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    std::vector<gemm_spec> shapes = {gemm.dense(256, 128, 512, 2)};
    if (gemm.family != gemm_family::basic) {
      shapes.push_back(gemm.dense(256, 128, 64, 3, gemm_mode::batched));
    }
    for (const gemm_spec& shape : shapes) {
      gpu_problem problem(gemm, shape);
      for (const auto& [operand, name] : operands) {
        gemm_spec shifted = problem.spec, strided = problem.spec;
        (shifted.*operand).data += 8;
        (strided.*operand).leading += 8;
        check_refusal(without_trace(gemm, shifted, problem.workspace), errc::buffer_too_small,
                      name);
        check_refusal(without_trace(gemm, strided, problem.workspace), errc::buffer_too_small,
                      name);
      }
      check_ok(problem.launch(gantry::legacy_stream));
      CHECK(problem.is_solved());
    }
  }
}

TEST_CASE("an operand in host memory") {
  int reads_pageable = 0;
  cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0);
  if (reads_pageable != 0) return skip("this GPU reads pageable memory");
  alignas(16) static std::uint16_t host[64 * 64];
  const float scalar = 1;
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem problem(gemm, gemm.dense(64, 64, 64));
    const auto launch = [&](const gemm_spec& spec) {
      return gemm.launch(gantry::legacy_stream, spec, problem.workspace);
    };
    for (const auto& [operand, name] : operands) {
      gemm_spec wrong = problem.spec;
      (wrong.*operand).data = host;
      check_refusal(launch(wrong), errc::invalid_pointer, name);
    }
    gemm_spec wrong = problem.spec;
    wrong.alpha_ptr = &scalar;
    check_refusal(launch(wrong), errc::invalid_pointer, "alpha_ptr");
    CHECK(problem.is_untouched());
    check_ok(launch(problem.spec));
    CHECK(problem.is_solved());
  }
}

TEST_CASE("a workspace that is null, short or misaligned") {
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem problem(gemm, gemm.dense(256, 128, 2048, 4));
    char* data = problem.workspace.data();
    const std::size_t size = problem.workspace.size();
    const auto launch = [&](workspace_span given) {
      return without_trace(gemm, problem.spec, given);
    };
    check_refusal(launch({}), errc::null_pointer, "workspace");
    check_refusal(launch({data, size - 1}), errc::buffer_too_small, "workspace");
    check_refusal(launch({data + 16, size}), errc::buffer_too_small, "workspace");
    check_refusal(launch({data + 2, size}), errc::misaligned, "workspace");
    check_ok(problem.launch(gantry::legacy_stream));
    CHECK(problem.is_solved());
  }
}

TEST_CASE("a GEMM that was prepared for a recorder does not reach a GPU") {
  for (const gemm_under_test& gemm : gemms()) {
    gpu_problem problem(gemm, gemm.dense(64, 64, 64));
    gantry::recorder dry;
    const relaunch again = gemm.prepare(dry.stream(), problem.spec, problem.workspace);
    CHECK(again(gantry::legacy_stream).code() == errc::wrong_device);
    CHECK(problem.is_untouched());
  }
}
