// Finds the tensors that a model's header gives to a fill. Loading a model needs only this much of
// the reader, and it is kept apart so that it compiles quickly.
#pragma once

#include <gantry/aitemplate/folder/tokens.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// The operator that `ones_like`, `zeros_like` and `full` become.
constexpr bool is_fill(std::string_view function) {
  return function.starts_with("invoke_full_") && is_digit(function.back());
}

/// The place of each filled output among the model's inputs and outputs.
GANTRY_DETAIL_COLD inline std::vector<std::int64_t> filled_places(tokens header) {
  std::vector<std::string_view> filled;
  for (const sighting& one : find_all(header, "@ ( @ , stream )")) {
    if (is_fill(one.at[0])) filled.push_back(one.at[1]);
  }
  std::vector<std::int64_t> places;
  for (const sighting& one : find_all(header, "( @ ) > ( params_ [ # ] . ptr )")) {
    for (const std::string_view name : filled) {
      if (name == one.at[0]) places.push_back(one.number(1));
    }
  }
  return places;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
