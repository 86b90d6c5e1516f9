// The descriptors of an AITemplate build folder, as plain Python data.
#pragma once

#include "errors.hpp"
// Python's header comes first.
#include <gantry/aitemplate/folder/read.hpp>

namespace gantry_python {

inline nb::list to_list(const std::vector<std::string>& words) {
  nb::list made;
  for (const std::string& each : words) made.append(to_str(each));
  return made;
}

/// The keys are those of `Outlined` in _aitemplate.py.
inline nb::dict to_dict(const ait::outlined_parameter& parameter) {
  nb::dict made;
  made["role"] = to_str(parameter.role);
  made["name"] = to_str(parameter.name);
  made["type"] = to_str(parameter.type);
  made["passed_as"] = to_str(parameter.passed_as);
  made["shape"] = parameter.shape ? nb::object(to_list(*parameter.shape)) : nb::none();
  made["bytes"] = to_str(parameter.bytes);
  made["alignment"] = parameter.alignment;
  made["is_nullable"] = parameter.is_nullable;
  made["range"] = parameter.range
                      ? nb::object(nb::make_tuple(parameter.range->least, parameter.range->largest))
                      : nb::none();
  made["remark"] = to_str(parameter.remark);
  return made;
}

/// The keys are those of `Outline` in _aitemplate.py.
inline nb::dict to_dict(const ait::outline& described) {
  nb::list parameters;
  for (const ait::outlined_parameter& each : described.parameters) parameters.append(to_dict(each));
  nb::dict made;
  made["parameters"] = parameters;
  made["conditions"] = to_list(described.conditions);
  made["result"] = to_str(described.result);
  made["remark"] = to_str(described.remark);
  made["obstacle"] = to_str(described.obstacle);
  return made;
}

/// Each outline by the name that binds it, or None if this is no build folder.
inline nb::object outlines_in(const std::string& path) {
  const ait::folder_files files = {path};
  if (!files.is_build_folder()) return nb::none();
  ait::build_folder folder;
  if (const ait::folder_defect found = ait::read_folder(files, folder); !found.reason.empty()) {
    require_bound(fail(errc::invalid_file, {}, {files.sentence(found.file, found.reason)}));
  }
  nb::dict made;
  for (const ait::outline& each : folder.operators) made[to_str(each.name)] = to_dict(each);
  made["run"] = to_dict(folder.model);
  made["constants"] = to_dict(folder.constants);
  return made;
}

}  // namespace gantry_python
