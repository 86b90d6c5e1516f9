// Python's numbers as arguments. They convert as under `gantry::narrow`: the launch refuses one
// that overflows, and a floating parameter rounds.
#pragma once

#include <gantry/impl/check/number.hpp>
#include <gantry/python/parameter.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// NumPy registers its scalars with `numbers`.
inline bool is_instance(nb::handle given, const char* abstract_number) {
  const nb::object wanted = nb::module_::import_("numbers").attr(abstract_number);
  const int answer = PyObject_IsInstance(given.ptr(), wanted.ptr());
  if (answer < 0) throw nb::python_error();
  return answer != 0;
}

/// A tensor of one element has `__index__` too, but reading it would wait for the GPU.
inline bool is_int(nb::handle given) {
  if (PyLong_Check(given.ptr())) return !PyBool_Check(given.ptr());
  if (!PyIndex_Check(given.ptr())) return false;
  return !nb::hasattr(given, "__dlpack__") || is_instance(given, "Integral");
}

/// Requires `is_int`. What needs more than 64 bits comes back as 2^64, with its sign.
inline wide_int read_int(nb::handle given) {
  int beyond = 0;
  const long long value = PyLong_AsLongLongAndOverflow(given.ptr(), &beyond);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (beyond == 0) return value;
  const unsigned long long large =
      PyLong_AsUnsignedLongLong(owned(PyNumber_Index(given.ptr())).ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return beyond * (wide_int{1} << 64);
}

constexpr bool fits_64_bits(wide_int value) { return value >= INT64_MIN && value <= UINT64_MAX; }

GANTRY_DETAIL_INLINE number_argument from_integer(wide_int value, number_format to) {
  const type_kind kind = value < 0 ? type_kind::signed_integer : type_kind::unsigned_integer;
  return make_number(static_cast<std::uint64_t>(value), {kind, 8}, to);
}

inline number_argument take_integer(nb::handle given, number_format to, const subject& about) {
  if (!is_int(given)) [[unlikely]]
    refuse_type(about, {is_a(given), ", but needs an int"});
  const wide_int value = read_int(given);
  if (!fits_64_bits(value)) [[unlikely]]
    refuse_value(about, {"has more than 64 bits, which does not fit ", format_text(to)});
  return from_integer(value, to);
}

inline number_argument take_real(nb::handle given, number_format to, const subject& about) {
  if (!PyFloat_Check(given.ptr())) {
    if (is_int(given)) {
      if (const wide_int value = read_int(given); fits_64_bits(value)) {
        return from_integer(value, to);
      }
    } else if (PyBool_Check(given.ptr()) || !is_instance(given, "Real")) {
      refuse_type(about, {is_a(given), ", but needs a float"});
    }
  }
  const double value = PyFloat_AsDouble(given.ptr());
  if (value == -1.0 && PyErr_Occurred() != nullptr) [[unlikely]]
    refuse_because(nb::python_error(), about, text({"does not fit ", format_text(to)}));
  // The usual case takes one instruction.
  if (to == format_of<float>() && __builtin_fabs(value) <= static_cast<double>(__FLT_MAX__)) {
    return {bits_of(static_cast<float>(value)), false, format_of<double>(), bits_of(value)};
  }
  return make_number(bits_of(value), format_of<double>(), to);
}

inline bool take_bool(nb::handle given, const subject& about, std::string_view option = {}) {
  if (PyBool_Check(given.ptr())) return given.ptr() == Py_True;
  const std::string type = to_text(given.type().attr("__name__"));
  if (type != "bool" && type != "bool_") {  // NumPy's, since 2.0 and before.
    refuse_type(about, {option, option.empty() ? "" : " ", is_a(given), ", but needs a bool"});
  }
  return PyObject_IsTrue(given.ptr()) == 1;
}

/// For a number that the checks of a launch will not see.
inline void require_fit(nb::handle given, const number_argument& number, number_format to,
                        const subject& about) {
  if (!number.overflowed) return;
  refuse_value(about, {"is ", to_text(given), ", which does not fit ", format_text(to)});
}

constexpr bool is_simple(type_kind kind) {
  return is_number(kind) || kind == type_kind::boolean || kind == type_kind::enumeration;
}

/// Requires a `type` that `is_simple`.
GANTRY_DETAIL_INLINE number_argument take_simple(nb::handle given, const type_description& type,
                                                 const parameter& wanted) {
  if (is_integer(type.kind)) return take_integer(given, {type.kind, type.size}, wanted.about);
  if (is_real(type.kind)) return take_real(given, {type.kind, type.size}, wanted.about);
  number_argument made = {};
  if (type.kind == type_kind::boolean) {
    made.bits = take_bool(given, wanted.about) ? 1 : 0;
  } else if (wanted.unwrap(given, &made.bits) == nullptr) {
    made = take_integer(given, {wanted.underlying, type.size}, wanted.about);
    require_fit(given, made, {wanted.underlying, type.size}, wanted.about);
  }
  return made;
}

GANTRY_DETAIL_PYTHON_END
