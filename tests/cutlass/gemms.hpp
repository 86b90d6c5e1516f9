// The GEMMs under test behind one plain interface, so that their kernels are compiled once, and the
// same cases run on all of them. Every element is a half.
#pragma once

#include <cstdint>
#include <functional>
#include <launch.hpp>
#include <vector>

namespace gantry_test {

/// As `cutlass::gemm::GemmUniversalMode`.
enum class gemm_mode { single, parallel_slices, batched, tables, grouped };

struct matrix {
  std::uint16_t* data = nullptr;
  std::int64_t leading = 0;
  std::int64_t batch_stride = 0;
};

struct gemm_spec {
  int m = 0, n = 0, k = 0;
  int count = 1;  ///< of slices or of batches, by the mode
  gemm_mode mode = gemm_mode::single;
  matrix a = {}, b = {}, c = {}, d = {};
  float alpha = 2, beta = -1;
  const float* alpha_ptr = nullptr;
  const float* beta_ptr = nullptr;
};

constexpr std::pair<matrix gemm_spec::*, const char*> operands[] = {
    {&gemm_spec::a, "A"}, {&gemm_spec::b, "B"}, {&gemm_spec::c, "C"}, {&gemm_spec::d, "D"}};

using workspace_span = gantry::device_span<char>;
using relaunch = std::function<gantry::status(gantry::stream)>;

enum class gemm_family { basic, universal, stream_k, sm90 };

struct gemm_under_test {
  std::string name;
  gemm_family family;
  bool a_by_rows, b_by_rows, d_by_rows;
  std::size_t (*workspace_size)(const gemm_spec&);
  gantry::status (*launch)(gantry::stream, const gemm_spec&, workspace_span);
  /// Throws `gantry::error`.
  relaunch (*prepare)(gantry::stream, const gemm_spec&, workspace_span);
  /// CUTLASS's own `Params` through plain `gantry::launch`; null where they are private.
  void (*launch_params)(gantry::stream, const gemm_spec&) = nullptr;

  /// Dense matrices, with no addresses yet.
  gemm_spec dense(int m, int n, int k, int count = 1, gemm_mode mode = gemm_mode::single) const {
    const auto shaped = [](bool by_rows, std::int64_t rows, std::int64_t columns) {
      return matrix{nullptr, by_rows ? columns : rows, rows * columns};
    };
    const matrix output = shaped(d_by_rows, m, n);
    return {m, n, k, count, mode, shaped(a_by_rows, m, k), shaped(b_by_rows, k, n), output, output};
  }
};

/// Each program links one definition: that of the 2.x GEMMs, or that of the SM90 ones.
std::vector<gemm_under_test> gemms();

}  // namespace gantry_test
