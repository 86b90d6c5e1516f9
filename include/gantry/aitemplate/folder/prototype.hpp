// Spells the type of an operator's parameter as a descriptor needs it.
#pragma once

#include <gantry/aitemplate/folder/tokens.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

struct parameter_type {
  std::string base;  ///< empty if only AITemplate's headers define it
  bool is_const = false;
  std::size_t pointers = 0;
  std::string name = {};  ///< of the parameter, if the prototype has one

  bool is_integer() const { return base.find("int") != std::string::npos || base == "std::size_t"; }

  /// With that many of its pointers left off.
  std::string spelling(std::size_t removed = 0) const {
    return (is_const && pointers != 0 ? "const " : "") + base +
           std::string(pointers - removed, '*');
  }
};

inline std::string base_type(std::string_view word) {
  if (word == "half") return "__half";
  for (const std::string_view plain : {"void", "bool", "int", "float", "double", "cudaStream_t"}) {
    if (word == plain) return std::string(word);
  }
  for (const std::string_view sized : {"uint8_t", "int32_t", "uint32_t", "int64_t", "size_t"}) {
    if (word == sized) return "std::" + std::string(word);
  }
  return {};
}

inline parameter_type read_type(tokens rest) {
  const auto take = [&](std::string_view pattern) {
    const std::optional<sighting> found = match_start(rest, pattern);
    if (found) rest = found->after;
    return found;
  };
  parameter_type made;
  made.is_const = take("const").has_value();
  if (const auto base = take("@")) made.base = base_type(base->at[0]);
  while (take("*")) ++made.pointers;
  if (const auto name = take("@")) made.name = name->at[0];
  if (take("[ ]")) ++made.pointers;
  const bool is_void = made.base == "void" && made.pointers == 0;
  if (!rest.empty() || is_void || made.name == "const") made.base.clear();
  return made;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
