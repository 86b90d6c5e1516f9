// Readable names for types, kernels and symbols, with no RTTI.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <gantry/core/platform.hpp>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Returns a compiler's description of a function whose one template argument is of interest.
using spelling = const char* (*)();

template <class Spelled>
GANTRY_DETAIL_LOCAL constexpr const char* spell_type() {
  return __PRETTY_FUNCTION__;
}

template <auto Spelled>
GANTRY_DETAIL_LOCAL const char* spell_value() {
  return __PRETTY_FUNCTION__;
}

/// The template argument alone, as this compiler spells it.
constexpr std::string_view spelled(spelling source) {
  const std::string_view mark = "Spelled = ";
  std::string_view words = source();
  words.remove_prefix(words.find(mark) + mark.size());
  words.remove_suffix(1);
  if (words.starts_with('&')) words.remove_prefix(1);
  return words;
}

/// A C++ symbol as source code; any other name comes back unchanged.
GANTRY_DETAIL_COLD inline std::string demangled(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  char* readable = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string name = readable != nullptr ? readable : symbol;
  std::free(readable);
  return name;
}

/// "ns::scale<4>" of "void ns::scale<4>(float*, int)".
GANTRY_DETAIL_COLD inline std::string_view without_prototype(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace detail
GANTRY_DETAIL_END
