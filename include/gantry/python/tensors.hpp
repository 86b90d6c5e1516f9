// Borrows a Python object's tensor, through DLPack's C exchange table or through `__dlpack__`.
#pragma once

#include <gantry/python/parameter.hpp>
#include <gantry/python/producer.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// Asks `__dlpack__` to order nothing.
inline constexpr std::intptr_t no_ordering = -1;

[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_export(const nb::python_error& raised,
                                                          const subject& about) {
  refuse_because(raised, about, "cannot be passed through DLPack");
}

[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_non_tensor(nb::handle given,
                                                              const parameter& wanted) {
  if (given.is_none()) refuse_type(wanted.about, {"is None, but is not optional; pass a tensor"});
  refuse_type(wanted.about,
              {is_a(given), ", but needs a tensor",
               PyLong_Check(given.ptr()) ? "; pass the tensor itself, not its address"
                                         : " that supports DLPack or __cuda_array_interface__"});
}

/// A view of freed storage has its offset for an address. Under capture a launch would let that
/// pass, and otherwise it would suspect a pointer cut to 32 bits, which Python cannot give.
GANTRY_DETAIL_COLD inline void refuse_if_freed(const tensor_argument& made, const DLTensor& tensor,
                                               const subject& about) {
  if (looked_up(made).memory.kind != memory_kind::unknown) return;
  refuse_value(about, {"has shape ", tuple_text(tensor.shape, tensor.ndim),
                       " but no memory; its storage may have been freed"});
}

GANTRY_DETAIL_INLINE DLDevice adopt(nb::handle given, const producer& source,
                                    const DLTensor& tensor, const parameter& wanted,
                                    argument_room& room) {
  tensor_argument& made = *new (&room.tensor) tensor_argument;
  demand(dl::import_tensor(tensor, wanted.format, wanted.about, made));
  if (made.address <= UINT32_MAX && made.span.ahead != 0) [[unlikely]]
    refuse_if_freed(made, tensor, wanted.about);
  room.dtype = tensor.dtype;
  room.device = tensor.device;
  if (source.torch != torch_class::none && room.allocated == nullptr) {
    refuse_if_lazy(given, source.torch, tensor.dtype.code == kDLComplex, wanted.about);
    room.is_torch_output = wanted.is_written();
  }
  // An empty tensor is not None: its shape must still be compared, which null would prevent.
  if (made.address == 0 && wanted.declared.nullable && wanted.declared.rank >= 0) {
    made.address = 4096;
  }
  return tensor.device;
}

inline DLDevice adopt(nb::handle given, const producer& source, DLManagedTensorVersioned* managed,
                      const parameter& wanted, argument_room& room) {
  room.versioned = managed;
  room.held = argument_room::loan::versioned;
  demand(dl::check_header(*managed, wanted.is_written(), wanted.about));
  // A copy would be freed when the call returns, perhaps before the kernel reads it.
  if ((managed->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0) {
    refuse_value(wanted.about, {"can only be exported as a copy; make that copy yourself"});
  }
  return adopt(given, source, managed->dl_tensor, wanted, room);
}

/// Only the owning export has a read-only flag, which PyTorch's own classes never set.
GANTRY_DETAIL_INLINE DLDevice take_by_table(nb::handle given, const producer& source,
                                            const parameter& wanted, argument_room& room) {
  const auto lend = source.table->dltensor_from_py_object_no_sync;
  if (lend == nullptr || (source.torch != torch_class::own && wanted.is_written())) {
    DLManagedTensorVersioned* managed = nullptr;
    if (source.table->managed_tensor_from_py_object_no_sync(given.ptr(), &managed) != 0) {
      refuse_export(nb::python_error(), wanted.about);
    }
    return adopt(given, source, managed, wanted, room);
  }
  DLTensor tensor;
  if (lend(given.ptr(), &tensor) != 0) refuse_export(nb::python_error(), wanted.about);
  return adopt(given, source, tensor, wanted, room);
}

/// Tries what older producers, host tensors and tensors with gradients need.
GANTRY_DETAIL_COLD inline nb::object export_again(nb::handle given, nb::object stream,
                                                  nb::handle version) {
  nb::object tensor = nb::borrow(given);
  if (nb::getattr(tensor, "requires_grad", nb::none()).is(nb::handle(Py_True))) {
    tensor = tensor.attr("detach")();
  }
  if (nb::hasattr(tensor, "__dlpack_device__")) {
    const nb::object type = tensor.attr("__dlpack_device__")()[0];
    const auto is = [&](int code) { return type.equal(nb::int_(code)); };
    if (!is(kDLCUDA) && !is(kDLCUDAManaged)) stream = nb::none();
  }
  const nb::object method = tensor.attr("__dlpack__");
  try {
    return method(nb::arg("stream") = stream, nb::arg("max_version") = version);
  } catch (const nb::python_error& raised) {
    if (!raised.matches(PyExc_TypeError)) throw;
  }
  return method(nb::arg("stream") = stream);
}

/// Null if `__dlpack__` raised.
inline PyObject* call_export(nb::handle given, nb::handle stream) {
#if defined(Py_LIMITED_API) && Py_LIMITED_API < 0x030C0000  // It has no vectorcall.
  try {
    return given
        .attr(nb::handle(constants.method))(nb::arg("stream") = stream,
                                            nb::arg("max_version") = nb::handle(constants.version),
                                            nb::arg("copy") = false)
        .release()
        .ptr();
  } catch (nb::python_error& raised) {
    raised.restore();
    return nullptr;
  }
#else
  PyObject* const arguments[] = {given.ptr(), stream.ptr(), constants.version, Py_False};
  return PyObject_VectorcallMethod(constants.method, arguments, 1, constants.keywords);
#endif
}

inline nb::object export_capsule(nb::handle given, framework home, std::intptr_t consumer_stream) {
  // JAX would take -1 for a handle. Given None, it waits on the host until the array is ready.
  nb::object stream = nb::none();
  if (home != framework::jax || consumer_stream != no_ordering) stream = nb::int_(consumer_stream);
  PyObject* capsule = call_export(given, stream);
  if (capsule != nullptr) return nb::steal(capsule);
  if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
  PyErr_Clear();
  return export_again(given, stream, constants.version);
}

/// Takes over what a capsule of this name holds, if it is one.
template <class Managed>
Managed* consume(nb::handle capsule, const char* name, const char* used_name) {
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  void* managed = PyCapsule_GetPointer(capsule.ptr(), name);
  PyCapsule_SetName(capsule.ptr(), used_name);
  return static_cast<Managed*>(managed);
}

/// The producer makes `consumer_stream` wait for its own pending work.
inline DLDevice take_by_method(nb::handle given, const producer& source,
                               std::intptr_t consumer_stream, const parameter& wanted,
                               argument_room& room) {
  if (source.home == framework::jax && wanted.is_written()) {
    refuse_value(wanted.about, {"is read-only, as every JAX array is, but would be written"});
  }
  nb::object capsule;
  try {
    capsule = export_capsule(given, source.home, consumer_stream);
  } catch (const nb::python_error& raised) {
    refuse_export(raised, wanted.about);
  }
  if (auto* managed = consume<DLManagedTensorVersioned>(capsule, "dltensor_versioned",
                                                        "used_dltensor_versioned")) {
    return adopt(given, source, managed, wanted, room);
  }
  room.unversioned = consume<DLManagedTensor>(capsule, "dltensor", "used_dltensor");
  if (room.unversioned == nullptr) {
    refuse_type(wanted.about, {"has a __dlpack__ that gives no unused DLPack capsule"});
  }
  room.held = argument_room::loan::unversioned;
  return adopt(given, source, room.unversioned->dl_tensor, wanted, room);
}

GANTRY_DETAIL_PYTHON_END
