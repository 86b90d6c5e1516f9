// AITemplate build folders, as both subcommands see them.
#pragma once

#include <gantry/aitemplate/folder/read.hpp>

#include "command_line.hpp"

namespace gantry_tool {

inline gantry::status read_build_folder(const std::string& path, ait::build_folder& folder) {
  const ait::folder_files files = {path};
  const ait::folder_defect found = ait::read_folder(files, folder);
  if (found.reason.empty()) return {};
  return fail(gantry::errc::invalid_file, {}, {files.sentence(found.file, found.reason)});
}

inline std::string extent_argument(const std::string& extent) {
  return ait::integer_in(extent) ? extent : '"' + extent + '"';
}

/// As a descriptor spells them, each after `scope`, and with commas between.
inline std::string contracts_text(const ait::outlined_parameter& parameter, const char* scope) {
  std::string out;
  const auto add = [&](pieces words) {
    append(out, {out.empty() ? "" : ", ", scope, text(words)});
  };
  if (parameter.shape) {
    std::string extents;
    for (const std::string& extent : *parameter.shape) {
      append(extents, {extents.empty() ? "" : ", ", extent_argument(extent)});
    }
    add({"shape<", extents, ">"});
  }
  if (!parameter.bytes.empty()) add({"bytes<", extent_argument(parameter.bytes), ">"});
  if (parameter.alignment != 0) add({"aligned<", parameter.alignment, ">"});
  if (parameter.is_nullable) add({"nullable"});
  if (parameter.range)
    add({"in_range<", parameter.range->least, ", ", parameter.range->largest, ">"});
  if (!parameter.passed_as.empty()) add({"passed_as<", parameter.passed_as, ">"});
  return out;
}

/// Prints what `gantry inspect` shows of a folder, with the operators whose names have `name_part`.
void print_folder(const std::string& path, ait::build_folder folder, std::string_view name_part,
                  bool as_json);

}  // namespace gantry_tool
