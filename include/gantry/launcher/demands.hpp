// Whether a call meets what its signature's entries ask, and what those give to `as_declared`.
#pragma once

#include <gantry/launcher/dimensions.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_INLINE bool is_met(const demand& asked, const config_data* config,
                                 const dimension_values& values) {
  const std::int64_t value = values.value(asked.value);
  if (value == unstated) return false;
  if (asked.of == demand::truth) return value != 0;
  const std::int64_t given = config_value(*config, asked.of);
  return asked.of == demand::shared_bytes ? given >= value : given == value;
}

/// Whether `as_declared` has yet to be given an axis.
constexpr bool is_open(const axes& all) {
  return all.x == unstated || all.y == unstated || all.z == unstated;
}

/// Gives a demand's value to the config, unless the caller gave one.
GANTRY_DETAIL_INLINE void declare_one(const demand& asked, const dimension_values& values,
                                      config_data& config) {
  const std::int64_t value = values.value(asked.value);
  if (asked.of < demand::shared_bytes) {
    axes& all = asked.of < demand::block_x ? config.grid : config.block;
    std::int64_t& axis = asked.of % 3 == 0 ? all.x : asked.of % 3 == 1 ? all.y : all.z;
    if (axis == unstated) axis = value;
  } else if (asked.of == demand::shared_bytes && config.shared_bytes == 0) {
    config.shared_bytes = larger(value, 0);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
