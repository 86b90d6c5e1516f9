// A number times some dynamic dimensions: the only kind of size that a build folder shows.
#pragma once

#include <gantry/aitemplate/folder/tokens.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

struct product {
  std::int64_t number = 1;
  std::vector<std::string> names = {};  ///< sorted

  bool operator==(const product&) const = default;

  /// The one dimension that this is; empty if it is anything else.
  std::string name() const { return number == 1 && names.size() == 1 ? names[0] : ""; }

  /// "64*batch".
  std::string spelling() const {
    std::string out = number != 1 || names.empty() ? std::to_string(number) : "";
    for (const std::string& one : names) out += (out.empty() ? "" : "*") + one;
    return out;
  }
};

using folder_shape = std::vector<product>;

/// Nothing if a factor is unknown, or if a descriptor could not hold the result.
inline std::optional<product> times(std::optional<product> one,
                                    const std::optional<product>& other) {
  constexpr std::size_t most_names = 6;
  if (!one || !other || one->names.size() + other->names.size() > most_names ||
      __builtin_mul_overflow(one->number, other->number, &one->number)) {
    return {};
  }
  for (const std::string& name : other->names) {
    one->names.insert(std::upper_bound(one->names.begin(), one->names.end(), name), name);
  }
  return one;
}

inline std::optional<product> volume_of(const folder_shape& shape) {
  std::optional<product> volume = product();
  for (const product& axis : shape) volume = times(volume, axis);
  return volume;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
