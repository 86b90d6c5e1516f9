// Sizes that saturate instead of wrapping, so that an overflow can only make a check stricter.
#pragma once

#include <cstdint>
#include <gantry/core/platform.hpp>
#include <type_traits>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Stands for every size from here up. Results stay within [-too_large, too_large].
inline constexpr std::int64_t too_large = INT64_MAX;

constexpr std::int64_t saturated_product(std::int64_t a, std::int64_t b) {
  const std::int64_t limit = (a < 0) == (b < 0) ? too_large : -too_large;
  __extension__ const auto exact = static_cast<__int128>(a) * b;
  const auto product = static_cast<std::int64_t>(exact);
  return product != exact || product == INT64_MIN ? limit : product;
}

/// For sizes, which are not negative.
constexpr std::int64_t saturated_sum(std::int64_t a, std::int64_t b) {
  return a > too_large - b ? too_large : a + b;
}

constexpr std::int64_t larger(std::int64_t a, std::int64_t b) { return a < b ? b : a; }

constexpr bool is_power_of_two(std::uint64_t number) {
  return number != 0 && (number & (number - 1)) == 0;
}

/// What C++ would take as a count: an integer, an unscoped enumerator or an integral constant.
template <class T>
concept count_like = (std::is_integral_v<T> && !std::is_same_v<T, bool>) ||
                     (std::is_enum_v<T> && std::is_convertible_v<T, int>) ||
                     (std::is_class_v<T> && std::is_integral_v<decltype(T::value)> &&
                      requires { typename std::integral_constant<std::int64_t, T::value>; });

/// A count given in any integer type. Whether it is in range is decided at launch.
struct count {
  template <count_like T>
  constexpr count(T given) : value(clamp(given)) {}

  std::int64_t value;

 private:
  template <class T>
  static constexpr std::int64_t clamp(T given) {
    if constexpr (std::is_class_v<T>) {
      return T::value;
    } else {
      __extension__ const auto exact = static_cast<__int128>(given);
      if (exact > too_large) return too_large;
      return exact < -too_large ? -too_large : static_cast<std::int64_t>(exact);
    }
  }
};

}  // namespace detail
GANTRY_DETAIL_END
