// Operators that show test_onnxruntime.py what the adapter gives them, and some that misuse it.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <gantry/onnxruntime.hpp>
#include <stdexcept>

namespace {

using gantry::device_span, gantry::tensor_view, gantry::onnxruntime::output;

/// Insists on device memory, which CUDA's own copy does not.
void copy(gantry::stream on, void* to, const void* from, std::size_t size) {
  for (const void* pointer : {static_cast<const void*>(to), from}) {
    cudaPointerAttributes found{};
    cudaPointerGetAttributes(&found, pointer);
    if (size != 0 && found.type != cudaMemoryTypeDevice) throw std::runtime_error("host memory");
  }
  cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, on.native());
}

template <class... T>
void identity(gantry::stream on, device_span<const T>... x, output<T>... y) {
  int argument = 0;
  (copy(on, y.allocate_like(++argument).data(), x.data(), x.size() * sizeof(T)), ...);
}

/// Inputs and outputs alternate here, so an argument's position is not its index in the model.
gantry::status crossed(gantry::stream on, output<float> from_b, tensor_view<const int, 2> a,
                       output<int> from_a, const device_span<const float>& b) {
  const auto reshaped = from_a.try_allocate({a.extent(1), 1, a.extent(0)});
  if (!reshaped.ok()) return static_cast<const gantry::status&>(reshaped);
  copy(on, reshaped.value().data(), a.data(),
       static_cast<std::size_t>(a.extent(0) * a.extent(1)) * sizeof(int));
  copy(on, from_b.allocate_like(4).data(), b.data(), b.size() * sizeof(float));
  return {};
}

/// The input's length picks the mistake.
gantry::status misuse(gantry::stream, device_span<const float> x, output<float> y) {
  if (x.size() == 1) y.allocate({1}), y.allocate({1});
  if (x.size() == 2) y.allocate({2, -3});
  if (x.size() == 3) y.allocate_like(2);
  if (x.size() == 4) y.allocate_like(0);
  if (x.size() == 5) y.allocate({INT64_MAX, 4});
  if (x.size() == 6) throw std::runtime_error("no luck");
  if (x.size() == 7) throw 7;
  if (x.size() == 8) return gantry::kernel_module::try_load("absent.cubin");
  return {};
}

}  // namespace

GANTRY_ONNXRUNTIME_OPERATORS(
    "test", {"Crossed", crossed}, {"Misuse", misuse}, {"Brain", identity<__nv_bfloat16>},
    {"Identities", identity<bool, __half, float, double, std::int8_t, short, int, long long,
                            std::uint8_t, std::uint16_t, unsigned, std::uint64_t>});
