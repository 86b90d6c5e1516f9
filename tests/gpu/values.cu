// Values of every kind reach real kernels whole, from code that nvcc compiles with per-thread
// default streams. The rest of this program uses the legacy default.
#include <cuda_fp16.h>

#include "support/gpu.hpp"

namespace values {

using namespace gantry_test;

template <class T>
__global__ void store(T* out, T value) {
  *out = value;  // NOLINT(performance-unnecessary-value-param)
}

template <class T, class Given>
T round_trip(cudaStream_t on, const Given& value) {
  gantry::device_buffer<T> out(1);
  gantry::launch<store<T>>(on, {1, 1}, out, value);
  return to_host(out)[0];
}

struct holds_half2 {
  __half2 pair;
  char tag;
};

struct large {
  int words[2000];
};

TEST_CASE_FIXTURE(with_stream, "each value arrives whole") {
  CHECK(round_trip<short>(on, short{-2}) == -2);
  CHECK(round_trip<std::int64_t>(on, -1) == -1);
  CHECK(round_trip<int4>(on, int4{1, 2, 3, 4}).w == 4);
  CHECK(__half2float(round_trip<__half>(on, gantry::narrow(0.1))) ==
        __half2float(__double2half(0.1)));
  CHECK(__high2float(round_trip<__half2>(on, __floats2half2_rn(1, 2))) == 2.0f);
  CHECK(round_trip<holds_half2>(on, holds_half2{__half2(), 'x'}).tag == 'x');
  large big = {};
  big.words[1999] = 5;
  CHECK(round_trip<large>(on, big).words[1999] == 5);

  gantry::device_buffer<float> out(1);
  gantry::launch<store<float>>(on, {1, 1}, out, 0.125);
  CHECK(to_host(out)[0] == 0.125f);
}

__device__ int twice(int value) { return 2 * value; }
__device__ int (*twice_pointer)(int) = twice;
__constant__ int constant_term;
__managed__ int managed_term;

static __global__ void apply(int* __restrict__ out, int (*function)(int), const int* const* table) {
  *out = function(*table[0]) + constant_term + managed_term;
}

template <class Function>
__global__ void invoke(int* out,
                       Function function) {  // NOLINT(performance-unnecessary-value-param)
  *out = function(*out);
}

struct add {
  int amount;
  __device__ int operator()(int value) const { return value + amount; }
};

TEST_CASE_FIXTURE(with_stream,
                  "a kernel sees function pointers, tables and its module's variables") {
  int (*function)(int) = nullptr;
  const int hundred = 100;
  REQUIRE_CUDA(cudaMemcpyFromSymbol(&function, twice_pointer, sizeof function));
  REQUIRE_CUDA(cudaMemcpyToSymbol(constant_term, &hundred, sizeof hundred));
  managed_term = 1000;
  auto value = to_device<int>({21});
  const auto table = to_device<int*>({value.data()});
  gantry::launch<apply>(on, {1, 1}, value, function, table);
  gantry::launcher_for(invoke<add>)(on, {1, 1}, value, add{10000});
  CHECK(to_host(value)[0] == 11142);
  check_refused(gantry::launcher_for(invoke<add>).try_call(on, {1, 0}, value, add{}),
                gantry::errc::invalid_block, "invoke<");
}

int run_lambdas(cudaStream_t on, int* __restrict__ value) {
  const __half2 pair = __floats2half2_rn(2, 3);
  const auto on_device = [=] __device__(int x) { return x + static_cast<int>(__low2float(pair)); };
  const auto on_both = [=] __host__ __device__(int x) {
    return x * static_cast<int>(__high2float(pair));
  };
  gantry::launch<invoke<std::remove_const_t<decltype(on_device)>>>(on, {1, 1}, value, on_device);
  gantry::launch<invoke<std::remove_const_t<decltype(on_both)>>>(on, {1, 1}, value, on_both);
  return to_host(value + 0, 1)[0];
}

TEST_CASE_FIXTURE(with_stream, "extended lambdas pass with their captures") {
  auto value = to_device<int>({5});
  CHECK(run_lambdas(on, value.data()) == 21);
}

__global__ void load_tile([[maybe_unused]] int* out, [[maybe_unused]] char tag,
                          [[maybe_unused]] const __grid_constant__ CUtensorMap map) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  __shared__ alignas(128) int tile[64];
  __shared__ std::uint64_t barrier;
  const auto tile_at = static_cast<unsigned>(__cvta_generic_to_shared(tile));
  const auto barrier_at = static_cast<unsigned>(__cvta_generic_to_shared(&barrier));
  asm volatile(
      "{ .reg .pred done;\n"
      "mbarrier.init.shared::cta.b64 [%1], 1;\n"
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%1], 256;\n"
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%2, {8, 8}], [%1];\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%1], 0;\n"
      "@!done bra again; }" ::"r"(tile_at),
      "r"(barrier_at), "l"(&map)
      : "memory");
  *out = tile[9] + tag;
#endif
}

TEST_CASE_FIXTURE(with_stream, "a tensor map by value drives a real copy") {
  if (!has_hopper_features()) return skip("needs sm_90");
  std::vector<int> host(256);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<int>(i);
  auto matrix = to_device(host);
  CUtensorMap map;
  const cuuint64_t extents[] = {16, 16}, strides[] = {64};
  const cuuint32_t box[] = {8, 8}, steps[] = {1, 1};
  REQUIRE_CUDA(DRIVER_CALL(cuTensorMapEncodeTiled)(
      &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix.data(), extents, strides, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  gantry::device_buffer<int> out(1);
  gantry::launch<load_tile>(on, {1, 1}, out, char{1}, map);
  CHECK(to_host(out)[0] == 9 * 16 + 9 + 1);
}

TEST_CASE("a null stream is the per-thread one where the file says so") {
  gantry::device_buffer<int> out(1);
  cudaStream_t null = nullptr;
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  REQUIRE_CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  gantry::launch<store<int>>(null, {1, 1}, out, 1);
  gantry::launch<store<int>>(gantry::per_thread_stream, {1, 1}, out, 2);
  REQUIRE_CUDA(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  REQUIRE_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  cudaGraphDestroy(graph);
  CHECK(nodes == 2);
  CHECK(gantry::stream::adopt(nullptr).native() == cudaStreamLegacy);
}

}  // namespace values
