// The extension that the GPU tests call.
#include <gantry/python.hpp>
// Python's header comes first.
#include <atomic>
#include <chrono>
#include <thread>

#include "aitemplate/descriptors.hpp"
#include "aitemplate/stand_in_kernel.cuh"
#include "negate.hpp"

using namespace gantry;

__global__ void axpy(float* y, const float* x, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}

__global__ void swap_parts(float2* y, const float2* x) {
  y[threadIdx.x] = {x[threadIdx.x].y, x[threadIdx.x].x};
}

__global__ void write_far_away(float* y, std::int64_t offset) { y[offset] = 1; }

namespace {

std::atomic<int> meeting;

std::uintptr_t stream_of(const void*, const void*, cudaStream_t on) {
  return reinterpret_cast<std::uintptr_t>(on);
}

/// Whether another thread came in while this one waited, which a held GIL would prevent.
bool meet(float*, cudaStream_t) {
  ++meeting;
  for (int waited = 0; meeting < 2 && waited < 10000; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return meeting >= 2;
}

}  // namespace

NB_MODULE(on_gpu, m) {  // NOLINT(performance-unnecessary-value-param)
  using vectors = signature<inout<"y", float, shape<"n">>, in<"x", float, shape<"n">>,
                            scalar<"a", float>, scalar<"n", int>>;
  python::def(m, "axpy", launch<axpy, vectors>);
  python::def(m, "swap_parts",
              launch<swap_parts, signature<out<"y", float2, shape<4>>, in<"x", float2, shape<4>>>>);
  python::def(m, "write_far_away",
              launch<write_far_away, signature<out<"y", float>, scalar<"offset", std::int64_t>>>);
  python::def(m, "negate", kernels::negate);
  python::def(m, "stream_of",
              host_function<stream_of, signature<in<"x", void>, in<"other", void, nullable>,
                                                 stream_slot, returns<std::uintptr_t>>>);
  python::def(m, "meet",
              host_function<meet, signature<out<"y", float>, stream_slot, returns<bool>>>);

  m.def("load_scale", [](const nanobind::module_& into, const char* path) {
    using scale =
        signature<inout<"y", float, shape<"n">>, scalar<"factor", float>, scalar<"n", int>>;
    python::def(into, "scale", bind<scale>(kernel_module::load(path), "scale"));
  });
  m.def("stand_in_model", [](const char* path) { stand_in::on_gpu(path); });
  m.def("load_model", [](const nanobind::module_& into, const char* path) {
    const auto model = aitemplate::load<gantry_test::residual>(legacy_stream, path);
    python::def(into, "run", model);
    python::def(into, "set_weights", model.constants<gantry_test::weights>());
  });
}
