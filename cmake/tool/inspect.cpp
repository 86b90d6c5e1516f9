// `gantry inspect`: its options.
#include "inspect.hpp"

namespace gantry_tool {
namespace {

constexpr const char* help = R"(usage: gantry inspect [OPTION...] FILE

Prints each kernel or exported function of a cubin, a fatbin, PTX or a shared library, with as much
of its parameters as the file shows. FILE may also be a Triton cache entry: its folder, JSON or cubin.

  --json         print JSON instead of text
  --name TEXT    only entries whose name contains TEXT, or whose symbol is TEXT
  --arch sm_NN   only device code that runs on that GPU; fail if there is none
  --hidden       also list the functions that a library does not export
  -h, --help     print this help

exit status: 0 on success, 1 if the file cannot be read or is refused, 2 for wrong usage)";

struct options {
  const char* path = nullptr;
  std::string_view name_part;
  std::uint32_t capability = 0;
  bool json = false;
  bool with_hidden = false;
  bool wants_help = false;
};

/// Returns what is wrong with the option, or nothing.
std::string take_option(std::string_view word, arguments& rest, options& chosen) {
  const std::string name(word.substr(0, word.find('=')));
  if (name != "--name" && name != "--arch") {
    if (word == "--json")
      chosen.json = true;
    else if (word == "--hidden")
      chosen.with_hidden = true;
    else if (word == "--help" || word == "-h")
      chosen.wants_help = true;
    else
      return text({"unknown option '", word, "'"});
    return {};
  }
  std::string_view value = word.substr(name.size());
  if (!consume(value, "=")) {
    if (rest.empty()) return name + " needs a value";
    value = rest[0];
    rest = rest.subspan(1);
  }
  if (name == "--name") {
    chosen.name_part = value;
    return {};
  }
  const architecture gpu = parse_architecture(value);
  chosen.capability = gpu.number;
  const bool is_whole = gpu.number != 0 && name_of(gpu) == value;
  return is_whole ? "" : text({"--arch needs a GPU such as sm_90, not '", value, "'"});
}

std::string parse(arguments rest, options& chosen) {
  for (bool takes_options = true; !rest.empty();) {
    const char* given = rest[0];
    const std::string_view word = given;
    rest = rest.subspan(1);
    if (takes_options && word == "--") {
      takes_options = false;
    } else if (takes_options && word.starts_with('-')) {
      if (std::string problem = take_option(word, rest, chosen); !problem.empty()) return problem;
    } else if (chosen.path != nullptr) {
      return "inspect takes one file";
    } else {
      chosen.path = given;
    }
  }
  return chosen.path != nullptr || chosen.wants_help ? "" : "inspect needs a file";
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

  mapped_file mapping;
  compiled_file file;
  triton_facts triton;
  const bool is_triton = is_triton_entry(chosen.path);
  gantry::status outcome =
      is_triton ? read_triton(chosen.path, file, triton) : mapping.open(chosen.path);
  if (outcome.ok() && !is_triton)
    outcome = read_compiled(mapping.bytes(), chosen.path, reading::everything, file);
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
