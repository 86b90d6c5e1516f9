// Debugging from Python. Each extension has its own modes and knows only its own launches, so each
// offers its own functions.
#pragma once

#include <gantry/impl/debug/interface.hpp>
#include <gantry/launcher/debugging.hpp>
#include <gantry/python/streams.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// Makes reports and the log name the Python line that called, until the end of the scope. Only
/// making one needs the GIL.
class caller_scope {
 public:
  GANTRY_DETAIL_COLD caller_scope() : outer_(foreign_caller) {
    PyFrameObject* frame = PyEval_GetFrame();
    if (frame == nullptr) return;
    const nb::object code = owned(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    file_ = to_text(code.attr("co_filename"));
    foreign_caller = {file_, static_cast<unsigned>(larger(PyFrame_GetLineNumber(frame), 0))};
  }
  caller_scope(const caller_scope&) = delete;
  caller_scope& operator=(const caller_scope&) = delete;
  ~caller_scope() { foreign_caller = outer_; }

 private:
  foreign_line outer_;
  std::string file_;
};

inline status synchronize_device(const subject& about) {
  stream_context context(driver());
  cuda_result outcome = context.enter(nullptr);
  if (!outcome.failed()) outcome = driver().synchronize_context();
  if (is_sticky(outcome.code)) return report_fault(outcome.code);
  if (outcome.failed()) return cuda_failure(about, outcome);
  // This also reports what the mode "bounds" saw inside a graph.
  return (debug_modes() & bounds_mode) != 0 ? try_synchronize(legacy_stream, {}) : status();
}

/// For a function that nanobind calls.
[[noreturn]] GANTRY_DETAIL_COLD inline void raise_through_nanobind(const refusal& refused) {
  set_error(refused);
  throw nb::python_error();
}

/// No tensor says which framework's current stream is meant, so None means all of the device's.
inline void synchronize(nb::handle given) try {
  const subject about = {"synchronize"};
  const stream on = stream::adopt(given.is_none() ? 0 : named_stream(given, about));
  PyThreadState* thread = PyEval_SaveThread();
  const status outcome = given.is_none() ? synchronize_device(about) : try_synchronize(on, {});
  PyEval_RestoreThread(thread);
  demand(outcome);
} catch (const refusal& refused) {
  raise_through_nanobind(refused);
}

/// A framework's exception does not carry CUDA's code, but a fault stays for the driver to tell.
inline nb::object explain() {
  stream_context context(driver());
  cuda_result health = context.enter(nullptr);
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!health.failed()) health = driver().stream_capture(cudaStreamPerThread, &capture);
  return to_str(gantry::explain(health.code));
}

inline void set_debug(const nb::str& modes) {
  const status outcome = try_set_debug(to_text(modes), {});
  if (!outcome.ok()) raise_through_nanobind(refusal(outcome));
}

/// The functions have no scope, so that a later `m.def` replaces one instead of overloading it.
GANTRY_DETAIL_COLD inline void add_debugging(nb::handle scope) {
  const auto add = [&](const char* name, auto body, const auto&... extras) {
    if (nb::hasattr(scope, name)) return;
    scope.attr(name) = nb::cpp_function(body, nb::name(name), extras...);
  };
  add("synchronize", synchronize, nb::arg("stream").none() = nb::none(),
      "Waits for a stream, or for the current device. A fault raises CudaError with a report.");
  add("explain", explain, "The report of a fault that some other call has met. It never waits.");
  add("set_debug", set_debug, nb::arg("modes"),
      "Sets this module's modes: a list of marks, sync, pointers, streams, log and bounds, or ''.");
}

GANTRY_DETAIL_PYTHON_END
