// The host time of launching a Triton kernel, against a bare cuLaunchKernelEx of the same cubin.
#include "bench/timing.hpp"
#include "support/triton_signatures.hpp"

namespace {

using namespace gantry_test::kernels;
using gantry::triton::load;
using gantry_bench::compare;

CUfunction bare_function(const char* cubin, const char* name) {
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  CUfunction function = nullptr;
  cudaLibraryLoadFromFile(&library, fixture(cubin).c_str(), nullptr, nullptr, 0, nullptr, nullptr,
                          0);
  cudaLibraryGetKernel(&kernel, library, name);
  if (gantry::detail::driver().kernel_function(&function, kernel).failed()) std::abort();
  return function;
}

void bare_launch(const CUlaunchConfig& config, CUfunction function, void** values) {
  static const auto launch = gantry::detail::driver().launch.function;
  if (launch(&config, function, values, nullptr) != CUDA_SUCCESS) std::abort();
}

/// The set's worst case: the arguments satisfy only its last specialisation.
void three_arguments(cudaStream_t stream, const std::function<void()>& settle) {
  int n = 4001;
  const gantry::device_buffer<__half> from(n + 1);
  gantry::device_buffer<__half> to(n + 1);
  const gantry::device_span<const __half> src(from.data() + 1, n);
  const gantry::device_span<__half> dst(to.data() + 1, n);
  const auto one = load<negate>(fixture("3.9.0/negate_any"));
  const auto four = load<negate>({fixture("3.9.0/negate_any"), fixture("3.6.0/negate"),
                                  fixture("3.9.0/negate_n16"), fixture("3.9.0/negate_n1")});
  CUfunction function = bare_function("3.9.0/negate_any/negate.cubin", "negate");
  const void* pointers[] = {src.data(), dst.data(), nullptr};
  void* values[] = {&pointers[0], &pointers[1], &n, &pointers[2], &pointers[2]};
  const CUlaunchConfig bare = {4, 1, 1, 64, 1, 1, 0, stream, nullptr, 0};
  compare("negate: two pointers and an integer",
          {{"cuLaunchKernelEx, unchecked", [&] { bare_launch(bare, function, values); }},
           {"gantry, views", [&] { one(stream, gantry::cover(n, 1024), src, dst, n); }, 1.04},
           {"gantry, views, last of a set of four",
            [&] { four(stream, gantry::cover(n, 1024), src, dst, n); }, 1.06}},
          settle, 1000);
}

void with_shared_memory(cudaStream_t stream, const std::function<void()>& settle) {
  int side = 64;
  gantry::device_buffer<bfloat> src(side * side), dst(side * side);
  gantry::device_buffer<float> bias(side);
  const auto kernel = load<bias_transpose>(fixture("3.6.0/bias_transpose_large"));
  CUfunction function =
      bare_function("3.6.0/bias_transpose_large/bias_transpose.cubin", "bias_transpose");
  void* pointers[] = {src.data(), bias.data(), dst.data(), nullptr};
  void* values[] = {&pointers[0], &pointers[1], &pointers[2], &side,
                    &side,        &pointers[3], &pointers[3]};
  const CUlaunchConfig bare = {1, 1, 1, 128, 1, 1, 8192, stream, nullptr, 0};
  compare("bias_transpose: three pointers, two integers and shared memory",
          {{"cuLaunchKernelEx, unchecked", [&] { bare_launch(bare, function, values); }},
           {"gantry, views", [&] { kernel(stream, 1, src, bias, dst, side, side); }, 1.04}},
          settle, 1000);
}

void with_supplies(cudaStream_t stream, const std::function<void()>& settle) {
  int side = 32;
  gantry::device_buffer<float> data(side * side), scratch(64);
  const gantry::tensor_view<float, 2> tensor(data.data(), {side, side});
  const auto on_device = load<device_desc>(fixture("3.6.0/device_desc"));
  const auto on_host = load<host_desc>(fixture("3.6.0/host_desc"));
  CUfunction function = bare_function("3.6.0/device_desc/device_desc.cubin", "device_desc");
  void* pointers[] = {data.data(), scratch.data(), nullptr};
  void* values[] = {&pointers[0], &pointers[0], &side, &side, &pointers[1], &pointers[2]};
  const CUlaunchConfig bare = {1, 1, 1, 128, 1, 1, 4104, stream, nullptr, 0};
  compare("What the launcher supplies",
          {{"cuLaunchKernelEx, with scratch at hand", [&] { bare_launch(bare, function, values); }},
           {"gantry, scratch", [&] { on_device(stream, 1, data, data, side, side); }},
           {"gantry, two host tensor descriptors", [&] { on_host(stream, 1, tensor, tensor, 1); }}},
          settle, 100);
}

}  // namespace

int main() {
  cudaDeviceProp device = {};
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess || device.major != 9) {
    std::puts("This benchmark needs an sm_90 GPU.");
    return 77;
  }
  std::printf("Host time per launch of a Triton kernel on %s\n", device.name);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto settle = [&] { cudaStreamSynchronize(stream); };
  three_arguments(stream, settle);
  with_shared_memory(stream, settle);
  with_supplies(stream, settle);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
