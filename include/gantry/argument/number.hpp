// Converts between all integer and floating formats, and reports what was lost. It works on bits,
// so it serves constants and `__half`, which has no constexpr constructor, alike.
#pragma once

#include <cstdint>
#include <gantry/signature/description.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct number_format {
  type_kind kind;
  std::uint32_t size;

  constexpr bool operator==(const number_format&) const = default;
  constexpr int width() const { return static_cast<int>(size) * 8; }
  constexpr int exponent_bits() const {
    if (kind == type_kind::bfloat || size == 4) return 8;
    return size == 2 ? 5 : 11;
  }
  constexpr int fraction_bits() const { return width() - 1 - exponent_bits(); }
  constexpr int bias() const { return (1 << (exponent_bits() - 1)) - 1; }
  constexpr std::uint64_t infinity() const {
    return ((std::uint64_t{1} << exponent_bits()) - 1) << fraction_bits();
  }
};

template <class T>
consteval number_format format_of() {
  return {kind_of<T>(), size_of<T>()};
}

/// A number is held as 64 bits: an integer extended by its sign, a floating value in the low bits.
template <number_type T>
constexpr std::uint64_t bits_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value);
  } else if constexpr (std::is_same_v<T, float>) {
    return __builtin_bit_cast(std::uint32_t, value);
  } else if constexpr (std::is_same_v<T, double>) {
    return __builtin_bit_cast(std::uint64_t, value);
  } else {
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    if (kind_of<T>() != type_kind::signed_integer) return bits;
    const std::uint64_t sign = std::uint64_t{1} << (8 * sizeof value - 1);
    return (bits ^ sign) - sign;
  }
}

/// The same of a number in memory.
GANTRY_DETAIL_INLINE std::uint64_t load_bits(const void* address, const type_description& type) {
  std::uint64_t bits = 0;
  // Constant sizes make each copy one instruction.
  if (type.size == 8) __builtin_memcpy(&bits, address, 8);
  if (type.size == 4) __builtin_memcpy(&bits, address, 4);
  if (type.size == 2) __builtin_memcpy(&bits, address, 2);
  if (type.size == 1) __builtin_memcpy(&bits, address, 1);
  if (type.kind != type_kind::signed_integer) return bits;
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size - 1);
  return (bits ^ sign) - sign;
}

constexpr wide_int integer_value(std::uint64_t bits, type_kind kind) {
  if (kind == type_kind::signed_integer) return static_cast<std::int64_t>(bits);
  return bits;
}

struct conversion {
  std::uint64_t bits = 0;
  bool overflowed = false;  ///< NaN to an integer counts too
  bool rounded = false;
};

constexpr conversion to_integer(wide_int value, number_format to) {
  const bool is_signed = to.kind == type_kind::signed_integer;
  const wide_int end = wide_int{1} << (to.width() - (is_signed ? 1 : 0));
  return {static_cast<std::uint64_t>(value), value >= end || value < (is_signed ? -end : 0)};
}

/// Any number, as sign * magnitude * 2^exponent.
struct exact_number {
  bool negative = false;
  bool finite = true;
  std::uint64_t magnitude = 0;  ///< when not finite: 0 for infinity, else NaN
  int exponent = 0;
};

constexpr exact_number decode(std::uint64_t bits, number_format from) {
  if (is_integer(from.kind)) {
    const bool negative = integer_value(bits, from.kind) < 0;
    return {negative, true, negative ? 0 - bits : bits, 0};
  }
  const std::uint64_t unit = std::uint64_t{1} << from.fraction_bits();
  const std::uint64_t fraction = bits & (unit - 1);
  const auto biased = static_cast<int>((bits & from.infinity()) >> from.fraction_bits());
  const bool negative = (bits >> (from.width() - 1) & 1) != 0;
  if ((bits & from.infinity()) == from.infinity()) return {negative, false, fraction, 0};
  const int exponent = (biased == 0 ? 1 : biased) - from.bias() - from.fraction_bits();
  return {negative, true, biased == 0 ? fraction : fraction | unit, exponent};
}

/// magnitude * 2^shift, to nearest with ties to even. A shift past 63 only has to stay too large.
constexpr wide_int scaled(std::uint64_t magnitude, int shift, bool& rounded) {
  if (shift >= 0) return wide_int{magnitude} << (shift < 63 ? shift : 63);
  const int dropped = -shift < 66 ? -shift : 66;
  const wide_int kept = wide_int{magnitude} >> dropped;
  const wide_int rest = magnitude - (kept << dropped);
  const wide_int half = wide_int{1} << (dropped - 1);
  rounded = rest != 0;
  return kept + (rest > half || (rest == half && (kept & 1) != 0) ? 1 : 0);
}

constexpr conversion encode(exact_number value, number_format to) {
  bool rounded = false;
  if (is_integer(to.kind)) {
    if (!value.finite) return {0, true};
    const wide_int whole = scaled(value.magnitude, value.exponent, rounded);
    conversion made = to_integer(value.negative ? -whole : whole, to);
    made.rounded = rounded;
    return made;
  }
  const std::uint64_t sign = value.negative ? std::uint64_t{1} << (to.width() - 1) : 0;
  const std::uint64_t quiet = std::uint64_t{1} << (to.fraction_bits() - 1);
  if (!value.finite) return {sign | to.infinity() | (value.magnitude != 0 ? quiet : 0)};
  if (value.magnitude == 0) return {sign};

  const int leading = 63 - __builtin_clzll(value.magnitude) + value.exponent;
  const int top = leading > 1 - to.bias() ? leading : 1 - to.bias();
  const wide_int digits =
      scaled(value.magnitude, value.exponent + to.fraction_bits() - top, rounded);
  // The leading digit, and a carry out of the rounding, both add to the exponent's field.
  const wide_int bits = (wide_int{top + to.bias() - 1} << to.fraction_bits()) + digits;
  if (bits >= to.infinity()) return {sign | to.infinity(), true, true};
  return {sign | static_cast<std::uint64_t>(bits), false, rounded};
}

/// With constant formats, the common cases reduce to a copy or a comparison.
GANTRY_DETAIL_INLINE constexpr conversion convert(std::uint64_t bits, number_format from,
                                                  number_format to) {
  if (from == to) return {bits};
  if (is_integer(from.kind) && is_integer(to.kind)) {
    return to_integer(integer_value(bits, from.kind), to);
  }
  return encode(decode(bits, from), to);
}

/// What the checks see of a number parameter. The kernel reads the low bytes of `bits`.
struct number_argument {
  std::uint64_t bits;
  bool overflowed;
  number_format given_format;
  std::uint64_t given_bits;
};
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

GANTRY_DETAIL_INLINE constexpr number_argument make_number(std::uint64_t bits, number_format from,
                                                           number_format to) {
  const conversion made = convert(bits, from, to);
  return {made.bits, made.overflowed, from, bits};
}

GANTRY_DETAIL_INLINE number_argument number_at(const void* address, const type_description& type) {
  const std::uint64_t bits = load_bits(address, type);
  return {bits, false, {type.kind, type.size}, bits};
}

}  // namespace detail
GANTRY_DETAIL_END
