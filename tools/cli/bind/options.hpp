// The command line of `gantry bind`.
#pragma once

#include "../command_line.hpp"
#include "source_text.hpp"

namespace gantry_tool {

inline constexpr const char* bind_help = R"(usage: gantry bind [OPTION...] FILE
       gantry bind [OPTION...] TRITON_ENTRY...
       gantry bind [OPTION...] BUILD_FOLDER

Writes a C++ header with the code of a cubin, a fatbin, PTX or a Triton cache entry, and a descriptor
and a launcher for each kernel. Several Triton entries are specialisations of one kernel. FILE may
also be a library, a program or an object file with kernels in it. Of an AITemplate build folder, it
writes the descriptors of the model, its constants and its operators.

  -o, --output FILE   replace FILE atomically, instead of printing the header
  --namespace NAME    the namespace of the launchers; by default "kernels"
  --kernel NAME       only the kernels or operators of this name or symbol; may be repeated
  --name NAME         what to call the launcher, if there is just one
  --depfile FILE      also write the files that were read, as a Make rule
  -h, --help          print this help

for what Triton's files do not show; each takes a list such as a,b:
  --parameters LIST   the names of all parameters, which Triton records only from 3.5
  --unsigned LIST     the parameters whose integers are unsigned
  --writes LIST       the buffers that the kernel writes, which then refuse const

exit status: 0 on success, 1 if a file cannot be read, bound or written, 2 for wrong usage)";

struct bind_options {
  word_list inputs, kernels, parameters, unsigned_parameters, writes;
  std::string output, depfile, name;
  std::string scope = "kernels";
  bool wants_help = false;
};

inline word_list split(std::string_view words, std::string_view separator) {
  word_list parts;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = words.find(separator);
    parts.emplace_back(words.substr(0, end));
    if (end != std::string_view::npos) words.remove_prefix(end + separator.size());
  }
  return parts;
}

inline bool has(const word_list& words, std::string_view wanted) {
  for (const std::string& word : words) {
    if (word == wanted) return true;
  }
  return false;
}

inline defect parse_bind_options(arguments words, bind_options& chosen) {
  defect found = parse_options(words,
                               {{"-h", &chosen.wants_help},
                                {"--help", &chosen.wants_help},
                                {"-o", &chosen.output},
                                {"--output", &chosen.output},
                                {"--namespace", &chosen.scope},
                                {"--name", &chosen.name},
                                {"--depfile", &chosen.depfile},
                                {"--kernel", &chosen.kernels},
                                {"--parameters", &chosen.parameters},
                                {"--unsigned", &chosen.unsigned_parameters},
                                {"--writes", &chosen.writes}},
                               chosen.inputs);
  if (!found.empty() || chosen.wants_help) return found;
  // Not the kernels, since a template's name has commas of its own.
  for (word_list* list : {&chosen.parameters, &chosen.unsigned_parameters, &chosen.writes}) {
    for (const std::string& value : std::exchange(*list, {})) {
      for (const std::string& part : split(value, ",")) list->push_back(part);
    }
  }
  if (chosen.inputs.empty()) return "bind needs a file";
  if (!chosen.depfile.empty() && chosen.output.empty()) return "--depfile needs --output";
  if (!chosen.name.empty() && !is_declarable(chosen.name)) {
    return text({"--name needs a C++ identifier that is in ASCII and not reserved, not '",
                 chosen.name, "'"});
  }
  for (const std::string& part : split(chosen.scope, "::")) {
    if (is_declarable(part)) continue;
    return text({"--namespace needs an ASCII name such as app::kernels, not '", chosen.scope, "'"});
  }
  return {};
}

}  // namespace gantry_tool
