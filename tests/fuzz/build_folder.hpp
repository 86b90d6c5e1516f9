// An AITemplate build folder as one input: its header, its container, and one source for all of its
// operators, with a form feed between each two.
#pragma once

#include <gantry/aitemplate/folder/read.hpp>

#include "properties.hpp"

namespace gantry_fuzz {

struct packed_folder {
  std::string_view bytes;

  std::string read(std::string_view file, std::string& contents) const {
    std::string_view rest = bytes;
    for (int skipped = file == ait::model_file       ? 0
                       : file == ait::container_file ? 1
                                                     : 2;
         skipped > 0; --skipped) {
      rest.remove_prefix(std::min(rest.find('\f'), rest.size() - 1) + 1);
    }
    contents = rest.substr(0, rest.find('\f'));
    return {};
  }
};

/// A header has these words outside any comment, so they must be no more than names and formulas.
inline void check_outline(const ait::outline& made) {
  std::string code;
  for (const std::string& condition : made.conditions) code += condition;
  for (const ait::outlined_parameter& one : made.parameters) {
    code += one.role + one.name + one.type + one.passed_as + one.bytes;
    for (const std::string& extent : one.shape.value_or(std::vector<std::string>())) code += extent;
  }
  for (const char c : code + made.result) {
    require((is_word_character(c) && c != '$') || contains("*:<>=& ", {&c, 1}),
            "a descriptor holds only names and formulas");
  }
}

inline void check_folder(std::string_view bytes) {
  ait::build_folder folder;
  if (!ait::read_folder(packed_folder{bytes}, folder).reason.empty()) return;
  check_outline(folder.model);
  check_outline(folder.constants);
  for (const ait::outline& one : folder.operators) check_outline(one);
}

}  // namespace gantry_fuzz
