// `gantry inspect`: both forms of an AITemplate build folder. docs/reference/inspect.md lists the
// keys.
#include <nlohmann/json.hpp>

#include "folder.hpp"

namespace gantry_tool {
namespace {

void print_outline(const ait::outline& shown, std::string_view indent) {
  const auto line = [&](pieces parts) { print_line(stdout, text({indent, text(parts)})); };
  if (!shown.obstacle.empty()) return line({"no descriptor, because ", shown.obstacle});
  if (!shown.remark.empty()) line({shown.remark});
  std::size_t position = 0;
  for (const ait::outlined_parameter& one : shown.parameters) {
    const std::string contracts = contracts_text(one, "");
    const std::string declaration = text(
        {one.type, " ", one.name, "  [", one.role, contracts.empty() ? "" : ", ", contracts, "]"});
    ++position;
    line({position < 10 ? " " : "", position, "  ", one.name.empty() ? "the stream" : declaration,
          one.remark.empty() ? "" : "  ", one.remark});
  }
  for (const std::string& condition : shown.conditions) line({"expects: ", condition});
  if (!shown.result.empty()) line({"returns: ", shown.result});
}

void print_folder_text(const std::string& path, const ait::build_folder& folder) {
  print_line(stdout, text({path, ": AITemplate build folder"}));
  std::puts("\nmodel:");
  print_outline(folder.model, "  ");
  print_line(stdout, text({"  workspace: ", folder.workspace_bytes, " bytes"}));
  if (!folder.constants.parameters.empty() || !folder.constants.obstacle.empty()) {
    std::puts("\nconstants:");
    print_outline(folder.constants, "  ");
  }
  if (!folder.bound_constants.empty()) std::puts("\nbound constants:");
  for (const ait::folder_tensor& one : folder.bound_constants) {
    print_line(stdout, text({"  ", one.type->spelling, " ", one.name, ": ", one.bytes, " bytes"}));
  }
  if (!folder.operators.empty()) std::puts("\noperators:");
  for (const ait::outline& one : folder.operators) {
    print_line(stdout, "  " + one.name);
    print_outline(one, "    ");
  }
}

nlohmann::ordered_json outline_json(const ait::outline& shown) {
  using json = nlohmann::ordered_json;
  const auto optional = [](const std::string& words) {
    return words.empty() ? json() : json(words);
  };
  json made;
  made["name"] = shown.name;
  made["parameters"] = shown.obstacle.empty() ? json::array() : json();
  for (const ait::outlined_parameter& one : shown.parameters) {
    json& next = made["parameters"].emplace_back();
    next["name"] = optional(one.name);
    next["role"] = one.role;
    next["type"] = optional(one.type);
    next["shape"] = one.shape ? json(*one.shape) : json();
    next["contracts"] = optional(contracts_text(one, ""));
    next["remark"] = optional(one.remark);
  }
  made["expects"] = shown.conditions;
  made["result"] = optional(shown.result);
  made["remark"] = optional(shown.obstacle + shown.remark);
  return made;
}

void print_folder_json(const std::string& path, const ait::build_folder& folder) {
  using json = nlohmann::ordered_json;
  json whole;
  whole["file"] = path;
  whole["format"] = "aitemplate";
  whole["version"] = 1;
  whole["model"] = outline_json(folder.model);
  whole["constants"] = outline_json(folder.constants);
  whole["bound_constants"] = json::array();
  for (const ait::folder_tensor& one : folder.bound_constants) {
    json& next = whole["bound_constants"].emplace_back();
    next["name"] = one.name;
    next["type"] = std::string(one.type->spelling);
    next["bytes"] = one.bytes;
  }
  whole["workspace_bytes"] = folder.workspace_bytes;
  whole["operators"] = json::array();
  for (const ait::outline& one : folder.operators) whole["operators"].push_back(outline_json(one));
  std::puts(whole.dump(2, ' ', true, json::error_handler_t::replace).c_str());
}

}  // namespace

void print_folder(const std::string& path, ait::build_folder folder, std::string_view name_part,
                  bool as_json) {
  std::erase_if(folder.operators,
                [&](const ait::outline& one) { return !contains(one.name, name_part); });
  (as_json ? print_folder_json : print_folder_text)(path, folder);
}

}  // namespace gantry_tool
