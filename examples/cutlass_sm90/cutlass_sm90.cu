// Prepares a Hopper GEMM once (tensor maps, clusters of two blocks) and launches it many times.
// Build it for sm_90a. It does not link libcuda.
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cstdio>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <gantry/cutlass.hpp>
#include <vector>

using cutlass::half_t;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm90;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using tile = cute::Shape<cute::_64, cute::_64, cute::_64>;
using cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, tile, cluster, cutlass::epilogue::collective::EpilogueTileAuto, float,
    float, float, RowMajor, 4, float, RowMajor, 4,
    cutlass::epilogue::TmaWarpSpecialized>::CollectiveOp;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, half_t, RowMajor, 8, half_t, ColumnMajor, 8, float, tile, cluster,
    cutlass::gemm::collective::StageCount<4>,
    cutlass::gemm::KernelTmaWarpSpecializedPingpong>::CollectiveOp;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, mainloop, epilogue>>;

constexpr std::size_t m = 512, n = 256, k = 128;
constexpr int steps = 10;

// Small integers, whose products and sums are exact.
static std::vector<half_t> pattern(std::size_t size, std::size_t period) {
  std::vector<half_t> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = half_t(static_cast<int>(i % period) - 2);
  return values;
}

template <class T>
static gantry::device_buffer<T> upload(const std::vector<T>& values) {
  gantry::device_buffer<T> buffer(values.size());
  cudaMemcpy(buffer.data(), values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return buffer;
}

static bool is_sum_of_products(const float* d, const std::vector<half_t>& a,
                               const std::vector<half_t>& b) {
  std::vector<float> result(m * n);
  if (cudaMemcpy(result.data(), d, m * n * sizeof(float), cudaMemcpyDefault) != cudaSuccess)
    return false;
  for (std::size_t i = 0; i < m * n; ++i) {
    float sum = 0;
    for (std::size_t j = 0; j < k; ++j) sum += a[i / n * k + j] * b[i % n * k + j];
    if (result[i] != steps * sum) return false;
  }
  return true;
}

int main() {
  cudaDeviceProp device;
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess || device.major != 9) {
    std::puts("This example needs a Hopper GPU; nothing was executed.");
    return 77;
  }
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const std::vector<half_t> host_a = pattern(m * k, 5), host_b = pattern(k * n, 7);
  const auto a = upload(host_a), b = upload(host_b);
  auto d = upload(std::vector<float>(m * n));

  // D += A * B.
  gemm::Arguments arguments = {cutlass::gemm::GemmUniversalMode::kGemm,
                               {m, n, k},
                               {a.data(), {k, {}, 0}, b.data(), {k, {}, 0}},
                               {{1.0f, 1.0f}, d.data(), {n, {}, 0}, d.data(), {n, {}, 0}}};
  gantry::device_buffer<char> workspace(gemm::get_workspace_size(arguments));
  const auto accumulate = gantry::prepare_gemm<gemm>(stream, arguments, workspace);
  for (int step = 0; step < steps; ++step) accumulate(stream);

  const bool right = is_sum_of_products(d.data(), host_a, host_b);
  std::printf("%d launches of %zu x %zu x %zu on %s: %s\n", steps, m, n, k, device.name,
              right ? "correct" : "WRONG");

  std::puts("can_implement accepts a misaligned operand; gantry refuses it:");
  arguments.mainloop.ptr_B += 1;
  const gantry::status outcome = gantry::try_launch_gemm<gemm>(stream, arguments, workspace);
  std::printf("  %s\n", outcome.ok() ? "NOT REFUSED" : outcome.message().c_str());
  cudaStreamDestroy(stream);
  return right && outcome.code() == gantry::errc::misaligned ? 0 : 1;
}
