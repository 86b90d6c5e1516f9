// CUTLASS and cuBLAS in a replay's body.
#include <gantry/replay.hpp>

#include "problem.hpp"

namespace gantry_test {

TEST_CASE_FIXTURE(with_stream, "GEMMs are replayed, and one with a workspace is launched between") {
  bool strict = false;
  SUBCASE("as usual") {}
  SUBCASE("strictly") { strict = true; }
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem first(gemm, gemm.dense(128, 192, 64));
    gpu_problem second(gemm, gemm.dense(256, 64, 32));
    gpu_problem split(gemm, gemm.dense(256, 128, 2048, 4));
    const unsigned without_workspace =
        first.workspace.size() + second.workspace.size() == 0 ? 8 : 0;
    gantry::replay step({.strict = strict});
    for (gpu_problem* chosen : {&first, &second, &first}) {
      chosen->spoil();
      split.spoil();
      step(on, [&](gantry::stream s) {
        for (int i = 0; i < 9; ++i) check_ok((i == 4 ? split : *chosen).launch(s));
      });
      CHECK(chosen->is_solved());
      CHECK(split.is_solved());
    }
    CHECK(step.counts().replayed >= 2 * without_workspace);
  }
}

TEST_CASE_FIXTURE(with_stream, "cuBLAS keeps its order in a replay, on either handle") {
  const gemm_under_test gemm = gemms()[0];
  gpu_problem problem(gemm, gemm.dense(128, 128, 64));
  half_buffer square(128 * 128);
  cublasHandle_t blas = nullptr;
  REQUIRE(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
  bool takes_native = false;
  // cuBLAS reads what the GEMMs before it wrote, and those after it overwrite that.
  const auto body = [&](gantry::stream s) {
    gemm_spec other = problem.spec;
    other.alpha = 1;
    for (int i = 0; i < 4; ++i) check_ok(problem.launch(s));
    CHECK(cublasSetStream(blas, takes_native ? s.native() : on) == CUBLAS_STATUS_SUCCESS);
    const float one = 1, zero = 0;
    CHECK(cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 128, 128, 128, &one, problem.d.data(),
                       CUDA_R_16F, 128, problem.c.data(), CUDA_R_16F, 128, &zero, square.data(),
                       CUDA_R_16F, 128, CUBLAS_COMPUTE_32F,
                       CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS);
    for (int i = 0; i < 4; ++i) check_ok(gemm.launch(s, other, {}));
  };
  std::vector<std::vector<float>> results;
  for (const bool native : {false, true}) {
    takes_native = native;
    gantry::replay step;
    for (int round = 0; round < 3; ++round) {
      REQUIRE_CUDA(cudaMemset(square.data(), 0, 2 * square.size()));
      problem.spoil();
      check_ok(step.try_call(on, body));
      results.push_back(download(square));
    }
    CHECK(step.counts().replayed == 2 * 4);
  }
  body(on);
  for (const std::vector<float>& each : results) CHECK(each == download(square));
  cublasDestroy(blas);
}

}  // namespace gantry_test
