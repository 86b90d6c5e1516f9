// Calls a host function in a shared library, with no dlsym and no cast.
#include <cstdio>
#include <vector>

#include "ops.hpp"

int main() try {
  const auto library = gantry::shared_library::load("libexample_ops.so");

  // Binding needs no GPU. This caller remembers the sizes as `int`.
  using stale_signature = cudaError_t(float*, const float*, int, int, cudaStream_t);
  const auto stale = gantry::try_bind<stale_signature>(library, "repeat_rows");
  std::puts(stale.message().c_str());
  if (stale.code() != gantry::errc::signature_mismatch) return 1;
  const auto repeat_rows = gantry::bind<repeat_rows_signature>(library, "repeat_rows");

  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;
  gantry::device_buffer<float> matrix(6);
  gantry::device_buffer<float> row(2);
  std::vector<float> host = {1, 2, 0, 0, 0, 0};
  cudaMemcpy(row.data(), host.data(), 2 * sizeof(float), cudaMemcpyHostToDevice);

  const gantry::status too_many = repeat_rows.try_call(gantry::legacy_stream, matrix, row, 4, 2);
  std::puts(too_many.message().c_str());
  if (too_many.code() != gantry::errc::buffer_too_small) return 1;

  repeat_rows(gantry::legacy_stream, matrix, row, 3, 2);
  cudaMemcpy(host.data(), matrix.data(), 6 * sizeof(float), cudaMemcpyDeviceToHost);
  const bool right = host == std::vector<float>{1, 2, 1, 2, 1, 2};
  std::printf("The right call gave %s result.\n", right ? "the right" : "a WRONG");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
