// Borrows an array through `__cuda_array_interface__`, which Numba has in place of DLPack.
#pragma once

#include <gantry/impl/driver/context.hpp>
#include <gantry/python/streams.hpp>
#include <gantry/python/tensors.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// From NumPy's spelling, such as "<f4".
inline DLDataType dtype_from(const std::string& typestr, const subject& about) {
  const std::uint8_t codes[] = {kDLInt, kDLUInt, kDLFloat, kDLComplex, kDLBool};
  const std::size_t kind = typestr.size() > 2 ? std::string_view("iufcb").find(typestr[1]) : 5;
  const std::int64_t size = kind < 5 ? number_in(std::string_view(typestr).substr(2)) : 0;
  if (size < 1 || size > 16 || typestr[0] == '>') {
    refuse_type(about, {"has dtype '", typestr, "', which is no little-endian number"});
  }
  return {codes[kind], static_cast<std::uint8_t>(8 * size), 1};
}

inline std::int64_t read_extent(nb::handle number) {
  const long long value = PyLong_AsLongLong(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

inline void adopt_interface(nb::handle given, nb::handle interface, const parameter& wanted,
                            argument_room& room) {
  const subject& about = wanted.about;
  const auto optional = [&](const char* key) { return interface.attr("get")(key); };
  const nb::object shape = interface["shape"], strides = optional("strides");
  const nb::object data = interface["data"], stream = optional("stream");
  if (!optional("mask").is_none()) refuse_value(about, {"has a mask, which a kernel would ignore"});
  if (wanted.is_written() && PyObject_IsTrue(nb::object(data[1]).ptr()) != 0) {
    refuse_value(about, {"is read-only, but would be written"});
  }

  std::int64_t extents[max_rank], steps[max_rank];
  DLTensor tensor = {reinterpret_cast<void*>(read_extent(data[0])),
                     {kDLCUDA, -1},
                     static_cast<int>(nb::len(shape)),
                     dtype_from(to_text(interface["typestr"]), about),
                     extents,
                     strides.is_none() ? nullptr : steps,
                     0};
  const int element_size = tensor.dtype.bits / 8;
  for (int axis = 0; axis < tensor.ndim && axis < max_rank; ++axis) {
    extents[axis] = read_extent(shape[axis]);
    const std::int64_t step = strides.is_none() ? 0 : read_extent(strides[axis]);
    if (step % element_size != 0 && extents[axis] > 1) {
      refuse_value(about, {"has a stride of ", step, " bytes, which is no whole element"});
    }
    steps[axis] = step / element_size;
  }
  if (tensor.data != nullptr)
    tensor.device.device_id = looked_up(buffer_at(tensor.data)).memory.device;
  adopt(given, {}, tensor, wanted, room);
  if (!stream.is_none()) room.producing_stream = handle_from(stream, about);
}

/// False if the object has no such interface.
inline bool take_by_interface(nb::handle given, const parameter& wanted, argument_room& room) try {
  const nb::object interface = nb::steal(PyObject_GetAttr(given.ptr(), constants.array_interface));
  if (!interface.is_valid()) {
    if (PyErr_ExceptionMatches(PyExc_AttributeError) == 0) throw nb::python_error();
    PyErr_Clear();
    return false;
  }
  adopt_interface(given, interface, wanted, room);
  return true;
} catch (const nb::python_error& raised) {
  refuse_because(raised, wanted.about, "has no usable __cuda_array_interface__");
}

/// Takes a tensor by whichever protocol it has, and orders no work.
inline void take_unordered(nb::handle given, const producer& source, const parameter& wanted,
                           argument_room& room) {
  if (source.table != nullptr) {
    take_by_table(given, source, wanted, room);
  } else if (source.has_method) {
    take_by_method(given, source, no_ordering, wanted, room);
  } else if (!take_by_interface(given, wanted, room)) {
    refuse_non_tensor(given, wanted);
  }
}

/// Makes the call's stream wait for the work on an array's own, as the interface asks. Under
/// capture that would be an error, so it does nothing.
inline void wait_for(std::uintptr_t producing, std::uintptr_t consuming, const subject& about) {
  if (producing == 0) return;
  const std::intptr_t consumer = as_consumer(consuming);
  if (consumer == no_ordering || consumer == static_cast<std::intptr_t>(producing)) return;
  const driver_table& cuda = driver();
  auto* const from = reinterpret_cast<CUstream>(producing);
  stream_context context(cuda);
  CUevent event = nullptr;
  cuda_result outcome = context.enter(from);
  if (!outcome.failed()) outcome = cuda.create_event(&event, CU_EVENT_DISABLE_TIMING);
  if (!outcome.failed()) outcome = cuda.record_event(event, from);
  if (!outcome.failed())
    outcome = cuda.wait_for_event(reinterpret_cast<CUstream>(consumer), event, 0);
  if (event != nullptr) static_cast<void>(cuda.destroy_event(event));
  if (outcome.failed()) throw refusal(cuda_failure(about, outcome));
}

GANTRY_DETAIL_PYTHON_END
