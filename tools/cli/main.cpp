// The `gantry` program: picks a subcommand.
#include <cstdlib>
#include <gantry/core/platform.hpp>
#include <new>

#include "command.hpp"

namespace gantry_tool {
namespace {

struct command {
  const char* name;
  const char* purpose;
  exit_code (*run)(arguments);
};

constexpr command commands[] = {
    {"bind", "write a header that embeds kernels, with their descriptors and launchers", bind},
    {"inspect", "print the kernels and exports of a compiled file, with their parameters", inspect},
};

exit_code print_help() {
  std::puts("usage: gantry COMMAND [ARGUMENT...]\n       gantry --help | --version\n\ncommands:");
  for (const command& one : commands) std::printf("  %-9s %s\n", one.name, one.purpose);
  std::puts("\n'gantry COMMAND --help' describes a command. None needs a GPU.");
  return success;
}

exit_code run(arguments words) {
  if (words.empty()) return refuse_usage("gantry", "no command given");
  const std::string first = words[0];
  if (first == "--help" || first == "-h") return print_help();
  if (first == "--version") {
    std::printf("gantry %d.%d.%d\n", GANTRY_VERSION_MAJOR, GANTRY_VERSION_MINOR,
                GANTRY_VERSION_PATCH);
    return success;
  }
  for (const command& one : commands) {
    if (first == one.name) return one.run(words.subspan(1));
  }
  return refuse_usage("gantry", "unknown command '" + first + "'");
}

}  // namespace
}  // namespace gantry_tool

int main(int argc, char** argv) {
  using namespace gantry_tool;
  // std::bad_alloc could not be caught: destroying a JSON value allocates too.
  std::set_new_handler([] {
    std::fputs("gantry: out of memory\n", stderr);
    std::_Exit(exit_code::failure);
  });
  const exit_code outcome = run({argv + 1, argv + argc});
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return outcome;
  print_line(stderr, "gantry: cannot write the output");
  return exit_code::failure;
}
