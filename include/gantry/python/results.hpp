// What a call gives back to Python. A result comes in the form in which a parameter takes it.
#pragma once

#include <gantry/python/function.hpp>

GANTRY_DETAIL_BEGIN
namespace aitemplate {
template <class Signature>
class GANTRY_DETAIL_VISIBLE output_shapes;
}  // namespace aitemplate
GANTRY_DETAIL_END

GANTRY_DETAIL_PYTHON_BEGIN

/// As nanobind converts it; null if that has no class for it.
template <class T>
nb::object cast_or_null(T&& value) try {
  return nb::cast(std::forward<T>(value));
} catch (const nb::cast_error&) {
  PyErr_Clear();
  return {};
}

/// nanobind would read the number that a pointer points to, which may be on the GPU.
template <class T>
nb::object from_pointer(T* value) {
  if constexpr (std::is_same_v<T, const char>) return nb::cast(value);
  if constexpr (record<T> && complete<T>) {
    if constexpr (nb::detail::is_base_caster_v<nb::detail::make_caster<T>>) {
      if (nb::type<std::remove_cv_t<T>>().is_valid()) return nb::cast(value);
    }
  }
  return nb::module_::import_("ctypes").attr("c_void_p")(reinterpret_cast<std::uintptr_t>(value));
}

template <class T>
nb::object from_value(T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return from_pointer(value);
  } else if constexpr (std::is_enum_v<T>) {  // Often a status, which must not be lost.
    nb::object member = cast_or_null(value);
    return member.is_valid() ? member : nb::int_(+static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, char>) {
    return nb::int_(+value);
  } else if constexpr (is_real(kind_of<T>()) && std::is_class_v<T>) {
    const conversion wide = convert(bits_of(value), format_of<T>(), format_of<double>());
    return nb::float_(__builtin_bit_cast(double, wide.bits));
  } else {
    return cast_or_null(std::move(value));
  }
}

/// Null, for a callee that gives no value.
inline nb::object to_python(const status&, const function&) { return {}; }

template <class T>
nb::object to_python(result<T>& outcome, const function& called) {
  nb::object made = from_value(outcome.value());
  if (made.is_valid()) return made;
  refuse_type(called.about,
              {"ran, but nanobind has no Python type for its result, ", spelled(spell_type<T>)});
}

/// A dictionary from each output's name to its shape, which `extent_at(output, axis)` gives.
template <class Extents>
nb::object shapes_by_name(const function& called, const Extents& extent_at) {
  nb::dict shapes;
  int output = 0;
  for (const parameter& each : called.parameters) {
    if (each.declared.what != role::out) continue;
    nb::list extents;
    for (int axis = 0; axis < each.declared.rank; ++axis) extents.append(extent_at(output, axis));
    shapes[to_str(each.declared.name)] = nb::tuple(extents);
    ++output;
  }
  return shapes;
}

template <class Signature>
nb::object to_python(result<aitemplate::output_shapes<Signature>>& outcome,
                     const function& called) {
  return shapes_by_name(called, [&](int output, int axis) {
    return outcome.value()[output][static_cast<std::size_t>(axis)];
  });
}

GANTRY_DETAIL_PYTHON_END
