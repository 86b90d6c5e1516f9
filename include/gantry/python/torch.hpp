// What DLPack leaves out about a PyTorch tensor: the marks of lazy views, and autograd's count of
// writes. Both are reached through Python, so that a module needs none of PyTorch's headers.
#pragma once

#include <gantry/python/errors.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

enum class torch_class : std::uint8_t {
  none,
  own,       ///< `Tensor` or `Parameter`
  subclass,  ///< it may be read-only, and may intercept or forbid PyTorch's functions
};

/// Null until a function is first given a tensor of PyTorch's.
inline constinit struct torch_functions {
  PyObject *is_conj, *is_neg;
  PyObject* call_unintercepted;  ///< the `__torch_function__` that no subclass sees
  PyObject* increment_version;   ///< None before PyTorch 2.1
} pytorch = {};

/// Never imports PyTorch: a program that has not done so has no tensors of it.
GANTRY_DETAIL_COLD inline torch_class torch_class_of(nb::handle type) {
  const nb::object torch = nb::borrow(PyDict_GetItemString(PyImport_GetModuleDict(), "torch"));
  if (!torch.is_valid()) return torch_class::none;
  const nb::object tensor = nb::getattr(torch, "Tensor", nb::none());
  if (!PyType_Check(tensor.ptr()) || PyObject_IsSubclass(type.ptr(), tensor.ptr()) != 1) {
    return torch_class::none;
  }
  const nb::object parameter = torch.attr("nn").attr("Parameter");
  if (pytorch.is_neg == nullptr) {
    const auto kept = [](nb::handle owner, const char* name) {
      return nb::getattr(owner, name, nb::none()).release().ptr();
    };
    pytorch = {kept(tensor, "is_conj"), kept(tensor, "is_neg"),
               kept(parameter, "__torch_function__"),
               kept(torch.attr("autograd").attr("graph"), "increment_version")};
  }
  return type.is(tensor) || type.is(parameter) ? torch_class::own : torch_class::subclass;
}

/// `question` is `is_conj` or `is_neg`.
GANTRY_DETAIL_INLINE bool has_mark(nb::handle tensor, torch_class kind, nb::handle question) {
  const nb::object answer =
      kind == torch_class::own
          ? question(tensor)
          : nb::handle(pytorch.call_unintercepted)(question, nb::tuple(), nb::make_tuple(tensor));
  return answer.is(nb::handle(Py_True));
}

/// PyTorch conjugates and negates lazily: the memory of such a view holds the original values.
GANTRY_DETAIL_INLINE void refuse_if_lazy(nb::handle tensor, torch_class kind, bool is_complex,
                                         const subject& about) {
  if (is_complex && has_mark(tensor, kind, pytorch.is_conj)) {
    refuse_value(about, {"is a lazy view of other values; call resolve_conj() first"});
  }
  if (has_mark(tensor, kind, pytorch.is_neg)) {
    refuse_value(about, {"is a lazy view of other values; call resolve_neg() first"});
  }
}

/// Makes a backward pass raise if it needs the values that the tensor held before.
GANTRY_DETAIL_INLINE void mark_written(nb::handle tensor) {
  if (pytorch.increment_version != Py_None) nb::handle(pytorch.increment_version)(tensor);
}

GANTRY_DETAIL_PYTHON_END
