// The stream of a call from Python: the one that it names, or its framework's current one.
#pragma once

#include <gantry/core/stream.hpp>
#include <gantry/impl/driver/table.hpp>
#include <gantry/python/numbers.hpp>
#include <gantry/python/producer.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

inline std::uintptr_t handle_from(nb::handle number, const subject& about) {
  const wide_int value = is_int(number) ? read_int(number) : -1;
  if (value < 0 || value > INTPTR_MAX) {
    refuse_value(about, {"stream has the handle ", to_text(number), ", which is no address"});
  }
  return static_cast<std::uintptr_t>(value);
}

inline nb::object find_handle(nb::handle given, const subject& about) {
  if (nb::object pair = nb::getattr(given, nb::handle(constants.stream_method), nb::none());
      !pair.is_none()) {
    if (PyCallable_Check(pair.ptr()) != 0) pair = pair();  // At first it was a property.
    if (!PyTuple_Check(pair.ptr()) || nb::len(pair) != 2 || !pair[0].equal(nb::int_(0))) {
      refuse_type(about, {"stream's __cuda_stream__ gives ", to_text(pair), ", not (0, handle)"});
    }
    return pair[1];
  }
  const framework home = framework_of(given.type());
  if (home == framework::torch && nb::hasattr(given, "cuda_stream")) {
    return given.attr("cuda_stream");
  }
  if (home == framework::torch && nb::hasattr(given, "stream_id")) {  // A `torch.Stream`.
    const nb::object cuda_class = nb::module_::import_("torch.cuda").attr("Stream");
    return cuda_class(nb::arg("stream_id") = given.attr("stream_id"),
                      nb::arg("device_index") = given.attr("device_index"),
                      nb::arg("device_type") = given.attr("device_type"))
        .attr("cuda_stream");
  }
  // CuPy's events and memory have a `ptr` too.
  if (home == framework::cupy && nb::hasattr(given, "wait_event")) return given.attr("ptr");
  refuse_type(about, {"stream ", is_a(given), ", but needs a torch or CuPy stream, or an object ",
                      "with __cuda_stream__"});
}

/// The handle of what was passed as `stream=`.
inline std::uintptr_t named_stream(nb::handle given, const subject& about) try {
  return handle_from(find_handle(given, about), about);
} catch (const nb::python_error& raised) {
  refuse_because(raised, about, "stream does not give its handle");
}

/// Requires a producer that `has_current_stream`. A `device` of -1 is the current one.
inline std::uintptr_t current_stream(const producer& source, int device, const subject& about) try {
  if (device < 0 && quietly(driver().get_device, &device).failed()) device = 0;
  if (source.table != nullptr) {
    void* handle = nullptr;
    if (source.table->current_work_stream(kDLCUDA, device, &handle) != 0) throw nb::python_error();
    return reinterpret_cast<std::uintptr_t>(handle);
  }
  const auto cuda_module = [](const char* name) {
    const nb::handle loaded = PyDict_GetItemString(PyImport_GetModuleDict(), name);
    return loaded.is_valid() ? nb::borrow(loaded) : nb::module_::import_(name);
  };
  const nb::object handle =
      source.home == framework::torch
          ? cuda_module("torch.cuda").attr("current_stream")(device).attr("cuda_stream")
          : cuda_module("cupy.cuda").attr("get_current_stream")(device).attr("ptr");
  return handle_from(handle, about);
} catch (const nb::python_error& raised) {
  refuse_because(raised, about, "cannot get the current stream");
}

/// The stream as `__dlpack__` takes it, or -1 under capture, where waiting for outside work is an
/// error.
inline std::intptr_t as_consumer(std::uintptr_t handle) {
  if (handle <= legacy_handle) return legacy_handle;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  static_cast<void>(driver().stream_capture(reinterpret_cast<CUstream>(handle), &capture));
  return capture == CU_STREAM_CAPTURE_STATUS_NONE ? static_cast<std::intptr_t>(handle) : -1;
}

/// A default stream's handle means the current device's, but a framework means that of the
/// tensors' device. This makes that device current until the end of the scope. If it cannot, the
/// launch says why.
class device_scope {
 public:
  GANTRY_DETAIL_INLINE device_scope(std::uintptr_t handle, int device) {
    if (handle > per_thread_handle || device < 0) return;
    CUdevice current = -1;
    if (driver().context_device(&current).failed() || current != device) enter(device);
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  GANTRY_DETAIL_INLINE ~device_scope() {
    if (must_leave_) leave();
  }

 private:
  void enter(int device) {
    if (driver().current_context(&before_).failed()) before_ = nullptr;
    // A thread without a context is on device 0 already, as the runtime sees it.
    must_leave_ =
        !quietly(driver().set_device, device).failed() && (before_ != nullptr || device != 0);
  }

  /// Not by `cudaSetDevice`, which would start a device that the thread may never have used.
  void leave() const {
    CUcontext popped = nullptr;
    static_cast<void>(driver().pop_context(&popped));
    if (before_ != nullptr) static_cast<void>(driver().push_context(before_));
  }

  CUcontext before_ = nullptr;
  bool must_leave_ = false;
};

GANTRY_DETAIL_PYTHON_END
