// What the subcommands of the `gantry` program share.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

namespace gantry_tool {

enum exit_code { success = 0, failure = 1, bad_usage = 2 };

/// The words after the subcommand's name.
using arguments = std::span<const char* const>;

exit_code bind(arguments words);
exit_code inspect(arguments words);

/// Names come from files that nobody vouches for, so none of their bytes may steer a terminal.
inline void print_line(std::FILE* to, std::string line) {
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = '?';
  }
  std::fprintf(to, "%s\n", line.c_str());
}

/// `command` is what to type before "--help".
inline exit_code refuse_usage(std::string_view command, const std::string& problem) {
  print_line(stderr, "gantry: " + problem + "; see '" + std::string(command) + " --help'");
  return bad_usage;
}

}  // namespace gantry_tool
