// Reads what an operator's own source file adds to its prototype.
#pragma once

#include <gantry/aitemplate/folder/calls.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

struct defined_parameter {
  std::string name;
  const element_type* type = nullptr;  ///< what the operator casts this pointer to
  bool is_result = false;              ///< the operator writes through it before it reads
};

struct definition {
  std::vector<defined_parameter> parameters;  ///< none if the file does not define the function
  /// Fused with a slice or a concatenation, so that it works on a part of a larger tensor.
  bool is_strided = false;
};

/// "fused_elementwise_3.cu" for `invoke_fused_elementwise_3`.
inline std::string source_of(std::string_view function) {
  for (const std::string_view prefix : {"invoke_", "ait_"}) {
    if (function.starts_with(prefix)) function.remove_prefix(prefix.size());
  }
  return std::string(function) + ".cu";
}

inline const element_type* element_named(std::string_view name) {
  constexpr std::string_view spellings[][3] = {{"half", "half_t", "__half"},
                                               {"float"},
                                               {"int32_t", "int"},
                                               {"int64_t"},
                                               {"bool"},
                                               {"bfloat16", "bfloat16_t", "__nv_bfloat16"}};
  for (std::size_t i = 0; i < std::size(spellings); ++i) {
    for (const std::string_view spelling : spellings[i]) {
      if (spelling == name) return &element_types[i];
    }
  }
  return nullptr;
}

/// Null unless all casts agree, since an operator that only copies may cast to any type.
inline const element_type* cast_type(tokens file, tokens body, const std::string& name) {
  std::vector<sighting> casts;
  for (const char* form : {"@ * > ( ", "@ * ) ( ", "@ * ) "}) {
    for (const sighting& one : find_all(body, form + name)) casts.push_back(one);
  }
  // An elementwise operator casts to vectors, and names the element only in its kernel.
  if (name.starts_with("input") || name.starts_with("output")) {
    const std::string local = name[0] == 'i' ? "input_tmp" + name.substr(5) : name;
    const auto found = find_first(file, local + " = get_strided_address < @ ,");
    if (found && is_digit(name.back())) casts = {*found};
  }
  const element_type* type = casts.empty() ? nullptr : element_named(casts[0].at[0]);
  for (const sighting& one : casts) {
    if (element_named(one.at[0]) != type) return nullptr;
  }
  return type;
}

/// Each family of operators has its own way to write an offset or a stride. A dense tensor's are
/// 0, or are worked out from its extents.
inline bool has_strides(tokens file, tokens body) {
  for (const sighting& one : find_all(file, "TensorAccessor @ = { # , @")) {
    if (one.number(1) != 0 || one.at[2] != "true") return true;
  }
  for (const sighting& one : find_all(file, "> ( @ , @ , # , # , # )")) {
    if (one.number(2) != 0 || one.number(3) != 0) return true;
  }
  for (const sighting& one : find_all(body, "@ = # ;")) {
    const bool is_placement = one.at[0].ends_with("_stride") || one.at[0].ends_with("_offset");
    if (is_placement && one.number(1) != 0) return true;
  }
  return false;
}

inline definition read_definition(tokens file, const operator_call& call) {
  definition made;
  for (const sighting& one : find_all(file, call.function + " (")) {
    const tokens list = until_closed(one.after);
    const std::vector<tokens> parameters = split_list(list);
    const std::optional<sighting> start = match_start(one.after.subspan(list.size()), ") {");
    if (!start || parameters.size() != call.parameters.size()) continue;
    const tokens body = until_closed(start->after);
    for (tokens parameter : parameters) {
      if (const auto bracket = find_first(parameter, "[")) parameter = bracket->before;
      defined_parameter& next = made.parameters.emplace_back();
      if (parameter.size() < 2 || !is_ascii_name(parameter.back())) continue;
      next.name = parameter.back();
      next.type = cast_type(file, body, next.name);
      const std::optional<sighting> use = find_first(body, next.name);
      next.is_result = use && !use->before.empty() && use->before.back() == "*" &&
                       match_start(use->after, "=") && !match_start(use->after, "= =");
    }
    made.is_strided = has_strides(file, body);
    break;
  }
  return made;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
