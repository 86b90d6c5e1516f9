// Callers' mistakes that only a richer descriptor can see, each beside its correct twin. The
// buffers are slices of one block, as a pooled allocator gives them.
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <gantry/replay.hpp>

#include "support/gpu.hpp"

namespace descriptors {

using namespace gantry;
using namespace gantry_test;

struct with_pool : with_stream {
  device_buffer<char> block{1 << 20};
  std::size_t used = 0;

  template <class T>
  device_span<T> slice(const std::vector<T>& values) {
    T* first = reinterpret_cast<T*>(block.data() + used);
    used += (values.size() * sizeof(T) + 511) / 512 * 512;
    REQUIRE(cudaMemcpyAsync(first, values.data(), values.size() * sizeof(T), cudaMemcpyDefault,
                            on) == cudaSuccess);
    return {first, values.size()};
  }
  template <class T>
  device_span<T> filled(std::size_t length, T value) {
    return slice(std::vector<T>(length, value));
  }
  template <class T>
  T read(const T* at) {
    T value;
    synchronize(on);
    REQUIRE(cudaMemcpy(&value, at, sizeof value, cudaMemcpyDefault) == cudaSuccess);
    return value;
  }
};

__global__ void reverse(const float* x, float* y, int n) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = staged[n - 1 - static_cast<int>(threadIdx.x)];
}
template <parameter_name Name>
using row = in<Name, float, shape<"n">>;
using reversal = signature<row<"x">, out<"y", float, shape<"n">>, scalar<"n", int>, grid_is<1>,
                           block_is<"n">, shared_at_least<"4*n">>;

TEST_CASE_FIXTURE(with_pool, "a kernel with extern shared memory is not launched with none") {
  const auto x = filled(256, 3.0f), y = filled(256, 0.0f);
  check_refused(launch<reverse, reversal>.try_call(on, {1, 256}, x, y, 256),
                errc::invalid_shared_memory, "4*n = 1024");
  launch<reverse, reversal>(on, as_declared, x, y, 256);
  CHECK(read(y.data() + 255) == 3);
}

__global__ void two_rows(float* y) { y[2 * blockIdx.x + threadIdx.x] = 1; }

TEST_CASE_FIXTURE(with_pool, "a grid for one row a block is refused by a kernel that takes two") {
  constexpr auto fill =
      launch<two_rows, signature<out<"y", float, shape<"rows">>, grid_is<"rows/2">, block_is<2>>>;
  const tensor_view<float, 1> y(filled(512, 0.0f).data(), {512});
  check_refused(fill.try_call(on, {512, 2}, y), errc::invalid_grid, "rows/2 = 256");
  fill(on, {256, 2}, y);
  CHECK(read(y.data() + 511) == 1);
}

struct accessor {
  float* data;
  int step;
};
struct outputs {
  void* __restrict__ y;
};
struct row_sums : outputs {
  accessor x;
  int rows;
};
__global__ void sum_rows(row_sums p) {
  const float4 four =
      *reinterpret_cast<const float4*>(p.x.data + std::int64_t{p.x.step} * threadIdx.x);
  static_cast<float*>(p.y)[threadIdx.x] = four.x + four.y + four.z + four.w;
}
using summing =
    signature<scalar<"p", row_sums,
                     field<in<"x", float, shape<"rows", 4>, strides<"step", 1>, aligned<16>>,
                           &row_sums::x, &accessor::data>,
                     field<scalar<"step", int, multiple_of<4>>, &row_sums::x, &accessor::step>,
                     field<out<"y", float, shape<"rows">, no_alias>, &row_sums::y>,
                     field<scalar<"rows", int>, &row_sums::rows>>,
              grid_is<1>, block_is<"rows">>;

TEST_CASE_FIXTURE(with_pool, "a misaligned pointer or row stride inside a struct is refused") {
  const auto x = filled(1000, 1.0f), y = filled(32, 0.0f);
  const auto call = [&](float* first, int step) {
    return launch<sum_rows, summing>.try_call(on, as_declared,
                                              row_sums{{y.data()}, {first, step}, 32});
  };
  check_refused(call(x.data() + 1, 4), errc::misaligned, "field 'x'");
  check_refused(call(x.data(), 11), errc::invalid_value, "field 'step' is 11");
  check_ok(call(x.data(), 12));
  CHECK(read(y.data() + 31) == 4);
}

struct scatter {
  float* cache;
  const void* indices;
  int n;
};
template <class Index>
__global__ void store(scatter p) {
  p.cache[static_cast<const Index*>(p.indices)[threadIdx.x]] = 1;
}
template <class Index>
using storing = signature<scalar<"p", scatter, field<out<"cache", float>, &scatter::cache>,
                                 field<in<"indices", Index, shape<"n">>, &scatter::indices>,
                                 field<scalar<"n", int>, &scatter::n>>>;

