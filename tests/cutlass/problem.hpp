// A GEMM's operands on the GPU, and the result that cuBLAS gives for them.
#pragma once

#include <cublas_v2.h>

#include <random>

#include "gemms.hpp"
#include "support/gpu.hpp"

namespace gantry_test {

using half_buffer = gantry::device_buffer<std::uint16_t>;

inline std::vector<float> download(const half_buffer& buffer) {
  const auto halves = to_host(reinterpret_cast<const __half*>(buffer.data()), buffer.size());
  return {halves.begin(), halves.end()};
}

/// Each operand is an allocation of exactly its footprint, filled with -1, 0 and 1. Sums of those
/// are exact in any order, so results are compared exactly, and so is the padding around them.
class gpu_problem {
 public:
  gpu_problem(const gemm_under_test& gemm, const gemm_spec& shape) : spec(shape), gemm_(gemm) {
    a = fill(spec.a, gemm.a_by_rows, spec.m, spec.k);
    b = fill(spec.b, gemm.b_by_rows, spec.k, spec.n);
    c = fill(spec.c, gemm.d_by_rows, spec.m, spec.n);
    d = fill(spec.d, gemm.d_by_rows, spec.m, spec.n);
    if (spec.k != 0) workspace = gantry::device_buffer<char>(gemm.workspace_size(spec));
    expected_ = reference();
    spoil();
  }

  /// Undoes a run, and leaves the workspace as another GEMM might.
  void spoil() {
    copy_c_to_d();
    if (workspace.size() != 0) REQUIRE_CUDA(cudaMemset(workspace.data(), 1, workspace.size()));
    REQUIRE_CUDA(cudaDeviceSynchronize());
  }

  gantry::status launch(gantry::stream stream) { return gemm_.launch(stream, spec, workspace); }
  bool is_solved() const { return download(d) == expected_; }
  bool is_untouched() const { return download(d) == download(c); }

  gemm_spec spec;
  half_buffer a, b, c, d;
  gantry::device_buffer<char> workspace;

 private:
  int batches() const { return spec.mode == gemm_mode::batched ? spec.count : 1; }

  half_buffer fill(matrix& operand, bool by_rows, std::int64_t rows, std::int64_t columns) {
    if (rows == 0 || columns == 0) return {};
    const std::int64_t size = (batches() - 1) * operand.batch_stride +
                              ((by_rows ? rows : columns) - 1) * operand.leading +
                              (by_rows ? columns : rows);
    const std::uint16_t choices[] = {0xBC00, 0, 0x3C00};
    std::vector<std::uint16_t> values(static_cast<std::size_t>(size));
    for (std::uint16_t& value : values) value = choices[random_() % 3];
    half_buffer made = to_device(values);
    operand.data = made.data();
    return made;
  }

  void copy_c_to_d() {
    REQUIRE(cudaMemcpy(d.data(), c.data(), 2 * c.size(), cudaMemcpyDefault) == cudaSuccess);
  }

  /// cuBLAS writes columns, so an output by rows is the product of the transposes.
  std::vector<float> reference() {
    copy_c_to_d();
    const bool swap = gemm_.d_by_rows;
    const matrix& left = swap ? spec.b : spec.a;
    const matrix& right = swap ? spec.a : spec.b;
    const auto op = [&](bool by_rows) { return by_rows != swap ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const auto leading = [](const matrix& of) {
      return of.leading > 0 ? static_cast<int>(of.leading) : 1;
    };
    cublasHandle_t handle = nullptr;
    REQUIRE(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    REQUIRE(cublasGemmStridedBatchedEx(
                handle, op(swap ? gemm_.b_by_rows : gemm_.a_by_rows),
                op(swap ? gemm_.a_by_rows : gemm_.b_by_rows), swap ? spec.n : spec.m,
                swap ? spec.m : spec.n, spec.k, &spec.alpha, left.data, CUDA_R_16F, leading(left),
                left.batch_stride, right.data, CUDA_R_16F, leading(right), right.batch_stride,
                &spec.beta, spec.d.data, CUDA_R_16F, leading(spec.d), spec.d.batch_stride,
                batches(), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS);
    std::vector<float> result = download(d);
    cublasDestroy(handle);
    REQUIRE(result != download(c));
    return result;
  }

  const gemm_under_test& gemm_;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): runs must repeat
  std::vector<float> expected_;
};

}  // namespace gantry_test
