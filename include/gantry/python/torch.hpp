// What DLPack leaves out about a PyTorch tensor: the marks of lazy views, and autograd's count of
// writes. Both are reached through Python, so that a module needs none of PyTorch's headers.
#pragma once

#include <gantry/python/errors.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

enum class torch_class : std::uint8_t {
  none,
  own,       ///< `Tensor` or `Parameter`
  subclass,  ///< it may be read-only, and may intercept or forbid the methods of a tensor
};

/// Null until a function is first given a tensor of PyTorch's, and None if that has no such
/// function. The private ones run no Python code, and each has a public fallback.
inline constinit struct torch_functions {
  PyObject* is_neg;
  PyObject* marks_of;  ///< gives a dictionary with the keys "conj" and "neg", if they apply
  PyObject* increment_versions;  ///< takes a tuple
  PyObject* increment_version;   ///< public, from PyTorch 2.1
  PyObject* empty_like;
} pytorch = {};

GANTRY_DETAIL_COLD inline void find_torch_functions(nb::handle torch) {
  const auto kept = [](nb::handle owner, const char* name) {
    return nb::getattr(owner, name, nb::none()).release().ptr();
  };
  // Old releases take one tensor and no tuple. All that have the exchange table take a tuple.
  const bool is_recent = nb::hasattr(torch.attr("Tensor"), "__dlpack_c_exchange_api__");
  const nb::object core = torch.attr("_C");
  pytorch = {kept(torch.attr("Tensor"), "is_neg"), kept(core, "_get_tensor_metadata"),
             is_recent ? kept(core, "_increment_version") : Py_None,
             kept(torch.attr("autograd").attr("graph"), "increment_version"),
             kept(torch, "empty_like")};
}

/// Never imports PyTorch: a program that has not done so has no tensors of it.
GANTRY_DETAIL_COLD inline torch_class torch_class_of(nb::handle type) {
  const nb::object torch = nb::borrow(PyDict_GetItemString(PyImport_GetModuleDict(), "torch"));
  if (!torch.is_valid()) return torch_class::none;
  const nb::object tensor = nb::getattr(torch, "Tensor", nb::none());
  if (!PyType_Check(tensor.ptr()) || PyObject_IsSubclass(type.ptr(), tensor.ptr()) != 1) {
    return torch_class::none;
  }
  if (pytorch.marks_of == nullptr) find_torch_functions(torch);
  const bool is_own = type.is(tensor) || type.is(torch.attr("nn").attr("Parameter"));
  return is_own ? torch_class::own : torch_class::subclass;
}

GANTRY_DETAIL_INLINE nb::object call_with(PyObject* function, nb::handle argument) {
  return owned(PyObject_CallFunctionObjArgs(function, argument.ptr(), nullptr));
}

__attribute__((noinline)) inline void refuse_if_marked(nb::handle tensor, const subject& about) {
  const bool has_marks = pytorch.marks_of != Py_None;
  const nb::object marks = has_marks ? call_with(pytorch.marks_of, tensor) : nb::none();
  if (has_marks && PyObject_IsTrue(marks.ptr()) == 0) return;
  for (const char* mark : {"conj", "neg"}) {
    const nb::object answer =
        has_marks ? marks.attr("get")(mark) : tensor.attr(text({"is_", mark}).c_str())();
    if (!answer.is(nb::handle(Py_True))) continue;
    refuse_value(about, {"is a lazy view of other values; call resolve_", mark, "() first"});
  }
}

/// PyTorch conjugates and negates lazily: the memory of such a view holds the original values.
/// `is_neg` costs half of what `marks_of` does, and settles the usual case.
GANTRY_DETAIL_INLINE void refuse_if_lazy(nb::handle tensor, torch_class kind, bool is_complex,
                                         const subject& about) {
  if (kind == torch_class::own && !is_complex &&
      call_with(pytorch.is_neg, tensor).is(nb::handle(Py_False))) {
    return;
  }
  refuse_if_marked(tensor, about);
}

/// Makes a backward pass raise if it needs the values that the tensor held before.
GANTRY_DETAIL_INLINE void mark_written(nb::handle tensor) {
  if (pytorch.increment_versions != Py_None) {
    call_with(pytorch.increment_versions, owned(PyTuple_Pack(1, tensor.ptr())));
  } else if (pytorch.increment_version != Py_None) {
    call_with(pytorch.increment_version, tensor);
  }
}

GANTRY_DETAIL_PYTHON_END
