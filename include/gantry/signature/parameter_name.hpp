// A string literal as a template argument.
#pragma once

#include <cstddef>
#include <gantry/core/platform.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN
/// The type of a parameter's name, for aliases of your own, such as
/// `template <gantry::parameter_name N> using row = gantry::in<N, float, gantry::shape<"n">>;`
template <std::size_t Size>
struct GANTRY_DETAIL_VISIBLE parameter_name {
  char detail_text[Size]{};

  GANTRY_DETAIL_HIDDEN constexpr parameter_name(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) detail_text[i] = literal[i];
  }
  GANTRY_DETAIL_HIDDEN constexpr std::string_view detail_view() const {
    return {detail_text, Size - 1};
  }
};

namespace detail {

template <std::size_t Size>
constexpr parameter_name<Size> copy_of(parameter_name<Size> name) {
  return name.detail_text;
}

/// A copy for views that outlive compilation: the template argument itself would be exported.
template <parameter_name Text>
GANTRY_DETAIL_HIDDEN inline constexpr auto stored = Text;

}  // namespace detail

GANTRY_DETAIL_END
