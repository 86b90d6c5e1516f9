// The header of a cubin, a fatbin or PTX.
#pragma once

#include <filesystem>
#include <map>

#include "module_parameters.hpp"

namespace gantry_tool {

/// By symbol, so that the order in the file does not matter.
using kernel_table = std::map<std::string, compiled_entry>;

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

inline defect select_kernels(const compiled_file& file, const word_list& wanted,
                             kernel_table& chosen) {
  std::set<std::string> missing(wanted.begin(), wanted.end());
  word_list spellings;
  for (const std::string& name : wanted) spellings.push_back(normal_spelling(name).words);
  for (const compiled_entry& read : file.entries) {
    const compiled_entry entry = described(read);
    const normal_spelling own(entry.name);
    bool is_wanted = wanted.empty();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] != entry.symbol && match_name(spellings[i], own.words) == name_match::none)
        continue;
      is_wanted = true;
      missing.erase(wanted[i]);
    }
    if (!is_wanted) continue;
    if (!read.has_parameters) return text({"does not list the parameters of '", entry.name, "'"});
    const auto [place, is_new] = chosen.emplace(entry.symbol, entry);
    if (defect found = is_new ? "" : merge_copy(entry, place->second); !found.empty()) return found;
  }
  for (const compiled_image& image : file.images) {
    if (image.readable || !file.entries.empty()) continue;
    return "is compressed, or in a format that only the driver reads; build it with -no-compress, "
           "and without --concat";
  }
  if (missing.empty()) return chosen.empty() ? "has no kernels" : "";
  near_names near(*missing.begin());
  for (const compiled_entry& read : file.entries) near.offer(read);
  return text({"has no kernel '", *missing.begin(), "'", near.clause()});
}

/// "scale_float_ptr_int" for `scale(float*, int)`.
inline std::string with_parameter_types(const compiled_entry& entry) {
  if (entry.symbol == entry.name) return identifier_for(entry.name);
  std::string words = entry.name + (entry.parameters.empty() ? " void" : "");
  for (const compiled_parameter& parameter : entry.parameters) {
    words += ' ';
    for (const char c : parameter.type.spelling) words += c == '*' ? " ptr " : std::string(1, c);
  }
  return identifier_for(words);
}

inline std::string with_symbol_hash(const compiled_entry& entry) {
  content_hash hash;
  hash.add_text(entry.symbol);
  return identifier_for(entry.name.substr(0, 80) + " " + hexadecimal(hash.value()));
}

/// Kernels whose names clash all get longer ones. None keeps the short name by coming first, so a
/// kernel that is added later cannot silently take over another's calls.
inline word_list choose_identifiers(const kernel_table& kernels) {
  word_list names;
  for (const auto& [symbol, entry] : kernels) names.push_back(identifier_for(entry.name));
  for (const auto lengthen : {with_parameter_types, with_symbol_hash, with_symbol_hash}) {
    std::map<std::string, std::size_t> uses;
    for (const std::string& name : names) {
      ++uses[name];
      ++uses[signature_name(name)];
    }
    auto name = names.begin();
    for (const auto& [symbol, entry] : kernels) {
      if (uses[*name] > 1) *name = lengthen(entry);
      ++name;
    }
  }
  return names;
}

inline void write_kernel(const compiled_entry& entry, const std::string& identifier,
                         header_parts& header) {
  written_kernel kernel;
  evidence_level evidence = entry.evidence;
  for (const compiled_parameter& parameter : entry.parameters) {
    evidence = least(evidence, write_parameter(parameter, kernel, header));
  }
  kernel.identifier = identifier;
  kernel.comment = text({"/// The kernel ", literal(shortened(entry.name, 400)),
                         ", called as (stream, config, arguments...).\n"});
  if (const auto [x, y, z] = entry.block; x != 0) {
    append(kernel.comment, {"/// Its block is ", x, " x ", y, " x ", z, ".\n"});
  }
  kernel.launcher = "gantry::embedded::kernel<";
  kernel.launcher_end = text({", gantry::evidence_level::", name_of(evidence), ", gantry_code, ",
                              header.kernels.size(), ">"});
  header.kernels.push_back(kernel);
}

inline defect describe_module(const compiled_file& file, const bind_options& chosen,
                              header_parts& header) {
  if (file.code.size() > max_embedded_size) {
    return text({"has ", file.code.size(), " bytes, but at most ", max_embedded_size >> 20,
                 " MiB can be embedded; load it with gantry::kernel_module"});
  }
  kernel_table kernels;
  if (defect found = select_kernels(file, chosen.kernels, kernels); !found.empty()) return found;
  if (!chosen.name.empty() && kernels.size() != 1) {
    return text({"has ", kernels.size(), " kernels, but --name needs one; pick it with --kernel"});
  }
  const word_list names =
      chosen.name.empty() ? choose_identifiers(kernels) : word_list{chosen.name};

  // Without its folder, so that the header is the same wherever it is built.
  header.origin = literal(std::filesystem::path(file.label).filename().string());
  header.entry_point = "gantry/embedded/kernel.hpp";
  header.code = text({"  GANTRY_EMBEDDED static constexpr char label[] = ", header.origin,
                      ";\n  GANTRY_EMBEDDED static constexpr const char* symbols[] = {\n"});
  for (const auto& [symbol, entry] : kernels) {
    write_kernel(entry, names[header.kernels.size()], header);
    append(header.code, {"      ", literal(symbol), ",\n"});
  }
  append(
      header.code,
      {"  };\n  GANTRY_EMBEDDED static constexpr char bytes[] =", literal_lines(file.code), ";\n"});
  return {};
}

}  // namespace gantry_tool
