// Readable names for types and kernels, with no RTTI.
#pragma once

#include <gantry/core/platform.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Returns a compiler's description of a function whose one template argument is of interest.
using spelling = const char* (*)();

template <class Spelled>
constexpr const char* spell_type() {
  return __PRETTY_FUNCTION__;
}

template <auto Spelled>
const char* spell_value() {
  return __PRETTY_FUNCTION__;
}

/// The template argument alone, as this compiler spells it.
constexpr std::string_view spelled(spelling source) {
  const std::string_view mark = "Spelled = ";
  std::string_view words = source();
  while (!words.starts_with(mark)) words.remove_prefix(1);  // Under UBSan, `find` is no constant.
  words.remove_prefix(mark.size());
  words.remove_suffix(1);
  if (words.starts_with('&')) words.remove_prefix(1);
  return words;
}

}  // namespace detail
GANTRY_DETAIL_END
