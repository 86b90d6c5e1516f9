// The arithmetic of formulas. It is exact: what does not fit in 64 bits has no result.
#pragma once

#include <gantry/argument/buffer.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Rounds down, where C++ rounds towards zero.
constexpr std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// Requires a `b` that is not 0.
GANTRY_DETAIL_INLINE constexpr std::int64_t divide(operation op, std::int64_t a, std::int64_t b) {
  if (op == operation::divide) return floor_quotient(a, b);
  if (op == operation::remainder) return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
  const std::int64_t rounded_up = -floor_quotient(-a, b);
  if (op == operation::cdiv) return rounded_up;
  std::int64_t exact = 0;
  return __builtin_mul_overflow(rounded_up, b, &exact) ? unstated : exact;
}

/// Operands and results lie within `too_large` of zero. `unstated` stands for an overflow or a
/// division by zero. Requires two operands that have values, and an operation on numbers.
GANTRY_DETAIL_INLINE constexpr std::int64_t operate(operation op, std::int64_t a, std::int64_t b) {
  std::int64_t exact = 0;
  switch (op) {
    case operation::add:
      return __builtin_add_overflow(a, b, &exact) ? unstated : exact;
    case operation::subtract:
      return __builtin_sub_overflow(a, b, &exact) ? unstated : exact;
    case operation::multiply:
      return __builtin_mul_overflow(a, b, &exact) ? unstated : exact;
    case operation::min:
      return a < b ? a : b;
    case operation::max:
      return larger(a, b);
    case operation::less:
      return a < b ? 1 : 0;
    case operation::less_equal:
      return a <= b ? 1 : 0;
    case operation::equal:
      return a == b ? 1 : 0;
    case operation::not_equal:
      return a != b ? 1 : 0;
    default:
      return b == 0 ? unstated : divide(op, a, b);
  }
}

/// The same where one operand is an argument beyond that range, such as `SIZE_MAX`, and so holds
/// only its sign. It can be compared, and passed over by `min` or `max`.
constexpr std::int64_t operate_beyond(operation op, std::int64_t a, std::int64_t b,
                                      bool is_a_beyond) {
  const std::int64_t order_a = is_a_beyond ? a : 0;
  const std::int64_t order_b = is_a_beyond ? 0 : b;
  if (op < operation::min) return unstated;
  const std::int64_t outcome = operate(op, order_a, order_b);
  if (gives_truth(op)) return outcome;
  return outcome != 0 ? unstated : is_a_beyond ? b : a;
}

}  // namespace detail
GANTRY_DETAIL_END
