// Follows the `.loc` directives of PTX to the line that the kernel's author wrote.
#pragma once

#include <gantry/bounds/program.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class ptx_lines {
 public:
  explicit ptx_lines(const ptx_outline& outline) : outline_(outline) {}

  /// Takes what follows `.loc`. Inlined code of a library counts as the line that called it.
  source_line read(ptx_tokens& tokens) {
    source_line line;
    const std::uint64_t place = read_place(tokens, line);
    while (tokens.take(",")) {
      if (tokens.take("inlined_at")) {
        source_line caller;
        const auto known = resolved_.find(read_place(tokens, caller));
        if (is_library(line.file)) line = known != resolved_.end() ? known->second : caller;
      } else if (tokens.take("function_name")) {
        tokens.take();
        if (tokens.take("+")) tokens.take();
      }
    }
    return resolved_[place] = line;
  }

 private:
  static bool is_library(std::string_view path) {
    path = path.substr(0, 4096);
    return contains(path, "/include/") || contains(path, "/triton/language/");
  }

  std::uint64_t read_place(ptx_tokens& tokens, source_line& line) const {
    const std::uint32_t file = tokens.take_number();
    line.number = tokens.take_number();
    const std::uint32_t column = tokens.take_number();
    const auto path = outline_.files.find(file);
    if (path != outline_.files.end()) line.file = path->second;
    return std::uint64_t{file} << 48 ^ std::uint64_t{line.number} << 16 ^ column;
  }

  const ptx_outline& outline_;
  std::unordered_map<std::uint64_t, source_line> resolved_;
};

}  // namespace detail
GANTRY_DETAIL_END
