// Reads a subcommand's options, in the forms "--flag", "--name value" and "--name=value".
#pragma once

#include <algorithm>
#include <gantry/impl/binary/bytes.hpp>
#include <variant>
#include <vector>

#include "command.hpp"

namespace gantry_tool {

using namespace gantry::detail;

using word_list = std::vector<std::string>;

struct option {
  std::string_view name;
  /// A flag takes no value, a string keeps the last one, and a list keeps all.
  std::variant<bool*, std::string*, word_list*> target;
};

inline defect take_option(std::string_view word, arguments& rest,
                          std::initializer_list<option> known) {
  const std::string_view name = word.substr(0, word.find('='));
  const option* found = std::ranges::find(known, name, &option::name);
  const bool is_flag = found != known.end() && std::holds_alternative<bool*>(found->target);
  if (found == known.end() || (is_flag && name != word)) {
    return text({"unknown option '", word, "'"});
  }
  if (is_flag) {
    *std::get<bool*>(found->target) = true;
    return {};
  }
  std::string_view value = word.substr(name.size());
  if (!consume(value, "=") && !rest.empty()) {
    value = rest[0];
    rest = rest.subspan(1);
  }
  if (value.empty()) return text({name, " needs a value"});
  if (word_list* const* list = std::get_if<word_list*>(&found->target)) {
    (*list)->emplace_back(value);
  } else {
    *std::get<std::string*>(found->target) = value;
  }
  return {};
}

/// Words that are no option, and all that follow "--", go to `inputs`.
inline defect parse_options(arguments rest, std::initializer_list<option> known,
                            word_list& inputs) {
  for (bool takes_options = true; !rest.empty();) {
    const std::string_view word = rest[0];
    rest = rest.subspan(1);
    if (takes_options && word == "--") {
      takes_options = false;
    } else if (takes_options && word.starts_with('-')) {
      if (defect found = take_option(word, rest, known); !found.empty()) return found;
    } else {
      inputs.emplace_back(word);
    }
  }
  return {};
}

}  // namespace gantry_tool
