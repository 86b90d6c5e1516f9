// What the subcommands of the `gantry` program share.
#pragma once

#include <bit>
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

/// The length of the printable UTF-8 character that `words` starts with; 0 if it starts otherwise.
inline std::size_t printable_length(std::string_view words) {
  const auto first = static_cast<unsigned char>(words[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return first >= ' ' && first != 0x7f ? 1 : 0;
  if (length == 1 || length > 4 || length > words.size()) return 0;
  unsigned code = first & 0x7fU >> length;
  for (const char c : words.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    code = code << 6 | (static_cast<unsigned char>(c) & 0x3fU);
  }
  constexpr unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};  // 0x80 to 0x9f are controls.
  return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

/// Names come from files that nobody vouches for, so none of their bytes may steer a terminal.
inline void print_line(std::FILE* to, std::string line) {
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t length = printable_length(std::string_view(line).substr(at));
    if (length == 0) line[at++] = '?';
    at += length;
  }
  std::fprintf(to, "%s\n", line.c_str());
}

/// `command` is what to type before "--help".
inline exit_code refuse_usage(std::string_view command, const std::string& problem) {
  print_line(stderr, "gantry: " + problem + "; see '" + std::string(command) + " --help'");
  return bad_usage;
}

}  // namespace gantry_tool
