// The one predicate that accepts the usual arguments, in a few comparisons. It refuses nothing:
// what it turns down takes the full checks. Between two calls of the driver little stays in the
// CPU's caches, so every instruction counts.
#pragma once

#include <gantry/launcher/dimensions.hpp>
#include <gantry/signature/describe.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::int64_t index32_reach = std::int64_t{1} << 31;

/// The contracts that this file tests. A parameter with any other is turned down.
inline constexpr unsigned usual_contracts =
    bit_of(contract_kind::shape) | bit_of(contract_kind::bytes) | bit_of(contract_kind::aligned) |
    bit_of(contract_kind::strides) | bit_of(contract_kind::nullable) |
    bit_of(contract_kind::index32) | bit_of(contract_kind::multiple_of) |
    bit_of(contract_kind::in_range) | bit_of(contract_kind::passed_as) |
    bit_of(contract_kind::folded_integer) | bit_of(contract_kind::folded_null);

constexpr bool is_known(const parameter_description& parameter) {
  return (parameter.contracts & ~usual_contracts) == 0;
}

GANTRY_DETAIL_INLINE bool is_in_range(const parameter_description& parameter, wide_int value) {
  return !parameter.has_range || (value >= parameter.lowest && value <= parameter.highest);
}

GANTRY_DETAIL_INLINE bool is_good_number(const parameter_description& parameter,
                                         const number_argument& number) {
  const wide_int value = integer_value(number.bits, parameter.type->kind);
  const std::uint64_t magnitude = value < 0 ? 0 - number.bits : number.bits;
  return !number.overflowed && is_in_range(parameter, value) &&
         (parameter.multiple_of == 1 || magnitude % parameter.multiple_of == 0);
}

GANTRY_DETAIL_INLINE bool is_good_host_pointer(const parameter_description& parameter,
                                               const host_argument& given) {
  if (given.address == 0) return parameter.nullable;
  return !given.on_device && (given.address & (parameter.type->pointee->alignment - 1)) == 0;
}

/// A tensor view must have the declared extents too. Requires a buffer that `is_usual_buffer` took.
/// It is out of line, because unrolling it for every descriptor takes long to compile.
__attribute__((noinline)) inline bool has_usual_extents(const parameter_description& parameter,
                                                        const buffer_argument& buffer,
                                                        const dimension_values& values) {
  if (buffer.rank != parameter.rank || buffer.proven <= 0) return false;
  // Laundered, or g++ warns of this path where it has seen a span, which never takes it.
  const std::int64_t* actual = std::launder(static_cast<const tensor_argument*>(&buffer))->extents;
  const extent* declared = parameter.shape;
  for (const extent* end = declared + parameter.rank; declared != end; ++declared, ++actual) {
    std::int64_t size = declared->coefficient;
    for (int i = declared->factor_count; i-- > 0;) {
      if (__builtin_mul_overflow(size, values.value(declared->factors[i]), &size)) return false;
    }
    if (size != *actual && !declared->any) return false;
  }
  return true;
}

GANTRY_DETAIL_INLINE bool has_declared_shape(const parameter_description& parameter,
                                             const buffer_argument& buffer,
                                             const dimension_values& values) {
  return parameter.rank < 0 || buffer.rank < 0 || has_usual_extents(parameter, buffer, values);
}

/// Aligned, dense, long enough and on that device. With `has_declared_shape`, it accepts only what
/// `check_buffer` would. It has no early return, since branches are what takes long to compile.
GANTRY_DETAIL_INLINE bool is_usual_buffer(const parameter_description& parameter,
                                          const buffer_argument& buffer, int device,
                                          const dimension_values& values) {
  if (!is_known(parameter) || !parameter.has_volume) return false;
  bool is_usual = (buffer.address & (parameter.alignment - 1)) == 0;
  const bool is_unchecked = buffer.memory.kind == memory_kind::unchecked;
  is_usual &= is_unchecked | (buffer.memory.device == device);
  is_usual &= values.small_size(parameter.volume, buffer.element_size) <= buffer.proven;
  if (parameter.index32) is_usual &= buffer.proven <= index32_reach;
  if (parameter.bytes != nullptr)
    is_usual &= values.small_size(*parameter.bytes, 1) <= buffer.proven;
  if (parameter.nullable) is_usual |= buffer.address == 0;
  return is_usual;
}

/// The first pass tests the values that extents rely on, and finds the highest device of a buffer.
/// It is a template, so that the compiler sees the parameter as a constant and keeps only its
/// kind's test.
template <const signature_description& Signature, int Index>
GANTRY_DETAIL_INLINE bool is_usual_value(argument_list given, int& device) {
  constexpr const parameter_description& parameter = Signature.parameters[Index];
  if constexpr (!is_known(parameter)) {
    return false;
  } else if constexpr (is_buffer(parameter.what)) {
    const buffer_argument& buffer = given.buffer(Index);
    device = device > buffer.memory.device ? device : buffer.memory.device;
    return true;
  } else if constexpr (parameter.what == role::host) {
    return is_good_host_pointer(parameter, given.host(Index));
  } else if constexpr (is_number(parameter.type->kind)) {
    return is_good_number(parameter, given.number(Index));
  } else {
    return parameter.what == role::scalar;
  }
}

template <const signature_description& Signature, int Index>
GANTRY_DETAIL_INLINE bool is_usual_memory(argument_list given, int device,
                                          const dimension_values& values) {
  constexpr const parameter_description& parameter = Signature.parameters[Index];
  if constexpr (is_buffer(parameter.what)) {
    return is_usual_buffer(parameter, given.buffer(Index), device, values);
  }
  return true;
}

template <const signature_description& Signature, int Index>
GANTRY_DETAIL_INLINE bool has_declared_shape(argument_list given, const dimension_values& values) {
  constexpr const parameter_description& parameter = Signature.parameters[Index];
  if constexpr (parameter.rank >= 0)
    return has_declared_shape(parameter, given.buffer(Index), values);
  return true;
}

/// Not forced inline, or g++ would optimise it anew in each function on the way to the caller.
template <const signature_description& Signature, int... Index>
inline int find_usual_device([[maybe_unused]] argument_list given,
                             std::integer_sequence<int, Index...>) {
  int device = 0;
  if (!(is_usual_value<Signature, Index>(given, device) && ...)) return unusual;
  if constexpr (!(is_buffer(Signature.parameters[Index].what) || ...)) {
    return any_device;
  } else {
    const dimension_values values(Signature, given,
                                  std::make_integer_sequence<int, Signature.dimension_count>{});
    bool is_usual = true;
    ((is_usual &= is_usual_memory<Signature, Index>(given, device, values)), ...);
    const bool has_shapes =
        is_usual && (has_declared_shape<Signature, Index>(given, values) && ...);
    return has_shapes ? device : unusual;
  }
}

/// The device on which all arguments keep the signature's contracts, or `unusual`.
template <class Signature>
GANTRY_DETAIL_INLINE int usual_device(void* const* arguments) {
  using all = std::make_integer_sequence<int, parameters_of<Signature>::size>;
  return find_usual_device<description_of<Signature>>({arguments}, all{});
}

/// A call of a signature that is known at compile time.
template <class Signature>
GANTRY_DETAIL_INLINE call make_call(const callee& target, void* const* arguments,
                                    std::source_location where) {
  return {target, description_of<Signature>, arguments, where, usual_device<Signature>(arguments)};
}

}  // namespace detail
GANTRY_DETAIL_END
