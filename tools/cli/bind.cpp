// `gantry bind`: from the files that it is given to a header.
#include <gantry/triton/entry_files.hpp>

#include "bind/from_folder.hpp"
#include "bind/from_module.hpp"
#include "bind/from_triton.hpp"
#include "bind/output.hpp"

namespace gantry_tool {
namespace {

using gantry::status;

status judge(const std::string& path, const defect& found) {
  return entry_file(path, {}).judge(found);
}

status read_module(const bind_options& chosen, header_parts& header) {
  const std::string& path = chosen.inputs[0];
  mapped_file mapping;
  compiled_file file;
  status outcome = mapping.open(path);
  if (outcome.ok()) outcome = read_compiled(mapping.bytes(), path, reading::device_code, file);
  if (!outcome.ok()) return outcome;
  if (!chosen.parameters.empty() || !chosen.unsigned_parameters.empty() || !chosen.writes.empty()) {
    return judge(path, "is no Triton entry, so it takes no --parameters, --unsigned or --writes");
  }
  return judge(path, describe_module(file, chosen, header));
}

status read_model(const bind_options& chosen, header_parts& header, std::set<std::string>& read) {
  const std::string& path = chosen.inputs[0];
  if (chosen.inputs.size() != 1 || !chosen.name.empty() || !chosen.parameters.empty() ||
      !chosen.unsigned_parameters.empty() || !chosen.writes.empty()) {
    return judge(path,
                 "is an AITemplate build folder, so it takes no other input, --name, "
                 "--parameters, --unsigned or --writes");
  }
  ait::build_folder folder;
  if (status outcome = read_build_folder(path, folder); !outcome.ok()) return outcome;
  for (const std::string& file : folder.files) read.insert(ait::folder_files{path}.path_of(file));
  return judge(path, describe_folder(folder, chosen.kernels, header));
}

status read_entries(const bind_options& chosen, header_parts& header, std::set<std::string>& read) {
  triton_header made(chosen);
  std::vector<std::pair<triton_facts, architecture>> entries;
  for (const std::string& path : chosen.inputs) {
    if (!is_triton_entry(path)) {
      return judge(path, "is no Triton entry, and only those can share a header");
    }
    compiled_file file;
    triton_facts entry;
    status outcome = read_triton(path, file, entry);
    if (outcome.ok()) outcome = judge(path, made.preview(entry.kernel));
    if (!outcome.ok()) return outcome;
    entries.emplace_back(std::move(entry), file.images[0].target);
    for (const char* extension : {".cubin", ".json", ".ptx", ".source", ".ttgir", ".ttir"}) {
      const entry_file sibling(entry_stem(file.label).string() + extension, {});
      if (sibling.exists()) read.insert(sibling.path);
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    status outcome = judge(chosen.inputs[i], made.add(entries[i].first, entries[i].second));
    if (!outcome.ok()) return outcome;
  }
  made.describe(header);
  return {};
}

defect write_files(const bind_options& chosen, const std::string& header,
                   const std::set<std::string>& read) {
  for (const std::string& input : read) {
    for (const std::string& output : {chosen.output, chosen.depfile}) {
      std::error_code ignored;
      if (std::filesystem::equivalent(input, output, ignored)) {
        return text({"cannot write '", output, "': it is an input"});
      }
    }
  }
  if (!chosen.depfile.empty()) {
    defect found = replace_file(chosen.depfile, make_rule(chosen.output, read));
    if (!found.empty()) return found;
  }
  return replace_file(chosen.output, header);
}

}  // namespace

exit_code bind(arguments words) {
  bind_options chosen;
  if (const defect found = parse_bind_options(words, chosen); !found.empty()) {
    return refuse_usage("gantry bind", found);
  }
  if (chosen.wants_help) {
    std::puts(bind_help);
    return success;
  }

  header_parts parts;
  std::set<std::string> read;
  const bool is_module = chosen.inputs.size() == 1 && !is_triton_entry(chosen.inputs[0]);
  if (is_module) read.insert(chosen.inputs[0]);
  const status outcome = is_module ? read_module(chosen, parts)
                         : ait::folder_files{chosen.inputs[0]}.is_build_folder()
                             ? read_model(chosen, parts, read)
                             : read_entries(chosen, parts, read);
  if (!outcome.ok()) {
    print_line(stderr, outcome.message());
    return failure;
  }
  const std::string header = header_text(parts, chosen.scope);
  if (chosen.output.empty()) {
    std::fputs(header.c_str(), stdout);
  } else if (const defect found = write_files(chosen, header, read); !found.empty()) {
    print_line(stderr, "gantry: " + found);
    return failure;
  }
  return success;
}

}  // namespace gantry_tool
