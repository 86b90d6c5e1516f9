// An extension with a launcher of every kind, on the stand-in driver, and the means to watch it.
#include <gantry/python.hpp>
// Python's header comes first.
#include <malloc.h>

#include <stdexcept>

#include "aitemplate/descriptors.hpp"
#include "negate.hpp"
#include "producer.hpp"
#include "support/fake_loader.hpp"
#include "support/stand_in_model.hpp"
#include "untyped.hpp"

namespace gantry_test {
namespace {

using namespace gantry;

struct affine {
  float scale;
  int shift;
};
enum class mode : std::uint8_t { plain = 0, fused = 200 };

void axpy(float*, const float*, float, int) {}
void images(__half*, const __half*, const __half*, void*, int) {}
void pitched(float*, int, int) {}
void integers(std::int8_t, std::uint32_t, std::int64_t, std::uint64_t) {}
void reals(__half, float, double) {}
void others(bool, mode, affine) {}
void clashes(int, int, int) {}
template <class T>
void scale(T*, const T*, short, int, int, float) {}

cudaError_t scale_size(const std::int64_t* size, std::int64_t* doubled, affine* both, float*,
                       cudaStream_t) {
  *doubled = 2 * *size;
  if (both != nullptr) both->shift += 1;
  return cudaSuccess;
}
std::uintptr_t stream_of(const void*, const void*, cudaStream_t on) {
  return reinterpret_cast<std::uintptr_t>(on);
}
bool holds_gil() { return PyGILState_Check() != 0; }
cudaError_t misbehave(int code) {
  if (code < 0) throw std::runtime_error("bad byte \xff");
  return static_cast<cudaError_t>(code);
}
cudaError_t write_and_fail(float*) { return cudaErrorInvalidValue; }
cudaEvent_t same_event(cudaEvent_t event) { return event; }
fake_stream unknown_result() { return {}; }
enum class unbound : std::int8_t { success = 0, failure = -7 };

template <class T>
T kept = {};
template <class T>
T give_kept() {
  return kept<T>;
}
template <class T>
void def_result(const nb::module_& m, const char* name, T value) {
  kept<T> = value;
  python::def(m, name, host_function<give_kept<T>, signature<returns<T>>>);
}

using axpy_signature = signature<inout<"y", float, shape<"n">>, in<"x", float, shape<"n">>,
                                 scalar<"a", float>, scalar<"n", int>>;
using nhwc = shape<"n", 14, 14, 8>;
using images_signature =
    signature<out<"y", __half, nhwc, aligned<16>>, in<"x", __half, nhwc>,
              in<"gamma", __half, shape<8>, nullable>, inout<"workspace", void, bytes<"64*n">>,
              scalar<"n", int, in_range<0, 100>, multiple_of<2>>>;

template <auto Kernel, class Signature>
void def_kernel(const nb::module_& m, fake_loader& gpu, const char* name) {
  gpu.kernel(Kernel);
  python::def(m, name, launch<Kernel, Signature>, "A kernel that does nothing.");
}

void def_kernels(const nb::module_& m, fake_loader& gpu) {
  def_kernel<axpy, axpy_signature>(m, gpu, "axpy");
  def_kernel<images, images_signature>(m, gpu, "images");
  def_kernel<pitched, signature<out<"y", float, shape<"rows", "_">, strides<"pitch", 1>>,
                                scalar<"rows", int>, scalar<"pitch", int>>>(m, gpu, "pitched");
  def_kernel<integers, signature<scalar<"i8", std::int8_t>, scalar<"u32", std::uint32_t>,
                                 scalar<"i64", std::int64_t>, scalar<"u64", std::uint64_t>>>(
      m, gpu, "integers");
  def_kernel<reals, signature<scalar<"f16", __half>, scalar<"f32", float>, scalar<"f64", double>>>(
      m, gpu, "reals");
  def_kernel<others, signature<scalar<"flag", bool>, scalar<"how", mode>, scalar<"map", affine>>>(
      m, gpu, "others");
  def_kernel<clashes,
             signature<scalar<"lambda", int>, scalar<"block", int>, scalar<"stream", int>>>(
      m, gpu, "clashes");

  gpu.add("untyped", {8, 4, 4});
  gpu.add("negate", {8, 8, 4, 8, 8});
  using declared = signature<inout<"y", float, shape<"n">, no_alias>, in<"x", float, shape<"n">>,
                             scalar<"a", float>, scalar<"n", int>, expects<"n % 2 == 0">,
                             grid_is<"cdiv(n, 4)">, block_is<4>>;
  python::def(m, "declared", launch<axpy, declared>);
  python::def(m, "generated", kernels::untyped);
  python::def(
      m, "from_module",
      kernels::untyped
          .as<signature<out<"y", float, shape<"n">>, scalar<"n", int>, scalar<"scale", float>>>());
  python::def(m, "generated_triton", kernels::negate);
  python::def(m, "triton",
              kernels::negate.as<signature<in<"src", __half, shape<"n">>,
                                           out<"dst", __half, shape<"n">>, scalar<"n", int>>>());
}

template <class T>
void def_scale(const nb::module_& m, fake_loader& gpu) {
  using scale_signature =
      signature<out<"y", T, shape<"rows", "columns">, strides<"y_pitch", 1>>,
                in<"x", T, shape<"rows", "columns">, strides<"x_pitch", 1>>, scalar<"rows", short>,
                scalar<"y_pitch", int>, scalar<"x_pitch", int>, scalar<"factor", float>,
                grid_is<"rows">, block_is<32>>;
  gpu.kernel(scale<T>);
  python::def(m, "scale", launch<scale<T>, scale_signature>, "", nb::arg("factor") = 0.5);
}

void def_host_functions(nb::module_& m) {
  python::def(
      m, "scale_size",
      host_function<scale_size,
                    signature<host<"size", const std::int64_t>, host<"doubled", std::int64_t>,
                              host<"both", affine, nullable>, out<"y", float, shape<"size">>,
                              stream_slot, returns<cudaError_t>>>);
  python::def(
      m, "stream_of",
      host_function<stream_of, signature<in<"x", void, nullable>, in<"other", void, nullable>,
                                         stream_slot, returns<std::uintptr_t>>>);
  python::def(
      m, "same_event",
      host_function<same_event, signature<scalar<"event", cudaEvent_t>, returns<cudaEvent_t>>>);
  python::def(m, "holds_gil", host_function<holds_gil, signature<returns<bool>>>);
  python::def(m, "misbehave",
              host_function<misbehave, signature<scalar<"code", int>, returns<cudaError_t>>>);
  python::def(m, "write_and_fail",
              host_function<write_and_fail, signature<out<"y", float>, returns<cudaError_t>>>);
  python::def(m, "unknown_result", host_function<unknown_result, signature<returns<fake_stream>>>);
  static affine bound = {1, 5};
  def_result(m, "gives_floats", reinterpret_cast<const float*>(0x7F0000001000));
  def_result(m, "gives_bound", &bound);
  def_result(m, "gives_status", unbound::failure);
  def_result(m, "gives_mode", mode::fused);
  def_result(m, "gives_half", __half(-1.5f));
  def_result(m, "gives_char", static_cast<char>(-56));

  m.def("load_model", [](const nb::module_& into) {
    stand_in::open(STAND_IN_MODEL);
    const auto model = aitemplate::load<residual>(legacy_stream, STAND_IN_MODEL);
    python::def(into, "run", model);
    python::def(into, "set_weights", model.constants<weights>());
  });
}

void bind_driver(nb::module_& m, fake_loader& gpu) {
  static std::vector<std::size_t> watched;
  static std::string received;
  gpu.on_launch = [](void** parameters) {
    received.clear();
    for (std::size_t i = 0; i < watched.size(); ++i) {
      received.append(static_cast<const char*>(parameters[i]), watched[i]);
    }
  };
  static std::vector<std::vector<std::uintptr_t>> waits;
  gpu.table.create_event.function = [](CUevent*, unsigned) { return CUDA_SUCCESS; };
  gpu.table.record_event.function = [](CUevent, CUstream on) {
    return waits.push_back({reinterpret_cast<std::uintptr_t>(on)}), CUDA_SUCCESS;
  };
  gpu.table.wait_for_event.function = [](CUstream on, CUevent, unsigned) {
    return waits.back().push_back(reinterpret_cast<std::uintptr_t>(on)), CUDA_SUCCESS;
  };
  m.def("take_waits", [] { return std::exchange(waits, {}); });
  m.def("driver_table", [&] { return reinterpret_cast<std::uintptr_t>(&gpu.table); });
  m.def("add_kernel",
        [&](const char* symbol, const std::vector<std::size_t>& sizes) { gpu.add(symbol, sizes); });
  m.def("open_model", [] { stand_in::open(STAND_IN_MODEL); });
  m.def("open_folder_model", [](const char* path) {
    stand_in::open(path).outputs = {{"y", stand_in::float16, {{8, "batch"}, {128}}},
                                    {"ones", stand_in::float16, {{8, "batch"}, {8}, {8}}},
                                    {"flat", stand_in::float16, {{512, "batch", 64}}}};
  });
  m.def("watch", [](const std::vector<std::size_t>& sizes) { watched = sizes; });
  m.def("received", [] { return nb::bytes(received.data(), received.size()); });
  m.def("allocate", [&](std::size_t size, int device, bool pinned) {
    const memory kind = pinned ? memory::pinned : memory::device;
    return reinterpret_cast<std::uintptr_t>(gpu.allocate<char>(size, device, kind));
  });
  m.def("new_stream", [&](int device, bool capturing) {
    return reinterpret_cast<std::uintptr_t>(gpu.stream(device, capturing));
  });
  m.def("current_device", [] { return fake_gpu::current() ? fake_gpu::current()->ordinal : -1; });
  m.def("set_fault", [&](int code) { gpu.sticky_error = code; });
  m.def("heap_bytes", [] { return mallinfo2().uordblks + mallinfo2().hblkhd; });
  m.def("forget", [&] {
    gpu.calls = std::vector<std::string>();
    return std::exchange(gpu.launches, {}).size();
  });
  m.def("last_launch", [&] {
    const fake_launch& made = gpu.launches.at(gpu.launches.size() - 1);
    const CUlaunchConfig& config = made.config;
    const auto cluster = made.attributes.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
    const nb::dict seen;
    seen["grid"] = nb::make_tuple(config.gridDimX, config.gridDimY, config.gridDimZ);
    seen["block"] = nb::make_tuple(config.blockDimX, config.blockDimY, config.blockDimZ);
    seen["shared_bytes"] = config.sharedMemBytes;
    seen["cluster"] = cluster != made.attributes.end() ? cluster->second.clusterDim.x : 0;
    seen["cooperative"] = made.attributes.contains(CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
    seen["dependent"] =
        made.attributes.contains(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    seen["stream"] = reinterpret_cast<std::uintptr_t>(config.hStream);
    seen["device"] = made.device;
    return seen;
  });
}

}  // namespace
}  // namespace gantry_test

NB_MODULE(stand_in, m) {
  using namespace gantry_test;
  static fake_loader gpu;
  gpu.set_device(0);
  nb::class_<affine>(m, "Affine").def(nb::init<float, int>()).def_ro("shift", &affine::shift);
  nb::enum_<mode>(m, "Mode").value("plain", mode::plain).value("fused", mode::fused);
  bind_producer(m);
  bind_driver(m, gpu);
  def_kernels(m, gpu);
  def_scale<__half>(m, gpu);
  def_scale<float>(m, gpu);
  def_scale<float>(m, gpu);
  def_host_functions(m);
  // A module may define one of gantry's names later, too.
  nb::module_ own = m.def_submodule("own");
  gantry::python::def(own, "holds_gil", gantry::host_function<holds_gil, signature<returns<bool>>>);
  own.def("explain", [] { return "mine"; });
}
