// Accepts the usual arguments in a few comparisons. It refuses nothing: all else takes the full
// checks. Between two calls of the driver little stays in the CPU's caches, so instructions count.
#pragma once

#include <gantry/launcher/check_buffer.hpp>
#include <gantry/launcher/check_host_pointer.hpp>
#include <gantry/launcher/check_number.hpp>
#include <gantry/signature/describe.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_INLINE bool has_plain_shape(const parameter_description& parameter,
                                          const tensor_argument& tensor,
                                          const dimension_values& values) {
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const extent& declared = parameter.shape[axis];
    if (values.plain_size(declared, 1) != tensor.extents[axis] && !declared.any) return false;
  }
  return true;
}

/// Dense, long enough and on the stream's device. It accepts only what `check_buffer` would.
GANTRY_DETAIL_INLINE bool is_plainly_right(const parameter_description& parameter,
                                           const buffer_argument& buffer, int device,
                                           const dimension_values& values) {
  if (!parameter.has_volume || (buffer.address & (parameter.alignment - 1)) != 0) return false;
  if (buffer.memory.device != device && buffer.memory.kind != memory_kind::unchecked) return false;
  if (parameter.index32 && buffer.proven > index32_reach) return false;
  if (parameter.bytes != nullptr && values.plain_size(*parameter.bytes, 1) > buffer.proven) {
    return false;
  }
  if (buffer.rank < 0 || parameter.rank < 0) {
    return values.plain_size(parameter.volume, buffer.element_size) <= buffer.proven;
  }
  if (buffer.rank != parameter.rank || buffer.proven <= 0) return false;
  // Laundered, or g++ warns of this path where it has inlined a span, which never takes it.
  return has_plain_shape(parameter, *std::launder(static_cast<const tensor_argument*>(&buffer)),
                         values);
}

inline bool is_plain_value(const call& made, int index) {
  const parameter_description& parameter = made.signature.parameters[index];
  if (parameter.what == role::host) return is_good_host_pointer(made, index);
  return !is_number(parameter.type->kind) || is_good_number(made, index);
}

/// Narrows `device` to the one on which this buffer is plainly right.
inline bool is_plain_buffer(const call& made, int index, const dimension_values& values,
                            int& device) {
  const parameter_description& parameter = made.signature.parameters[index];
  if (!is_buffer(parameter.what)) return true;
  const buffer_argument& buffer = made.buffer(index);
  if (parameter.nullable && buffer.address == 0) return true;
  if (device == any_device && buffer.memory.device >= 0) device = buffer.memory.device;
  return is_plainly_right(parameter, buffer, device, values);
}

/// The device for which all arguments keep the signature's contracts, or `not_plain`. A template
/// only so that the compiler sees the description as a constant.
template <class Signature, int... Index>
GANTRY_DETAIL_LOCAL __attribute__((flatten)) inline int plain_device(
    void* const* arguments, std::integer_sequence<int, Index...>) {
  const callee nameless = {};
  const call made = {nameless, description_of<Signature>, arguments, {}};
  if (!(is_plain_value(made, Index) && ...)) return not_plain;
  [[maybe_unused]] const dimension_values values(made);
  int device = any_device;
  return (is_plain_buffer(made, Index, values, device) && ...) ? device : not_plain;
}

/// A call of a signature that is known at compile time.
template <class Signature>
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_INLINE call make_call(const callee& target,
                                                        void* const* arguments,
                                                        std::source_location where) {
  using all = std::make_integer_sequence<int, parameters_of<Signature>::size>;
  return {target, description_of<Signature>, arguments, where,
          plain_device<Signature>(arguments, all{})};
}

}  // namespace detail
GANTRY_DETAIL_END
