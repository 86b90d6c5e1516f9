// A kernel in today's style: it loads tiles through a tensor map, and takes the rest in a struct.
// The descriptor looks into both, and gives the grid and the block.
#include <cstdio>
#include <cuda/ptx>
#include <gantry/tensor_map.hpp>
#include <vector>

constexpr int tile = 32;

struct params {
  float* y;
  const float* bias;
  int rows, columns;
};

/// y[column][row] = x[row][column] + bias[column]
__global__ void transpose([[maybe_unused]] const __grid_constant__ CUtensorMap x,
                          [[maybe_unused]] params p) {
#if __CUDA_ARCH__ >= 900
  namespace ptx = cuda::ptx;
  __shared__ alignas(128) float box[tile][tile];
  __shared__ std::uint64_t loaded;
  const int corner[] = {static_cast<int>(blockIdx.x) * tile, static_cast<int>(blockIdx.y) * tile};
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    ptx::mbarrier_init(&loaded, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &loaded,
                                   sizeof box);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, box, &x, corner, &loaded);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&loaded, 0)) {
  }
  const int row = corner[1] + static_cast<int>(threadIdx.x);
  const int column = corner[0] + static_cast<int>(threadIdx.y);
  if (row < p.rows && column < p.columns) {
    p.y[column * p.rows + row] = box[threadIdx.x][threadIdx.y] + p.bias[column];
  }
#endif
}

using gantry::field, gantry::in, gantry::out, gantry::scalar, gantry::shape;
using transpose_signature = gantry::signature<
    scalar<"x", CUtensorMap,
           field<in<"x", float, shape<"rows", "columns">, gantry::strides<"_", 1>>>>,
    scalar<
        "p", params, field<out<"y", float, shape<"columns", "rows">, gantry::index32>, &params::y>,
        field<in<"bias", float, shape<"columns">>, &params::bias>,
        field<scalar<"rows", int>, &params::rows>, field<scalar<"columns", int>, &params::columns>>,
    gantry::grid_is<"cdiv(columns,32)", "cdiv(rows,32)">, gantry::block_is<tile, tile>>;

int main() {
  int major = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) != cudaSuccess) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  if (major < 9) {
    std::puts("This example needs a GPU with tensor maps.");
    return 78;
  }

  constexpr std::size_t rows = 100, columns = 72, count = rows * columns;
  std::vector<float> host(count + columns);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i);

  // One allocation holds all three, as in a pool, so only views can tell where each ends.
  gantry::device_buffer<float> pool(2 * count + columns);
  const gantry::device_span<float> y(pool.data(), count);
  const gantry::tensor_view<const float, 2> x(y.data() + count, {rows, columns});
  const gantry::device_span<const float> bias(x.data() + count, columns);
  cudaMemcpy(pool.data() + count, host.data(), host.size() * sizeof(float), cudaMemcpyDefault);

  const auto launch = gantry::launch<transpose, transpose_signature>;
  const gantry::stream stream = gantry::legacy_stream;
  const gantry::tensor_map map(x, {tile, tile});
  const params p = {y.data(), bias.data(), rows, columns};
  launch(stream, gantry::as_declared, map, gantry::with_buffers(p, y, bias));

  std::vector<float> result(count);
  cudaMemcpy(result.data(), y.data(), count * sizeof(float), cudaMemcpyDefault);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / columns, column = i % columns;
    if (result[column * rows + row] != host[i] + host[count + column]) {
      std::printf("Wrong at row %zu, column %zu.\n", row, column);
      return 1;
    }
  }
  std::puts("The transpose is right. These mistakes are refused:");

  const gantry::device_span<float> half_of_y(y.data(), count / 2);
  const gantry::tensor_map narrower(
      gantry::tensor_view<const float, 2>(x.data(), {rows, 64}, {columns, 1}), {tile, tile});
  const gantry::status mistakes[] = {
      launch.try_call(stream, gantry::as_declared, map, gantry::with_buffers(p, half_of_y, bias)),
      launch.try_call(stream, gantry::as_declared, narrower, p),
      gantry::tensor_map<const float>::try_encode(x, {tile, 30}),
  };
  for (const gantry::status& outcome : mistakes) {
    if (outcome.ok()) return 1;
    std::printf("  %s\n", outcome.message().c_str());
  }
}
