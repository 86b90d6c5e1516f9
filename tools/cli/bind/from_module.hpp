// The header of a cubin, a fatbin, PTX, or the kernels inside host code.
#pragma once

#include <filesystem>
#include <map>

#include "module_parameters.hpp"
#include "select_kernels.hpp"

namespace gantry_tool {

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

/// `place` is the struct that holds its code, and its index there.
inline void write_kernel(const compiled_entry& entry, const std::string& identifier,
                         std::string_view place, header_parts& header) {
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
  kernel.launcher_end = text({", gantry::evidence_level::", name_of(evidence), ", ", place, ">"});
  header.kernels.push_back(kernel);
}

/// What a header embeds of one part of the file.
struct embedded_part {
  std::size_t number = 0;  ///< among the header's
  word_list symbols;
};

inline std::string code_members(const embedded_part& part, std::string_view label,
                                std::string_view bytes) {
  std::string members = text({"  GANTRY_EMBEDDED static constexpr char label[] = ", label,
                              ";\n  GANTRY_EMBEDDED static constexpr const char* symbols[] = {\n"});
  for (const std::string& symbol : part.symbols)
    append(members, {"      ", literal(symbol), ",\n"});
  append(members,
         {"  };\n  GANTRY_EMBEDDED static constexpr char bytes[] =", literal_lines(bytes), ";\n"});
  return members;
}

inline defect describe_module(const compiled_file& file, const bind_options& chosen,
                              header_parts& header) {
  kernel_table kernels;
  if (defect found = select_kernels(file, chosen.kernels, kernels); !found.empty()) return found;
  if (!chosen.name.empty() && kernels.size() != 1) {
    return text({"has ", kernels.size(), " kernels, but --name needs one; pick it with --kernel"});
  }
  const word_list names =
      chosen.name.empty() ? choose_identifiers(kernels) : word_list{chosen.name};

  std::map<std::uint32_t, embedded_part> parts;
  std::size_t size = 0;
  for (const auto& [symbol, entry] : kernels) {
    const auto [place, is_new] = parts.try_emplace(entry.part, embedded_part{parts.size(), {}});
    embedded_part& part = place->second;
    if (is_new) size += file.parts[entry.part].size;
    write_kernel(entry, names[header.kernels.size()],
                 text({code_name(part.number), ", ", part.symbols.size()}), header);
    part.symbols.push_back(symbol);
  }
  if (size > max_embedded_size) {
    return text({"has ", size, " bytes of code for these kernels, but at most ",
                 max_embedded_size >> 20,
                 " MiB can be embedded; load it with gantry::kernel_module"});
  }

  // Without its folder, so that the header is the same wherever it is built.
  header.origin = literal(std::filesystem::path(file.label).filename().string());
  header.entry_point = "gantry/embedded/kernel.hpp";
  header.codes.resize(parts.size());
  for (const auto& [index, part] : parts) {
    header.codes[part.number] = code_members(part, header.origin, file.bytes_of(file.parts[index]));
  }
  return {};
}

}  // namespace gantry_tool
