// A DLPack producer in place of a framework. producers.py makes a class of it for each route.
#pragma once

#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <map>

namespace gantry_test {
namespace {

namespace nb = nanobind;

struct produced {
  std::uintptr_t data = 0;
  std::uint64_t byte_offset = 0;
  std::vector<std::int64_t> shape;
  std::optional<std::vector<std::int64_t>> strides;
  std::uint8_t code = 0, bits = 0;
  std::uint16_t lanes = 1;
  int device_type = kDLCUDA, device_id = 0;
  std::uint64_t flags = 0;
  std::uint32_t major = DLPACK_MAJOR_VERSION;
  bool is_broken = false;

  DLTensor describe() {
    return {reinterpret_cast<void*>(data),
            {static_cast<DLDeviceType>(device_type), device_id},
            static_cast<int>(shape.size()),
            {code, bits, lanes},
            shape.data(),
            strides ? strides->data() : nullptr,
            byte_offset};
  }
};

inline int live_exports = 0;
inline thread_local std::map<int, std::uintptr_t> current_streams;

/// Like a framework's, it keeps its Python object alive, and so needs the GIL to end.
template <class Managed>
Managed* export_managed(nb::handle self) {
  auto& from = nb::cast<produced&>(self);
  auto* made = new Managed{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  made->dl_tensor = from.describe();
  made->manager_ctx = self.inc_ref().ptr();
  made->deleter = [](Managed* done) {
    if (PyGILState_Check() == 0 || PyErr_Occurred() != nullptr) std::abort();
    Py_DECREF(static_cast<PyObject*>(done->manager_ctx));
    --live_exports;
    delete done;
  };
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    made->version = {from.major, 0};
    made->flags = from.flags;
  }
  ++live_exports;
  return made;
}

template <class Managed>
nb::object export_capsule(nb::handle self) {
  static constexpr const char* name =
      std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";
  return nb::steal(PyCapsule_New(export_managed<Managed>(self), name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, name) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
    unused->deleter(unused);
  }));
}

inline bool fails(nb::handle self) {
  if (nb::cast<produced&>(self).is_broken) PyErr_SetString(PyExc_BufferError, "it is sparse");
  return PyErr_Occurred() != nullptr;
}

inline DLPackExchangeAPI make_table(bool lends) {
  DLPackExchangeAPI table = {};
  table.header.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  table.managed_tensor_from_py_object_no_sync = [](void* self, DLManagedTensorVersioned** out) {
    if (fails(static_cast<PyObject*>(self))) return -1;
    *out = export_managed<DLManagedTensorVersioned>(static_cast<PyObject*>(self));
    return 0;
  };
  table.current_work_stream = [](DLDeviceType, std::int32_t device, void** out) {
    *out = reinterpret_cast<void*>(current_streams[device]);
    return 0;
  };
  if (!lends) return table;
  table.dltensor_from_py_object_no_sync = [](void* self, DLTensor* out) {
    if (fails(static_cast<PyObject*>(self))) return -1;
    *out = nb::cast<produced&>(nb::handle(static_cast<PyObject*>(self))).describe();
    return 0;
  };
  return table;
}

inline void bind_producer(nb::module_& m) {
  nb::class_<produced>(m, "Produced")
      .def(nb::init<>())
      .def_rw("data", &produced::data)
      .def_rw("byte_offset", &produced::byte_offset)
      .def_rw("shape", &produced::shape)
      .def_rw("strides", &produced::strides)
      .def_rw("code", &produced::code)
      .def_rw("bits", &produced::bits)
      .def_rw("lanes", &produced::lanes)
      .def_rw("device_type", &produced::device_type)
      .def_rw("device_id", &produced::device_id)
      .def_rw("flags", &produced::flags)
      .def_rw("major", &produced::major)
      .def_rw("is_broken", &produced::is_broken)
      .def("versioned", export_capsule<DLManagedTensorVersioned>)
      .def("unversioned", export_capsule<DLManagedTensor>);

  static DLPackExchangeAPI full = make_table(true), owning = make_table(false);
  static const DLPackExchangeAPIHeader chained = {{2, 0}, &full.header}, alone = {{2, 0}, nullptr};
  const char* label = "dlpack_exchange_api";
  m.attr("full_table") = nb::steal(PyCapsule_New(&full, label, nullptr));
  m.attr("owning_table") = nb::steal(PyCapsule_New(&owning, label, nullptr));
  m.attr("chained_table") = nb::capsule(&chained, label);
  m.attr("future_table") = nb::capsule(&alone, label);
  m.def("live_exports", [] { return live_exports; });
  m.def("set_current_stream",
        [](int device, std::uintptr_t handle) { current_streams[device] = handle; });
}

}  // namespace
}  // namespace gantry_test
