// Checks a number argument: that it survived conversion, and that it keeps its contracts.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/launcher/usual.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline std::string integer_text(wide_int value) {
  return value < 0 ? text({static_cast<std::int64_t>(value)})
                   : text({static_cast<std::uint64_t>(value)});
}

GANTRY_DETAIL_COLD inline std::string real_text(std::uint64_t bits, number_format format) {
  return text({__builtin_bit_cast(double, convert(bits, format, format_of<double>()).bits)});
}

GANTRY_DETAIL_COLD inline std::string format_text(number_format format) {
  if (format.kind == type_kind::bfloat) return "bfloat16";
  if (is_real(format.kind)) {
    return format.size == 2 ? "half" : format.size == 4 ? "float" : "double";
  }
  return text({format.kind == type_kind::signed_integer ? "int" : "uint", format.width(), "_t"});
}

GANTRY_DETAIL_COLD inline status refuse_overflow(const call& made, int index) {
  const number_argument& number = made.number(index);
  const type_description& type = *made.signature.parameters[index].type;
  const number_format from = number.given_format;
  const std::string given = is_integer(from.kind)
                                ? integer_text(integer_value(number.given_bits, from.kind))
                                : real_text(number.given_bits, from);
  return refuse_argument(
      made, index, errc::invalid_value,
      {"is ", given, ", which does not fit ", format_text({type.kind, type.size})});
}

GANTRY_DETAIL_COLD inline status refuse_range(const call& made, int index, wide_int value) {
  const parameter_description& parameter = made.signature.parameters[index];
  return refuse_argument(made, index, errc::invalid_value,
                         {"is ", integer_text(value), ", but must be from ",
                          integer_text(parameter.lowest), " to ", integer_text(parameter.highest)});
}

GANTRY_DETAIL_COLD inline status refuse_remainder(const call& made, int index, wide_int value) {
  const std::uint64_t divisor = made.signature.parameters[index].multiple_of;
  return refuse_argument(made, index, errc::invalid_value,
                         {"is ", integer_text(value), ", but must be a multiple of ", divisor,
                          "; the remainder is ", integer_text(value % divisor)});
}

GANTRY_DETAIL_COLD inline status refuse_integer(const call& made, int index, wide_int value) {
  return is_in_range(made.signature.parameters[index], value) ? refuse_remainder(made, index, value)
                                                              : refuse_range(made, index, value);
}

GANTRY_DETAIL_COLD inline status refuse_number(const call& made, int index) {
  if (made.number(index).overflowed) return refuse_overflow(made, index);
  const type_kind kind = made.signature.parameters[index].type->kind;
  return refuse_integer(made, index, integer_value(made.number(index).bits, kind));
}

inline status check_number(const call& made, int index) {
  return is_good_number(made.signature.parameters[index], made.number(index))
             ? status()
             : refuse_number(made, index);
}

/// An argument that overflowed is refused even if the grid is empty, since it may be the cause.
GANTRY_DETAIL_COLD inline status check_conversions(const call& made) {
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    const bool is_converted = is_number(made.signature.parameters[i].type->kind);
    if (is_converted && made.number(i).overflowed) return refuse_overflow(made, i);
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
