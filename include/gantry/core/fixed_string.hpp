// A string literal as a template argument.
#pragma once

#include <cstddef>
#include <gantry/core/platform.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

template <std::size_t Size>
struct GANTRY_DETAIL_VISIBLE fixed_string {
  char text[Size]{};

  GANTRY_DETAIL_HIDDEN constexpr fixed_string(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  GANTRY_DETAIL_HIDDEN constexpr std::string_view view() const { return {text, Size - 1}; }
};

/// A copy for views that outlive compilation: the template argument itself would be exported.
template <fixed_string Text>
GANTRY_DETAIL_HIDDEN inline constexpr auto stored = Text;

}  // namespace detail
GANTRY_DETAIL_END
