// Arguments that live in the host's memory: structs passed by value, and what `host<>` points to.
#pragma once

#include <gantry/python/numbers.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// Borrows an object's memory through the buffer protocol, until the call ends.
inline const Py_buffer& borrow_bytes(nb::handle given, const subject& about, argument_room& room) {
  if (PyObject_GetBuffer(given.ptr(), &room.bytes, PyBUF_RECORDS_RO) != 0) {
    refuse_because(nb::python_error(), about, "does not give its bytes");
  }
  room.held = argument_room::loan::bytes;
  if (PyBuffer_IsContiguous(&room.bytes, 'C') == 0) {
    refuse_value(about, {"is not contiguous; copy it first"});
  }
  return room.bytes;
}

/// The `struct` module's code for a buffer's elements, without this machine's byte order.
inline std::string_view format_code(const Py_buffer& bytes) {
  const std::string_view format = bytes.format != nullptr ? bytes.format : "B";
  return format.substr(format.find_first_of("@=<") == 0 ? 1 : 0);
}

/// ctypes itself passes what a pointer points to, but the pointer's own bytes are the address.
/// `codes` are those of the pointers that cannot be meant as a value.
inline void refuse_if_pointer(const Py_buffer& bytes, std::string_view codes,
                              const subject& about) {
  if (bytes.ndim != 0 || format_code(bytes).find_first_of(codes) != 0) return;
  refuse_type(about, {"is a ctypes pointer; pass the value or array itself, not its address"});
}

/// "struct_name", or for a parameter whose type a generated header does not know, "a value".
GANTRY_DETAIL_COLD inline std::string_view value_name(const parameter& wanted) {
  return wanted.declared.passed_as->is_untyped ? "a value" : dl::bare_name(*wanted.declared.type);
}

/// A struct, a handle or an untyped value. Returns the address of its bytes.
inline void* take_bytes(nb::handle given, const parameter& wanted, argument_room& room) {
  if (wanted.unwrap != nullptr) {
    if (void* bound = wanted.unwrap(given, nullptr)) return bound;
  }
  const std::uint32_t size = wanted.declared.type->size;
  if (PyObject_CheckBuffer(given.ptr()) == 0) {
    refuse_type(wanted.about, {is_a(given), ", but needs the ", size, " bytes of ",
                               value_name(wanted), "; pass a ctypes or NumPy value, or bytes"});
  }
  const Py_buffer& bytes = borrow_bytes(given, wanted.about, room);
  if (wanted.declared.type->kind == type_kind::opaque && !wanted.declared.passed_as->is_untyped) {
    refuse_if_pointer(bytes, "&", wanted.about);
  }
  if (bytes.len != size) {
    refuse_value(wanted.about,
                 {"holds ", bytes.len, " bytes, but needs the ", size, " of ", value_name(wanted)});
  }
  return bytes.buf;
}

/// Of a buffer of numbers in this machine's byte order; of any other, no bits.
inline dl::data_type dtype_of(const Py_buffer& bytes) {
  const std::string_view format = format_code(bytes);
  const struct {
    std::string_view letters;
    int code;
  } codes[] = {{"cbhilqn", kDLInt}, {"BHILQNP", kDLUInt}, {"efd", kDLFloat}, {"?", kDLBool}};
  for (const auto& [letters, code] : codes) {
    if (format.size() == 1 && letters.find(format[0]) != std::string_view::npos) {
      return dl::dtype(code, 8 * static_cast<unsigned>(bytes.itemsize));
    }
  }
  return {};
}

inline const void* take_host_array(nb::handle given, const parameter& wanted, argument_room& room) {
  const type_description& element = *wanted.declared.type->pointee;
  const Py_buffer& bytes = borrow_bytes(given, wanted.about, room);
  if (element.kind != type_kind::pointer) refuse_if_pointer(bytes, "&PzZ", wanted.about);
  if (element.kind != type_kind::opaque && !wanted.format.is_any) {
    const dl::data_type held = dtype_of(bytes);
    if (held.bits == 0 ||
        (!dl::same(held, wanted.format.whole) && !dl::same(held, wanted.format.also))) {
      refuse_type(wanted.about, {"holds ", held.bits != 0 ? dl::dtype_text(held) : "other elements",
                                 ", but needs ", dl::format_text(wanted.format)});
    }
  }
  if (wanted.is_written() && bytes.readonly != 0) {
    refuse_value(wanted.about, {"is read-only, but would be written"});
  }
  if (element.size != 0 && (bytes.len == 0 || bytes.len % element.size != 0)) {
    refuse_value(wanted.about, {"holds ", bytes.len, " bytes, but needs one or more elements of ",
                                element.size, " bytes"});
  }
  return bytes.buf;
}

/// What a `host<>` parameter is to point to. A number will do where the callee only reads it.
inline const void* take_host_target(nb::handle given, const parameter& wanted,
                                    argument_room& room) {
  if (given.is_none() && wanted.declared.nullable) return nullptr;
  const type_description& element = *wanted.declared.type->pointee;
  const bool takes_number = is_simple(element.kind) && !wanted.is_written();
  // NumPy's scalars are buffers too, but convert as numbers do.
  if (PyObject_CheckBuffer(given.ptr()) != 0 && !(takes_number && is_instance(given, "Real"))) {
    return take_host_array(given, wanted, room);
  }
  // A list, a tensor or a string is better told what holds several.
  if (takes_number && !PySequence_Check(given.ptr())) {
    room.pointed_to = take_simple(given, element, wanted);
    require_fit(given, room.pointed_to, {element.kind, element.size}, wanted.about);
    return &room.pointed_to;
  }
  if (element.kind == type_kind::opaque && wanted.unwrap != nullptr) {
    if (const void* bound = wanted.unwrap(given, nullptr)) return bound;
  }
  refuse_type(wanted.about, {is_a(given), ", but needs ", wanted.is_written() ? "writable " : "",
                             "host memory of ", dl::bare_name(element),
                             "; pass a ctypes value or a NumPy array"});
}

GANTRY_DETAIL_PYTHON_END
