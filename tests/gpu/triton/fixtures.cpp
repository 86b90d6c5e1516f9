// Every fixture gives the result that its Python source says.
#include <cuda_fp8.h>

#include <map>

#include "support.hpp"

namespace gantry_test {
namespace {

void run_negate(const fs::path& entry, cudaStream_t on) {
  const int n = entry.filename() == "negate_n1"    ? 1
                : entry.filename() == "negate_n16" ? 4992
                                                   : 5003;
  const auto src = patterned<__half>(n);
  gantry::device_buffer<__half> dst(n);
  load<kernels::negate>(entry)(on, gantry::cover(n, 1024), src, dst, n);
  CHECK(wrong_in(dst, [](int i) { return -pattern(i); }) == 0);
}

void run_bias_transpose(const fs::path& entry, cudaStream_t on) {
  const int tile = entry.filename() == "bias_transpose_small" ? 16 : 64;
  constexpr int rows = 100, cols = 75;
  const auto src = patterned<bfloat>(rows * cols);
  const auto bias = patterned<float>(cols);
  gantry::device_buffer<bfloat> dst(rows * cols);
  load<kernels::bias_transpose>(entry)(on, gantry::cover({rows, cols}, {tile, tile}), src, bias,
                                       dst, rows, cols);
  CHECK(wrong_in(dst, [](int i) {
          return pattern(i % rows * cols + i / rows) + pattern(i / rows);
        }) == 0);
}

template <class T, bool Transposed>
void run_matmul(const fs::path& entry, cudaStream_t on) {
  constexpr int m = 200, n = 144, k = 208;
  const auto lhs = patterned<T>(m * k);
  const auto rhs = patterned<T>(k * n);
  gantry::device_buffer<T> product(m * n);
  const gantry::status outcome =
      load<kernels::matmul<T>>(entry).try_call(on, gantry::grid(2, 2), lhs, rhs, product, m, n, k);
  if (entry.filename() == "matmul_sm80") {
    return check_refused(outcome, gantry::errc::wrong_architecture,
                         "sm_80, but the device is sm_90");
  }
  check_ok(outcome);
  const auto expected = [](int i) {
    float sum = 0;
    for (int d = 0; d < k; ++d) {
      sum += pattern(i / n * k + d) * pattern(Transposed ? i % n * k + d : d * n + i % n);
    }
    return sum;
  };
  CHECK(wrong_in(product, expected) == 0);
}

void run_scalars(const fs::path& entry, cudaStream_t on) {
  gantry::device_buffer<std::int64_t> ints(3);
  gantry::device_buffer<double> reals(3);
  load<kernels::scalars>(entry)(on, 1, ints, reals, true, -(1LL << 40), 4'000'000'000U, 0.125,
                                __half(-2.5F), 1e100);
  CHECK(to_host(ints) == std::vector<std::int64_t>{1, -(1LL << 40), 4'000'000'000});
  CHECK(to_host(reals) == std::vector<double>{0.125, -2.5, 1e100});
}

void run_narrow(const fs::path& entry, cudaStream_t on) {
  gantry::device_buffer<std::int64_t> ints(3);
  gantry::device_buffer<float> reals(1);
  load<kernels::narrow>(entry)(on, 1, ints, reals, -7, -30000, bfloat(1.5F), UINT64_MAX - 1);
  CHECK(to_host(ints) == std::vector<std::int64_t>{-7, -30000, -2});
  CHECK(to_host(reals)[0] == 1.5F);
}

void run_strided(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<float>(3000);
  if (entry.filename() == "strided") {
    auto dst = to_device(std::vector<float>(3000));
    load<kernels::unit_source>(entry)(on, gantry::cover(1000, 256), src, dst, 1, 3, 1000);
    CHECK(wrong_in(dst, [](int i) { return i % 3 == 0 ? pattern(i / 3) : 0; }) == 0);
  } else {
    gantry::device_buffer<float> dst(1000);
    load<kernels::unit_destination>(entry)(on, gantry::cover(1000, 256), src, dst, 3, 1, 1000);
    CHECK(wrong_in(dst, [](int i) { return pattern(3 * i); }) == 0);
  }
}

void run_optional(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<float>(1000);
  gantry::device_buffer<float> dst(1000);
  const float* extra = entry.filename() == "optional_extra" ? src.data() : nullptr;
  load<kernels::optional>(entry)(on, 4, src, extra, dst, 77, 1000);
  CHECK(wrong_in(dst, [&](int i) { return pattern(i) * (extra != nullptr ? 2.0F : 1.0F); }) == 0);
}

void run_tupled(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<float>(1000);
  gantry::device_buffer<float> dst(1000);
  load<kernels::tupled>(entry)(on, 4, src, 0.5, dst, 1000);
  CHECK(wrong_in(dst, [](int i) { return pattern(i) / 2; }) == 0);
}

void run_cluster2(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<int>(5000);
  gantry::device_buffer<int> dst(5000);
  load<kernels::cluster2>(entry)(on, gantry::cover(5000, 1024), src, dst, 5000);
  CHECK(wrong_in(dst, [](int i) { return static_cast<int>(pattern(i)) + i / 1024; }) == 0);
}

void run_device_desc(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<float>(100 * 80);
  gantry::device_buffer<float> dst(100 * 80);
  load<kernels::device_desc>(entry)(on, gantry::grid(4, 3), src, dst, 100, 80);
  CHECK(wrong_in(dst, [](int i) { return pattern(i) + 1; }) == 0);
}

/// From the left 72 columns of a wider matrix.
void run_host_desc(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<float>(100 * 80);
  gantry::device_buffer<float> dst(100 * 72);
  const gantry::status outcome = load<kernels::host_desc>(entry).try_call(
      on, gantry::grid(4, 3), gantry::tensor_view<const float, 2>(src.data(), {100, 72}, {80, 1}),
      gantry::tensor_view<float, 2>(dst.data(), {100, 72}), 0.5);
  if (entry.filename() == "host_desc_sm80") {
    return check_refused(outcome, gantry::errc::wrong_architecture,
                         "sm_80, but the device is sm_90");
  }
  check_ok(outcome);
  CHECK(wrong_in(dst, [](int i) { return pattern(i / 72 * 80 + i % 72) + 0.5F; }) == 0);
}

/// The caller encodes an `nvTmaDesc` itself.
void run_own_map(const fs::path& entry, cudaStream_t on) {
  auto src = patterned<float>(512);
  gantry::device_buffer<float> dst(512);
  CUtensorMap map;
  const cuuint64_t extent = 512, stride = 0;
  const cuuint32_t box = 128, step = 1;
  REQUIRE_CUDA(DRIVER_CALL(cuTensorMapEncodeTiled)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, src.data(), &extent, &stride, &box, &step,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  load<void(CUtensorMap, float*)>(entry)(on, 4, map, dst);
  CHECK(wrong_in(dst, pattern) == 0);
}

void run_fp8(const fs::path& entry, cudaStream_t on) {
  const auto src = patterned<__nv_fp8_e4m3>(128);
  gantry::device_buffer<__nv_fp8_e5m2> dst(128);
  load<void(const __nv_fp8_e4m3*, __nv_fp8_e5m2*)>(entry)(on, 1, src, dst);
  CHECK(wrong_in(dst, pattern) == 0);
}

}  // namespace

TEST_CASE_FIXTURE(
    with_stream,
    "every sm_90 entry gives the right result, also with bounds, and sm_80 is refused") {
  if (!is_sm90()) return skip("needs sm_90");
  const std::map<std::string, void (*)(const fs::path&, cudaStream_t)> by_prefix = {
      {"negate", run_negate},
      {"bias_transpose", run_bias_transpose},
      {"matmul", run_matmul<bfloat, false>},
      {"specialized", run_matmul<__half, true>},
      {"scalars", run_scalars},
      {"narrow", run_narrow},
      {"strided", run_strided},
      {"optional", run_optional},
      {"own_map", run_own_map},
      {"fp8", run_fp8},
      {"tupled", run_tupled},
      {"cluster2", run_cluster2},
      {"device_desc", run_device_desc},
      {"host_desc", run_host_desc}};
  const std::vector<fs::path> entries = kernels::all_entries();
  REQUIRE(!entries.empty());
  for (const fs::path& entry : entries) {
    INFO(entry.string());
    const auto runner = std::find_if(by_prefix.begin(), by_prefix.end(), [&](const auto& row) {
      return entry.filename().string().starts_with(row.first);
    });
    REQUIRE(runner != by_prefix.end());
    for (const char* modes : {"", "bounds"}) {
      gantry::set_debug(modes);
      CHECK_NOTHROW(runner->second(entry, on));
    }
  }
  MESSAGE(entries.size(), " entries");
}

}  // namespace gantry_test
