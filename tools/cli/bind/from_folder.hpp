// The header of an AITemplate build folder. It has descriptors, and no code.
#pragma once

#include "../folder.hpp"
#include "header.hpp"

namespace gantry_tool {

/// A folder's words, with nothing in them that could end or continue a line comment.
inline std::string comment_text(std::string words) {
  for (char& c : words) {
    if (c < ' ' || c > '~' || c == '\\' || c == '?') c = '.';
  }
  return words;
}

inline std::string entry_text(const ait::outlined_parameter& parameter, header_parts& header) {
  if (parameter.name.empty()) return "gantry::" + parameter.role;
  for (const char* type : {"__half", "__nv_bfloat16"}) {
    if (contains(parameter.type + parameter.passed_as, type)) use_cuda_type(type, header);
  }
  const std::string contracts = contracts_text(parameter, "gantry::");
  return text({"gantry::", parameter.role, "<", literal(parameter.name), ", ", parameter.type,
               contracts.empty() ? "" : ", ", contracts, ">"});
}

inline std::string outline_text(const ait::outline& from, const std::string& comment,
                                std::set<std::string>& taken, header_parts& header) {
  const std::string name = claim(signature_name(identifier_for(from.name)), taken);
  if (!from.obstacle.empty()) {
    return text({"// There is no ", name, ", because ", comment_text(from.obstacle), ".\n\n"});
  }
  word_list entries, remarks;
  for (const ait::outlined_parameter& parameter : from.parameters) {
    entries.push_back(entry_text(parameter, header));
    remarks.push_back(comment_text(parameter.remark));
  }
  for (const std::string& condition : from.conditions) {
    entries.push_back(text({"gantry::expects<", literal(condition), ">"}));
  }
  if (!from.result.empty()) entries.push_back(text({"gantry::returns<", from.result, ">"}));
  remarks.resize(entries.size());
  return text({"/// ", comment, from.remark.empty() ? "" : " ", from.remark, "\n",
               alias_text(name, entries, remarks), "\n"});
}

/// `wanted` names the operators to describe; empty means all.
inline defect describe_folder(const ait::build_folder& folder, const word_list& wanted,
                              header_parts& header) {
  word_list names;
  for (const ait::outline& one : folder.operators) names.push_back(one.name);
  for (const std::string& name : wanted) {
    if (!has(names, name)) return text({"has no operator '", name, "'; gantry inspect lists them"});
  }
  header.origin = "an AITemplate build folder";
  header.entry_point = "gantry/embedded/aitemplate.hpp";
  std::set<std::string> taken;
  std::string& out = header.descriptors;
  out += outline_text(folder.model, "For gantry::aitemplate::load.", taken, header);
  out += outline_text(folder.constants, "For the model's constants().", taken, header);
  for (const ait::folder_tensor& one : folder.bound_constants) {
    append(out, {"// The constant ", literal(one.name), " is bound. The folder shows its size, ",
                 one.bytes, " bytes of ", one.type->spelling, ", but not its shape.\n"});
  }
  append(out, {folder.bound_constants.empty() ? "" : "\n", "/// Enough for any one operator.\n",
               "GANTRY_EMBEDDED inline constexpr std::int64_t workspace_bytes = ",
               folder.workspace_bytes, ";\n\n"});
  for (const ait::outline& one : folder.operators) {
    if (!wanted.empty() && !has(wanted, one.name)) continue;
    const std::string use = text({"Bind it as ", literal(one.name), "."});
    out += outline_text(one, use, taken, header);
  }
  return {};
}

}  // namespace gantry_tool
