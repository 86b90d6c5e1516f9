// The one predicate that accepts the usual arguments, in a few comparisons. It refuses nothing:
// what it turns down takes the full checks. Between two calls of the driver little stays in the
// CPU's caches, so every instruction counts.
#pragma once

#include <gantry/launcher/demands.hpp>
#include <gantry/launcher/fields.hpp>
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
    bit_of(contract_kind::folded_integer) | bit_of(contract_kind::folded_null) |
    bit_of(contract_kind::field) | bit_of(contract_kind::slack);

constexpr bool is_known(const parameter_description& parameter) {
  return (parameter.contracts & ~usual_contracts) == 0;
}

GANTRY_DETAIL_INLINE bool is_in_range(const parameter_description& parameter, wide_int value) {
  return !parameter.has_range || (value >= parameter.lowest && value <= parameter.highest);
}

GANTRY_DETAIL_INLINE bool is_good_integer(const parameter_description& parameter,
                                          std::uint64_t bits, type_kind kind) {
  const wide_int value = integer_value(bits, kind);
  const std::uint64_t magnitude = value < 0 ? 0 - bits : bits;
  return is_in_range(parameter, value) &&
         (parameter.multiple_of == 1 || magnitude % parameter.multiple_of == 0);
}

GANTRY_DETAIL_INLINE bool is_good_number(const parameter_description& parameter,
                                         const number_argument& number) {
  return !number.overflowed && is_good_integer(parameter, number.bits, parameter.type->kind);
}

GANTRY_DETAIL_INLINE bool is_good_host_pointer(const parameter_description& parameter,
                                               const host_argument& given) {
  if (given.address == 0) return parameter.nullable;
  const type_description& type = *parameter.type->pointee;
  if (given.on_device || (given.address & (type.alignment - 1)) != 0) return false;
  return (!parameter.has_range && parameter.multiple_of == 1) ||
         is_good_integer(parameter, load_bits(reinterpret_cast<const void*>(given.address), type),
                         type.kind);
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
  bool is_reachable = buffer.memory.device == device;
  is_reachable |= buffer.memory.kind == memory_kind::unchecked;
  is_usual &= is_reachable;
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
  if constexpr (is_buffer(parameter.what)) {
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

/// It first completes a config from `as_declared`, so that the dispatch need not.
template <const signature_description& Signature, class Config, int... Index>
GANTRY_DETAIL_INLINE bool are_met([[maybe_unused]] Config* config, const dimension_values& values,
                                  std::integer_sequence<int, Index...>) {
  if constexpr (!std::is_const_v<Config>) {
    if (config->is_declared) {
      (declare_one(Signature.demands[Index], values, *config), ...);
      config->is_declared = is_open(config->grid) || is_open(config->block);
    }
  }
  return (is_met(Signature.demands[Index], config, values) && ...);
}

/// Not forced inline, or g++ would optimise it anew in each function on the way to the caller.
template <const signature_description& Signature, class Config, int... Index>
inline int find_usual_device([[maybe_unused]] argument_list given, [[maybe_unused]] Config* config,
                             std::integer_sequence<int, Index...>) {
  constexpr bool has_buffers = (is_buffer(Signature.parameters[Index].what) || ...);
  int device = has_buffers ? 0 : any_device;
  if (!(is_usual_value<Signature, Index>(given, device) && ...)) return unusual;
  if constexpr (Signature.needs_config()) {
    if (config == nullptr || (Signature.names_config && config->is_declared)) return unusual;
  }
  if constexpr (has_buffers || Signature.demand_count != 0) {
    const dimension_values values(constant_signature<Signature>{}, given, config,
                                  std::make_integer_sequence<int, Signature.dimension_count>{});
    if constexpr (Signature.demand_count != 0) {
      if (!are_met<Signature>(config, values,
                              std::make_integer_sequence<int, Signature.demand_count>{}))
        return unusual;
    }
    bool is_usual = true;
    ((is_usual &= is_usual_memory<Signature, Index>(given, device, values)), ...);
    if (!is_usual || !(has_declared_shape<Signature, Index>(given, values) && ...)) return unusual;
  }
  return device;
}

/// Whether this file knows every contract. Hundreds of fields would take too long to compile.
constexpr bool can_be_usual(const signature_description& signature) {
  for (int i = 0; i < signature.parameter_count + signature.field_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    if (!is_known(parameter) || (is_buffer(parameter.what) && !parameter.has_volume)) return false;
  }
  return signature.field_count <= 64;
}

template <const signature_description& Signature>
inline constexpr signature_description flat_description = Signature.flattened();

/// The device on which all arguments keep the signature's contracts, or `unusual`. `config` is null
/// for a host function.
template <class Signature, class Config = const config_data>
GANTRY_DETAIL_INLINE int usual_device([[maybe_unused]] void* const* arguments,
                                      [[maybe_unused]] Config* config = nullptr) {
  constexpr int fields = description_of<Signature>.field_count;
  constexpr int count = parameters_of<Signature>::size + fields;
  using all = std::make_integer_sequence<int, count>;
  if constexpr (!can_be_usual(description_of<Signature>)) {
    return unusual;
  } else if constexpr (fields == 0) {
    return find_usual_device<description_of<Signature>>({arguments}, config, all{});
  } else {
    void* flat[std::size_t{count}];
    argument_storage rooms[std::size_t{fields}];
    if (!flatten_in_order<description_of<Signature>>(arguments, flat, rooms, all{}) &&
        flatten(description_of<Signature>, arguments, flat, rooms).what != view_fault::none) {
      return unusual;
    }
    return find_usual_device<flat_description<description_of<Signature>>>({flat}, config, all{});
  }
}

/// A call of a signature that is known at compile time.
template <class Signature, class Config = const config_data>
GANTRY_DETAIL_INLINE call make_call(const callee& target, void* const* arguments,
                                    std::source_location where, Config* config = nullptr) {
  return {target,
          description_of<Signature>,
          arguments,
          where,
          usual_device<Signature>(arguments, config),
          config};
}

}  // namespace detail
GANTRY_DETAIL_END
