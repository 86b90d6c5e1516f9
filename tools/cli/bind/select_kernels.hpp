// Picks the kernels that a header gets, and the part of the file that each one is taken from.
#pragma once

#include <algorithm>
#include <map>

#include "options.hpp"

namespace gantry_tool {

/// By symbol, so that the order in the file does not matter.
using kernel_table = std::map<std::string, compiled_entry>;

/// One symbol's entries, from every image that has it.
using kernel_copies = std::vector<const compiled_entry*>;

/// A launcher embeds one part, so that part must serve every architecture that the others do.
inline defect choose_part(const kernel_copies& copies, std::uint32_t& chosen) {
  std::map<std::uint32_t, std::set<std::uint32_t>> targets_of_part;
  std::map<std::uint32_t, const compiled_entry*> first_for_target;
  for (const compiled_entry* copy : copies) {
    targets_of_part[copy->part].insert(copy->target.number);
    const compiled_entry* first = first_for_target.emplace(copy->target.number, copy).first->second;
    if (may_differ(*first, *copy)) return defect(static_in_several_files);
  }
  for (const auto& [part, targets] : targets_of_part) {
    chosen = part;
    if (targets.size() == first_for_target.size()) return {};
  }
  return "keeps this kernel's architectures in separate fatbins; load it with "
         "gantry::kernel_module";
}

/// Each image has its own copy of a kernel. All must agree, and each adds what it shows.
inline defect merge_copy(const compiled_entry& copy, compiled_entry& kept) {
  bool agrees = copy.parameters.size() == kept.parameters.size();
  for (std::size_t i = 0; agrees && i < copy.parameters.size(); ++i) {
    compiled_parameter& parameter = kept.parameters[i];
    const machine_kind kind = copy.parameters[i].kind;
    agrees = parameter.size == copy.parameters[i].size;
    if (parameter.kind == machine_kind::unknown || kind == machine_kind::pointer) {
      parameter.kind = kind;
    }
  }
  if (copy.evidence > kept.evidence) kept.evidence = copy.evidence;
  if (copy.block != kept.block) kept.block = {};
  return agrees ? "" : text({"has other parameters for '", kept.name, "' on each architecture"});
}

inline defect merge_copies(kernel_copies copies, compiled_entry& merged) {
  merged = described(*copies[0]);
  std::erase_if(copies, [](const compiled_entry* copy) { return copy->hidden; });
  std::uint32_t part = 0;
  defect found = copies.empty() ? defect(only_relocatable) : choose_part(copies, part);
  if (!found.empty()) return text({"cannot give '", merged.name, "': it ", found});

  std::erase_if(copies, [&](const compiled_entry* copy) { return copy->part != part; });
  merged = described(*copies[0]);
  for (const compiled_entry* copy : copies) {
    if (!copy->has_parameters) return text({"does not list the parameters of '", merged.name, "'"});
    if (found = merge_copy(described(*copy), merged); !found.empty()) return found;
  }
  return {};
}

/// With no name `wanted`, it takes every kernel but those that the linker left out.
inline defect select_kernels(const compiled_file& file, const word_list& wanted,
                             kernel_table& chosen) {
  std::map<std::string_view, kernel_copies> by_symbol;
  for (const compiled_entry& read : file.entries) by_symbol[read.symbol].push_back(&read);
  const auto is_linked = [](const compiled_entry& read) { return !read.hidden; };
  if (wanted.empty() && std::ranges::any_of(file.entries, is_linked)) {
    std::erase_if(by_symbol, [&](const auto& each) {
      return std::ranges::all_of(each.second, &compiled_entry::hidden);
    });
  }
  std::set<std::string> missing(wanted.begin(), wanted.end());
  word_list spellings;
  for (const std::string& name : wanted) spellings.push_back(normal_spelling(name).words);
  for (const auto& [symbol, copies] : by_symbol) {
    const normal_spelling own(described(*copies[0]).name);
    bool is_wanted = wanted.empty();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] != symbol && match_name(spellings[i], own.words) == name_match::none) continue;
      is_wanted = true;
      missing.erase(wanted[i]);
    }
    if (!is_wanted) continue;
    defect found = merge_copies(copies, chosen[std::string(symbol)]);
    if (!found.empty()) return found;
  }
  if (missing.empty() && !chosen.empty()) return {};

  std::string unread;
  for (const compiled_image& image : file.images) {
    if (!image.readable)
      unread = text({"; its ", name_of(image.target), " image ", image.obstacle});
  }
  const char* that_is_read = unread.empty() ? "" : " that gantry can read";
  if (missing.empty()) return text({"has no kernels", that_is_read, unread});
  near_names near(*missing.begin());
  for (const auto& [symbol, copies] : by_symbol) near.offer(*copies[0]);
  return text({"has no kernel '", *missing.begin(), "'", that_is_read, unread, near.clause()});
}

}  // namespace gantry_tool
