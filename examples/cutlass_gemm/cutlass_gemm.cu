// Runs a CUTLASS 2.x GEMM through gantry, checks its result, and shows mistakes being refused.
#include <cutlass/gemm/device/gemm.h>

#include <cstdio>
#include <gantry/cutlass.hpp>
#include <vector>

using cutlass::half_t;
using cutlass::gemm::GemmShape;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;

using gemm = cutlass::gemm::device::Gemm<half_t, RowMajor, half_t, ColumnMajor, half_t, RowMajor,
                                         float, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
                                         GemmShape<64, 64, 32>, GemmShape<32, 32, 32>>;

constexpr std::size_t m = 256, n = 192, k = 128;

// Small integers, whose products and sums a half holds exactly.
static std::vector<half_t> pattern(std::size_t size, std::size_t period) {
  std::vector<half_t> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = half_t(static_cast<int>(i % period) - 2);
  return values;
}

static gantry::device_buffer<half_t> upload(const std::vector<half_t>& values) {
  gantry::device_buffer<half_t> buffer(values.size());
  cudaMemcpy(buffer.data(), values.data(), values.size() * sizeof(half_t), cudaMemcpyDefault);
  return buffer;
}

static bool is_product(const half_t* d, const std::vector<half_t>& a,
                       const std::vector<half_t>& b) {
  std::vector<half_t> result(m * n);
  if (cudaMemcpy(result.data(), d, m * n * sizeof(half_t), cudaMemcpyDefault) != cudaSuccess)
    return false;
  for (std::size_t i = 0; i < m * n; ++i) {
    float sum = 0;
    for (std::size_t j = 0; j < k; ++j) sum += a[i / n * k + j] * b[i % n * k + j];
    if (result[i] != sum) return false;
  }
  return true;
}

static bool refused(cudaStream_t stream, const gemm::Arguments& arguments) {
  const gantry::status outcome = gantry::try_launch_gemm<gemm>(stream, arguments);
  std::printf("  %s\n", outcome.ok() ? "NOT REFUSED" : outcome.message().c_str());
  return !outcome.ok();
}

int main() {
  cudaDeviceProp device;
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess || device.major < 8) {
    std::puts("This example needs a GPU of sm_80 or newer; nothing was executed.");
    return 77;
  }
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const std::vector<half_t> host_a = pattern(m * k, 5), host_b = pattern(k * n, 7);
  const auto a = upload(host_a), b = upload(host_b);
  gantry::device_buffer<half_t> d(m * n);

  // D = A * B. Since beta is 0, C may be null.
  const gemm::Arguments arguments = {{m, n, k},    {a.data(), k}, {b.data(), k},
                                     {nullptr, n}, {d.data(), n}, {1.0f, 0.0f}};
  gantry::launch_gemm<gemm>(stream, arguments);

  const bool right = is_product(d.data(), host_a, host_b);
  std::printf("%zu x %zu x %zu on %s: %s\n", m, n, k, device.name, right ? "correct" : "WRONG");

  std::puts("CUTLASS would launch each of these; gantry refuses them:");
  gemm::Arguments too_tall = arguments, no_source = arguments, ragged = arguments;
  too_tall.problem_size.m() *= 2;
  no_source.epilogue.beta = 1;
  ragged.problem_size.k() = 100;
  const bool caught =
      refused(stream, too_tall) && refused(stream, no_source) && refused(stream, ragged);
  cudaStreamDestroy(stream);
  return right && caught ? 0 : 1;
}
