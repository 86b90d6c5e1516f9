// Which arguments a call from Python may leave out.
#pragma once

#include <gantry/frameworks/dtype.hpp>
#include <gantry/python/errors.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// What becomes of a parameter that has neither an argument nor a default.
enum class omission : std::uint8_t {
  refused,
  inferred,  ///< an integer, from a tensor's shape or strides
  output,    ///< allocated and returned
  scratch,   ///< allocated, and dropped after the call
};

/// Whether some extent is a product with this parameter in it, and so can be solved for it.
inline bool is_factor(const signature_description& signature, int index, const extent* extents,
                      int rank) {
  for (int axis = 0; extents != nullptr && axis < rank; ++axis) {
    for (int i = 0; i < extents[axis].factor_count; ++i) {
      if (signature.dimensions[extents[axis].factors[i]].parameter == index) return true;
    }
  }
  return false;
}

/// The type of a scalar, or of what a host pointer points to.
inline const type_description& value_type(const parameter_description& declared) {
  return declared.what == role::host ? *declared.type->pointee : *declared.type;
}

GANTRY_DETAIL_COLD inline omission omission_of(const signature_description& signature, int index,
                                               const dl::element_format& format) {
  const parameter_description& declared = signature.parameters[index];
  if (!is_buffer(declared.what)) {
    const type_description& type = value_type(declared);
    const bool is_read = declared.what == role::scalar || type.is_const;
    for (int i = 0; is_read && is_integer(type.kind) && i < signature.parameter_count; ++i) {
      const parameter_description& tensor = signature.parameters[i];
      if (is_factor(signature, index, tensor.shape, tensor.rank) ||
          is_factor(signature, index, tensor.strides, tensor.rank)) {
        return omission::inferred;
      }
    }
    return omission::refused;
  }
  if (format.is_any) {
    const bool is_written = declared.what == role::out || declared.what == role::inout;
    const bool is_sized = declared.bytes != nullptr && declared.rank < 0;
    return is_written && is_sized ? omission::scratch : omission::refused;
  }
  bool is_known = declared.what == role::out && declared.rank >= 0;
  for (int axis = 0; axis < declared.rank; ++axis) is_known = is_known && !declared.shape[axis].any;
  return is_known ? omission::output : omission::refused;
}

GANTRY_DETAIL_PYTHON_END
