// Reads a kernel's parameter list from Triton's IR: a `.ttir`, `.ttgir` or `.source` file.
#pragma once

#include <gantry/impl/binary/entry.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Borrows its text from the file.
struct ir_parameter {
  std::string_view type;  ///< "i32", "!tt.ptr<f16>"
  std::string_view name;  ///< the Python argument's, still escaped; empty before Triton 3.5
  std::uint32_t divisibility = 1;
  bool is_tensor_map = false;  ///< 128 bytes by value, although its type is a pointer
};

struct ir_function {
  std::string_view name;
  std::vector<ir_parameter> parameters;
};

/// The IR writes each byte of a string that is not printable ASCII as a backslash and two digits.
inline std::string unescaped(std::string_view words) {
  const std::string_view digits = "0123456789ABCDEF";
  std::string out;
  while (!words.empty()) {
    const bool has_room = words[0] == '\\' && words.size() > 2;
    const std::size_t high = has_room ? digits.find(words[1]) : digits.size();
    const std::size_t low = has_room ? digits.find(words[2]) : digits.size();
    const bool is_escape = high < digits.size() && low < digits.size();
    out += is_escape ? static_cast<char>(high * 16 + low) : words[0];
    words.remove_prefix(is_escape ? 3 : 1);
  }
  return out;
}

/// Removes and returns all before the first of `stops` that is outside brackets and strings.
/// Without one, that is everything.
constexpr std::string_view consume_until(std::string_view& words, std::string_view stops) {
  std::size_t at = 0;
  bool quoted = false;
  for (std::int64_t depth = 0; at < words.size(); ++at) {
    const char c = words[at];
    if (quoted) {
      if (c == '\\') ++at;
      quoted = c != '"';
    } else if (depth == 0 && stops.find(c) != std::string_view::npos) {
      break;
    } else if (c == '"') {
      quoted = true;
    } else if (c == '(' || c == '{' || c == '[' || c == '<') {
      ++depth;
    } else if (c == ')' || c == '}' || c == ']' ||
               (c == '>' && (at == 0 || words[at - 1] != '-'))) {
      --depth;
    }
  }
  const std::string_view taken = words.substr(0, at);
  words.remove_prefix(taken.size());
  return taken;
}

/// An attribute is a promise that the code may rely on, so one that is not known is refused.
inline defect read_ir_attributes(std::string_view list, ir_parameter& parameter) {
  while (!list.empty()) {
    std::string_view value = consume_until(list, ",");
    consume(list, ",");
    const std::string_view key = trimmed(consume_until(value, "="));
    consume(value, "=");
    value = trimmed(value);
    const std::uint32_t number = consume_decimal(value);
    if (key == "tt.divisibility" || key == "tt.max_divisibility") {
      if (!is_power_of_two(number)) {
        return text({"has a ", key, " that is no power of two"});
      }
      if (number > parameter.divisibility) parameter.divisibility = number;
    } else if (key == "tt.nv_tma_desc") {
      parameter.is_tensor_map = true;
    } else if (key != "tt.pointer_range") {  // Only AMD's backend uses that one.
      return text({"has the parameter attribute '", key.substr(0, 80),
                   "', which this release of gantry does not know"});
    }
  }
  return {};
}

/// `%name: type {attributes} loc("name"(#loc))`, of which the last two are optional.
inline defect read_ir_parameter(std::string_view words, ir_parameter& parameter) {
  const bool has_value = consume_until(words, ":").starts_with('%') && consume(words, ":");
  words = trimmed(words);
  parameter.type = consume_until(words, " \t\r\n{");
  if (!has_value || parameter.type.empty()) return "is corrupt: a parameter has no type";
  words = trimmed(words);
  if (consume(words, "{")) {
    defect found = read_ir_attributes(trimmed(consume_until(words, "}")), parameter);
    if (!found.empty()) return found;
    consume(words, "}");
    words = trimmed(words);
  }
  if (!consume(words, "loc(\"")) return {};
  // A file's name stands in the same place, but a colon and a line follow it.
  const std::string_view name = words.substr(0, words.find('"'));
  words.remove_prefix(name.size());
  if (words.starts_with("\"(") || words.starts_with("\")")) parameter.name = name;
  return {};
}

/// Removes all up to the name of the first function that is not private.
inline bool consume_to_kernel(std::string_view& rest) {
  while (!rest.empty()) {
    consume_while(rest, is_blank);
    if (consume(rest, "tt.func ") || consume(rest, "func.func ") || consume(rest, "func ")) {
      consume(rest, "public ");
      if (consume(rest, "@")) return true;
    }
    consume_while(rest, [](char c) { return c != '\n' && c != '\r'; });
  }
  return false;
}

/// Whether the function whose parameters `rest` follows, and the module around it, both end.
inline bool closes_module(std::string_view rest) {
  std::int64_t depth = 1;
  bool quoted = false;
  for (std::size_t at = 0; at < rest.size() && depth != 0; ++at) {
    if (rest[at] == '\\') {
      ++at;
    } else if (rest[at] == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      depth += rest[at] == '{' ? 1 : rest[at] == '}' ? -1 : 0;
    }
  }
  return depth == 0;
}

inline defect read_ir_function(std::string_view source, ir_function& kernel) {
  if (source.empty()) return "is empty";
  if (!consume_to_kernel(source)) return "is truncated, or is not Triton IR: it has no kernel";
  kernel.name = consume_until(source, "(");
  if (kernel.name.size() > 1 && kernel.name.starts_with('"')) {
    kernel.name = kernel.name.substr(1, kernel.name.size() - 2);
  }
  consume(source, "(");
  std::string_view list = trimmed(consume_until(source, ")"));
  if (!closes_module(source)) return "is truncated: its IR ends before its module does";

  while (!list.empty()) {
    if (kernel.parameters.size() == max_parameter_bytes) {
      return "has more parameters than CUDA allows";
    }
    const std::string_view words = trimmed(consume_until(list, ","));
    consume(list, ",");
    defect found = read_ir_parameter(words, kernel.parameters.emplace_back());
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
