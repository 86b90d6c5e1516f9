// The names of a Triton kernel's parameters: in its entries, in the options and in the header.
#pragma once

#include <algorithm>
#include <gantry/triton/types.hpp>

#include "options.hpp"

namespace gantry_tool {

namespace triton = gantry::triton;

inline constexpr const char* other_parameters =
    "has other parameters than the entries before it; bind each on its own";

/// `words.size()` if it is not there.
inline std::size_t position_of(const word_list& words, const std::string& wanted) {
  return static_cast<std::size_t>(std::find(words.begin(), words.end(), wanted) - words.begin());
}

/// A descriptor's names are distinct and in ASCII. Those that can stay are served first, so that no
/// substitute takes another parameter's name.
inline word_list descriptor_names(const word_list& given) {
  word_list names(given.size());
  std::set<std::string> taken;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (is_identifier(given[i]) && taken.insert(given[i]).second) names[i] = given[i];
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!names[i].empty()) continue;
    names[i] = claim(is_identifier(given[i]) ? given[i] : text({"arg", i + 1}), taken);
  }
  return names;
}

class parameter_names {
 public:
  explicit parameter_names(const bind_options& chosen) : chosen_(chosen) {}

  /// Entries that folded different arguments can have the same types, so those that have names
  /// must agree on them, whatever --parameters says.
  defect learn(const triton::description& kernel) {
    const std::size_t count = kernel.parameters.size();
    if (std::exchange(is_first_, false)) recorded_.resize(count);
    if (count != recorded_.size()) return other_parameters;
    if (!chosen_.parameters.empty() && chosen_.parameters.size() != count) {
      return text(
          {"has ", count, " parameters, but --parameters names ", chosen_.parameters.size()});
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::string& name = kernel.parameters[i].name;
      if (name.empty()) continue;
      if (!recorded_[i].empty() && recorded_[i] != name) {
        return text({"has '", name, "' where an entry before it has '", recorded_[i],
                     "'; bind each on its own"});
      }
      recorded_[i] = name;
    }
    // A parameter may be renamed, but not to the name that the IR gives another.
    for (std::size_t i = 0; i < chosen_.parameters.size(); ++i) {
      const std::string& name = chosen_.parameters[i];
      if (name.empty() || name == recorded_[i] || !has(recorded_, name)) continue;
      return text({"has '", name, "' in another place than --parameters gives it"});
    }
    return {};
  }

  /// Gives an entry that was learnt the header's names, and what the options add to Triton's files.
  /// Sets `writes` to the header's names of the written buffers.
  defect annotate(triton::description& kernel, word_list& writes) const {
    const word_list& given = chosen_.parameters.empty() ? recorded_ : chosen_.parameters;
    const word_list names = descriptor_names(given);
    for (std::size_t i = 0; i < names.size(); ++i) kernel.parameters[i].name = names[i];
    const auto named = [&](const std::string& name) -> triton::parameter* {
      const std::size_t at = position_of(!name.empty() && has(given, name) ? given : names, name);
      return at < names.size() ? &kernel.parameters[at] : nullptr;
    };
    // Python normalises names, so one may differ from the source's: the micro sign becomes mu.
    std::string choices;
    for (std::size_t i = 0; i < names.size(); ++i) {
      append(choices,
             {i == 0 ? "; its parameters are " : ", ", given[i].empty() ? names[i] : given[i]});
    }

    for (const std::string& name : chosen_.unsigned_parameters) {
      triton::parameter* parameter = named(name);
      if (parameter == nullptr) return text({"has no parameter '", name, "'", choices});
      char& letter = parameter->type[is_pointer(*parameter) ? 1 : 0];
      if (letter != 'i' && letter != 'u') return text({"has no integers in '", name, "'"});
      letter = 'u';
    }
    writes.clear();
    for (const std::string& name : chosen_.writes) {
      const triton::parameter* parameter = named(name);
      if (parameter == nullptr || !is_pointer(*parameter)) {
        return text({"has no buffer '", name, "' to write", choices});
      }
      writes.push_back(parameter->name);
    }
    return {};
  }

 private:
  const bind_options& chosen_;
  word_list recorded_;  ///< by the IR of any entry; empty where none has a name
  bool is_first_ = true;
};

}  // namespace gantry_tool
