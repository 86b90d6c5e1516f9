// Refusals, and the Python exceptions that they become. One travels as a C++ exception, so that a
// call lets go of its tensors before Python's error is set.
#pragma once

#include <nanobind/nanobind.h>

#include <gantry/core/error.hpp>
#include <gantry/impl/driver/failure.hpp>

#define GANTRY_DETAIL_PYTHON_BEGIN \
  GANTRY_DETAIL_BEGIN              \
  namespace detail {               \
  namespace py {
#define GANTRY_DETAIL_PYTHON_END \
  }                              \
  }                              \
  GANTRY_DETAIL_END

GANTRY_DETAIL_PYTHON_BEGIN

namespace nb = ::nanobind;

/// This library's `CudaError`, from its first `def` on.
inline constinit PyObject* cuda_error_class = nullptr;

struct refusal : error {
  explicit refusal(status why, PyObject* raised_as = nullptr, nb::handle origin = {})
      : error(std::move(why)), type(raised_as), cause(nb::borrow(origin)) {}

  PyObject* type;  ///< null if the code decides
  nb::object cause;
};

[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_type(const subject& about, pieces reason) {
  throw refusal(fail(errc::invalid_value, about, reason), PyExc_TypeError);
}

[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_value(const subject& about, pieces reason) {
  throw refusal(fail(errc::invalid_value, about, reason));
}

GANTRY_DETAIL_INLINE void demand(const status& outcome) {
  if (!outcome.ok()) [[unlikely]]
    throw refusal(outcome);
}

/// A launch's failure, under the name that Python knows. A fault's report has its own subject.
[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_launch(const status& failed,
                                                          std::string_view name) {
  if (is_sticky(failed.cuda_code())) throw refusal(failed);
  throw refusal(restated(failed, {}, name));
}

/// Takes a new reference from Python's API, or throws the error that null stands for.
inline nb::object owned(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

inline std::string to_text(nb::handle value) {
  const nb::object words = owned(PyObject_Str(value.ptr()));
  const nb::object bytes =
      owned(PyUnicode_AsEncodedString(words.ptr(), "utf-8", "backslashreplace"));
  return {PyBytes_AsString(bytes.ptr()), static_cast<std::size_t>(PyBytes_Size(bytes.ptr()))};
}

/// A callee's message or a path may hold any bytes.
inline nb::object to_str(std::string_view words) {
  return owned(PyUnicode_DecodeUTF8(words.data(), static_cast<Py_ssize_t>(words.size()),
                                    "backslashreplace"));
}

/// "is of type list", or "is None".
GANTRY_DETAIL_COLD inline std::string is_a(nb::handle given) {
  if (given.is_none()) return "is None";
  return text({"is of type ", to_text(given.type().attr("__name__"))});
}

/// Refuses an argument whose own code raised, with that exception as the cause. An interrupt or a
/// lack of memory says nothing about the argument, and goes on as it is.
[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_because(const nb::python_error& raised,
                                                           const subject& about,
                                                           std::string_view what) {
  if (!raised.matches(PyExc_Exception) || raised.matches(PyExc_MemoryError)) {
    throw nb::python_error(raised);
  }
  const std::string words = to_text(raised.value());
  const std::string_view first_line = std::string_view(words).substr(0, words.find('\n'));
  throw refusal(fail(errc::invalid_value, about, {what, ": ", first_line}),
                raised.matches(PyExc_TypeError) ? PyExc_TypeError : PyExc_ValueError,
                raised.value());
}

inline PyObject* class_for(const status& failed) {
  const errc code = failed.code();
  if (code == errc::wrong_dtype) return PyExc_TypeError;
  const bool is_bad_input = code <= errc::shape_mismatch || code == errc::read_only;
  return is_bad_input && failed.cuda_code() == cudaSuccess ? PyExc_ValueError : cuda_error_class;
}

GANTRY_DETAIL_COLD inline void set_error(const refusal& refused) {
  PyObject* type = refused.type != nullptr ? refused.type : class_for(refused);
  const nb::object raised = nb::handle(type)(to_str(refused.message()));
  if (type == cuda_error_class) raised.attr("cuda_code") = static_cast<int>(refused.cuda_code());
  if (refused.cause.is_valid()) raised.attr("__cause__") = refused.cause;
  PyErr_SetObject(type, raised.ptr());
}

/// Sets Python's error, and returns the null that announces it.
GANTRY_DETAIL_COLD inline PyObject* report(std::exception& thrown) try {
  if (const auto* refused = dynamic_cast<const refusal*>(&thrown)) {
    set_error(*refused);
  } else if (auto* raised = dynamic_cast<nb::python_error*>(&thrown)) {
    raised->restore();
  } else if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr) {
    PyErr_NoMemory();
  } else {
    PyErr_SetString(PyExc_RuntimeError, thrown.what());
  }
  return nullptr;
} catch (const std::exception&) {
  return PyErr_NoMemory();
}

/// Gives the module the class `CudaError`, unless it has something of that name.
GANTRY_DETAIL_COLD inline void add_error_class(nb::handle module) {
  if (cuda_error_class == nullptr) {
    const std::string name = text({to_text(module.attr("__name__")), ".CudaError"});
    nb::object made = owned(PyErr_NewExceptionWithDoc(
        name.c_str(), "CUDA or the callee failed. cuda_code is the cudaError_t, or 0.",
        PyExc_RuntimeError, nullptr));
    made.attr("cuda_code") = 0;
    cuda_error_class = made.release().ptr();
  }
  if (!nb::hasattr(module, "CudaError")) module.attr("CudaError") = nb::handle(cuda_error_class);
}

GANTRY_DETAIL_PYTHON_END