TEST_CASE_FIXTURE(with_pool,
                  "32-bit indices behind a void pointer are refused by the 64-bit kernel") {
  const auto cache = filled(64, 0.0f);
  const auto indices = slice<int>({5, 6, 7, 8});
  const scatter p = {cache.data(), indices.data(), 4};
  check_refused(launch<store<std::int64_t>, storing<std::int64_t>>.try_call(
                    on, {1, 4}, with_buffers(p, cache, indices)),
                errc::wrong_dtype, "a view of int");
  launch<store<int>, storing<int>>(on, {1, 4}, with_buffers(p, cache, indices));
  CHECK(read(cache.data() + 8) == 1);
}

struct carved {
  unsigned* counters;
  float* partial;
  std::size_t floats;
};
__global__ void decode(carved p) { p.partial[p.floats - 1] = static_cast<float>(*p.counters + 4); }

TEST_CASE_FIXTURE(with_pool, "a small workspace is refused with the large one's size") {
  using decoding = signature<
      scalar<"p", carved, field<inout<"counters", unsigned, shape<1024>>, &carved::counters>,
             field<out<"partial", float, shape<"floats">>, &carved::partial>,
             field<scalar<"floats", std::size_t>, &carved::floats>>>;
  const auto small = filled<char>(8192, 0), large = filled<char>(16384, 0);
  const auto call = [&](const device_span<char>& workspace) {
    auto* words = reinterpret_cast<unsigned*>(workspace.data());
    const carved p = {words, reinterpret_cast<float*>(words + 1024), large.size() / 4 - 1024};
    return launch<decode, decoding>.try_call(on, {1, 1}, with_buffers(p, workspace));
  };
  check_refused(call(small), errc::buffer_too_small, "field 'partial' holds 1024 elements");
  check_ok(call(large));
  CHECK(read(reinterpret_cast<float*>(large.data()) + 4095) == 4);
}

using strided =
    cuda::std::mdspan<const float, cuda::std::dextents<int, 2>, cuda::std::layout_stride>;
__global__ void last_column(cuda::std::span<float> y, strided x) {
  if (threadIdx.x < y.size()) y[threadIdx.x] = x(static_cast<int>(threadIdx.x), x.extent(1) - 1);
}

TEST_CASE_FIXTURE(with_pool,
                  "span and mdspan parameters take views, and refuse what is no GPU memory") {
  const tensor_view<float, 2> x(slice<float>({1, 2, 0, 3, 4, 0}).data(), {2, 2}, {3, 1});
  const auto y = filled(2, 0.0f);
  check_refused(launch<last_column>.try_call(
                    on, {1, 32}, cuda::std::span<float>(reinterpret_cast<float*>(0x1000), 2), x),
                errc::invalid_pointer, "argument 1");
  launch<last_column>(on, {1, 32}, y, x);
  CHECK(read(y.data() + 1) == 4);
}

TEST_CASE_FIXTURE(
    with_pool,
    "a replay holds fields and as_declared, and keeps a launch with an attribute in order") {
  const auto x = filled(128, 1.0f), y = filled(32, 0.0f), z = filled(32, 0.0f);
  cudaLaunchAttribute priority = {};
  priority.id = cudaLaunchAttributePriority;
  priority.val.priority = -1;
  replay step;
  for (int rows = 29; rows <= 32; ++rows) {
    step(on, [&](gantry::stream s) {
      const row_sums p = {{y.data()}, {x.data(), 4}, rows};
      for (int i = 0; i < 8; ++i) launch<sum_rows, summing>(s, as_declared, with_buffers(p, x, y));
      launch<reverse, reversal>(s, as_declared.attribute(priority), y, z, rows);
    });
    CHECK(read(z.data()) == 4);
  }
  CHECK(step.counts().replayed == 3 * 8);
}

TEST_CASE_FIXTURE(with_pool, "an attribute reaches the node of a captured launch") {
  cudaLaunchAttribute priority = {};
  priority.id = cudaLaunchAttributePriority;
  priority.val.priority = -1;
  const auto y = filled(2, 0.0f);
  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal) == cudaSuccess);
  launch<two_rows>(on, config(1, 2).attribute(priority), y);
  REQUIRE(cudaStreamEndCapture(on, &graph) == cudaSuccess);
  cudaGraphNode_t node = nullptr;
  std::size_t count = 1;
  REQUIRE(cudaGraphGetNodes(graph, &node, &count) == cudaSuccess);
  cudaLaunchAttributeValue found = {};
  REQUIRE(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributePriority, &found) ==
          cudaSuccess);
  CHECK(found.priority == -1);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}

}  // namespace descriptors
