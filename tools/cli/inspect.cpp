// `gantry inspect`: its options.
#include "inspect.hpp"

#include <gantry/triton/entry_files.hpp>

#include "command_line.hpp"
#include "folder.hpp"

namespace gantry_tool {
namespace {

constexpr const char* help = R"(usage: gantry inspect [OPTION...] FILE

Prints each kernel or exported function of a cubin, a fatbin, PTX, a library, a program or an object
file, with as much of its parameters as the file shows. FILE may also be a Triton cache entry: its
folder, JSON or cubin. Of an AITemplate build folder, it prints the model and its operators.

  --json         print JSON instead of text
  --name TEXT    only entries whose name contains TEXT, or whose symbol is TEXT
  --arch sm_NN   only device code that runs on that GPU; fail if there is none
  --hidden       also list the functions that a library does not export
  -h, --help     print this help

exit status: 0 on success, 1 if the file cannot be read or is refused, 2 for wrong usage)";

struct options {
  std::string path, name_part;
  std::uint32_t capability = 0;
  bool json = false;
  bool with_hidden = false;
  bool wants_help = false;
};

defect parse(arguments words, options& chosen) {
  word_list files;
  std::string gpu_name;
  defect found = parse_options(words,
                               {{"-h", &chosen.wants_help},
                                {"--help", &chosen.wants_help},
                                {"--json", &chosen.json},
                                {"--hidden", &chosen.with_hidden},
                                {"--name", &chosen.name_part},
                                {"--arch", &gpu_name}},
                               files);
  if (!found.empty() || chosen.wants_help) return found;
  const architecture gpu = parse_architecture(gpu_name);
  if (!gpu_name.empty() && (gpu.number == 0 || name_of(gpu) != gpu_name)) {
    return text({"--arch needs a GPU such as sm_90, not '", gpu_name, "'"});
  }
  if (files.size() != 1) return files.empty() ? "inspect needs a file" : "inspect takes one file";
  chosen.capability = gpu.number;
  chosen.path = files[0];
  return {};
}

exit_code inspect_folder(const options& chosen) {
  if (chosen.capability != 0) {
    return refuse_usage("gantry inspect", "--arch needs a compiled file, not a build folder");
  }
  ait::build_folder folder;
  if (const gantry::status outcome = read_build_folder(chosen.path, folder); !outcome.ok()) {
    print_line(stderr, outcome.message());
    return failure;
  }
  print_folder(chosen.path, std::move(folder), chosen.name_part, chosen.json);
  return success;
}

}  // namespace

exit_code inspect(arguments words) {
  options chosen;
  if (const std::string problem = parse(words, chosen); !problem.empty()) {
    return refuse_usage("gantry inspect", problem);
  }
  if (chosen.wants_help) {
    std::puts(help);
    return success;
  }
  if (ait::folder_files{chosen.path}.is_build_folder()) return inspect_folder(chosen);

  mapped_file mapping;
  compiled_file file;
  triton_facts triton;
  const bool is_triton = is_triton_entry(chosen.path) && !is_cubin_without_metadata(chosen.path);
  gantry::status outcome =
      is_triton ? read_triton(chosen.path, file, triton) : mapping.open(chosen.path);
  if (outcome.ok() && !is_triton) {
    outcome = read_compiled(mapping.bytes(), chosen.path, reading::everything, file);
  }
  if (outcome.ok() && chosen.capability != 0) outcome = check_architecture(file, chosen.capability);
  if (!outcome.ok()) {
    print_line(stderr, outcome.message());
    return failure;
  }
  (chosen.json ? print_json : print_text)({file, chosen.name_part, chosen.capability,
                                           chosen.with_hidden, is_triton ? &triton : nullptr});
  return success;
}

}  // namespace gantry_tool
