// The host time that a launcher adds to a direct call of a host function.
#include <cuda_fp16.h>

#include "../timing.hpp"
#include "ops.hpp"

extern "C" decltype(axpy) axpy_op;

namespace {

/// The first path is the direct call. A path's target is in nanoseconds above that.
void compare(const char* title, const std::vector<gantry_bench::path>& paths) {
  const auto times = gantry_bench::measure(paths, [] {}, 2000);
  std::printf("\n%s\n", title);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const double time = gantry_bench::median(times[i]);
    const double added = time - gantry_bench::median(times[0]);
    std::printf("  %-44s %6.0f ns  adds %4.0f", paths[i].name.c_str(), time, added);
    if (paths[i].target != 0) {
      std::printf("  target %.0f: %s", paths[i].target,
                  added <= paths[i].target ? "met" : "MISSED");
    }
    std::puts("");
  }
}

void time_axpy(const gantry::shared_library& library, cudaStream_t stream) {
  const int n = 1024;
  gantry::device_buffer<float> y(n), x(n);
  constexpr auto linked = gantry::host_function<axpy, axpy_signature>;
  const auto bound = gantry::bind<axpy_signature>(library, "axpy");
  const auto exported = gantry::bind<axpy_signature>(library, "axpy_op");
  compare("Two buffers, two numbers and a stream",
          {{"direct", [&] { axpy(y.data(), x.data(), 2, n, stream); }},
           {"linked, views", [&] { linked(stream, y, x, 2, n); }, 100},
           {"bound, views", [&] { bound(stream, y, x, 2, n); }, 100},
           {"bound, views, legacy stream", [&] { bound(gantry::legacy_stream, y, x, 2, n); }, 100},
           {"bound export, views", [&] { exported(stream, y, x, 2, n); }, 100},
           {"bound, raw pointers", [&] { bound(stream, y.data(), x.data(), 2, n); }},
           {"export called from C", [&] { axpy_op(y.data(), x.data(), 2, n, stream); }}});
}

void time_group_norm(const gantry::shared_library& library, cudaStream_t stream) {
  gantry::device_buffer<__half> output(4 * 14 * 14 * 1024), input(output.size()), weights(1024);
  gantry::device_buffer<char> workspace(8 * 32 * 4);
  const gantry::tensor_view<__half, 4> y(output.data(), {4, 14, 14, 1024});
  const gantry::tensor_view<__half, 4> x(input.data(), {4, 14, 14, 1024});
  std::int64_t local[4] = {14, 14};
  std::vector<std::int64_t> on_heap = {14, 14, 0, 0};
  const auto bound = gantry::bind<group_norm_signature>(library, "group_norm");
  const auto direct = [&](std::int64_t* sizes) {
    group_norm(y.data(), x.data(), weights.data(), weights.data(), 4, sizes, sizes + 1, sizes + 2,
               sizes + 3, 1e-5F, 0, workspace.data(), stream);
  };
  const auto wrapped = [&](std::int64_t* sizes) {
    bound(stream, y, x, weights, weights, 4, sizes, sizes + 1, sizes + 2, sizes + 3, 1e-5, 0,
          workspace);
  };
  compare("AITemplate's group norm: 13 parameters, with five buffers and four host pointers",
          {{"direct", [&] { direct(local); }},
           {"bound, views, sizes on the stack", [&] { wrapped(local); }},
           {"bound, views, sizes on the heap", [&] { wrapped(on_heap.data()); }}});
}

}  // namespace

int main() try {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) return std::puts("no GPU"), 0;
  const auto library = gantry::shared_library::load("libbench_host_ops.so");
  time_axpy(library, stream);
  time_group_norm(library, stream);
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
