// Splits generated C++ into tokens, so that spacing, comments and line ends do not matter.
#pragma once

#include <algorithm>
#include <charconv>
#include <gantry/core/text.hpp>
#include <optional>
#include <span>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// A token is a name, a number, a quoted literal, or one character of punctuation.
using tokens = std::span<const std::string_view>;

constexpr bool is_in_word(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || c == '_' || (c & 0x80) != 0;
}

constexpr bool is_name(std::string_view token) {
  return !token.empty() && is_in_word(token[0]) && !is_digit(token[0]);
}

/// Whether a descriptor can have this name.
constexpr bool is_ascii_name(std::string_view word) {
  const auto is_allowed = [](char c) { return is_in_word(c) && (c & 0x80) == 0; };
  return is_name(word) && word != "_" && std::all_of(word.begin(), word.end(), is_allowed);
}

/// Nothing unless the token is a decimal integer that fits.
inline std::optional<std::int64_t> integer_in(std::string_view token) {
  std::int64_t value = 0;
  const auto [end, problem] = std::from_chars(token.data(), token.data() + token.size(), value);
  if (problem != std::errc() || end != token.data() + token.size()) return {};
  return value;
}

/// Of the token, comment or preprocessor line that `rest` starts with.
inline std::size_t leading_length(std::string_view rest) {
  const auto through = [&](std::string_view end, std::size_t from) {
    return std::min(rest.find(end, from), rest.size() - end.size()) + end.size();
  };
  if (rest.starts_with("/*")) return through("*/", 2);
  if (rest.starts_with("//") || rest[0] == '#') return through("\n", 1);
  std::size_t end = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') {
      end += rest[end] == '\\' ? 2U : 1U;
    }
    return std::min(end + 1, rest.size());
  }
  for (; is_in_word(rest[0]) && end < rest.size(); ++end) {
    const bool is_in_number = rest[end] == '.' || (rest[end] == '-' && rest[end - 1] == 'e');
    if (!is_in_word(rest[end]) && !(is_digit(rest[0]) && is_in_number)) break;
  }
  return end;
}

/// The tokens borrow from `source`.
inline std::vector<std::string_view> tokenise(std::string_view source) {
  std::vector<std::string_view> found;
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  while (!source.empty()) {
    const std::string_view next = source.substr(0, leading_length(source));
    const bool is_comment = next[0] == '/' && next.size() > 1;
    if (!is_comment && next[0] != '#' && !is_blank(next[0])) found.push_back(next);
    source.remove_prefix(next.size());
  }
  return found;
}

/// Where a pattern was found. A pattern is tokens with a space between each two, in which `@` is
/// any name, `#` any integer and `$` any string.
struct sighting {
  std::string_view at[5] = {};  ///< what the wildcards stood for; a string loses its quotes
  tokens before = {}, after = {};

  std::int64_t number(int index) const { return integer_in(at[index]).value_or(0); }
};

inline std::optional<sighting> match_start(tokens source, std::string_view pattern) {
  sighting found;
  for (std::string_view* kept = found.at; !pattern.empty(); source = source.subspan(1)) {
    if (source.empty()) return {};
    const std::string_view wanted = pattern.substr(0, pattern.find(' ')), token = source[0];
    pattern.remove_prefix(std::min(wanted.size() + 1, pattern.size()));
    if ((wanted == "@" && is_name(token)) || (wanted == "#" && integer_in(token))) {
      *kept++ = token;
    } else if (wanted == "$" && token.size() > 1 && token[0] == '"') {
      *kept++ = token.substr(1, token.size() - 2);
    } else if (wanted != token || wanted == "@" || wanted == "$") {
      return {};
    }
  }
  found.after = source;
  return found;
}

inline std::optional<sighting> find_first(tokens source, std::string_view pattern) {
  for (std::size_t i = 0; i < source.size(); ++i) {
    std::optional<sighting> found = match_start(source.subspan(i), pattern);
    if (!found) continue;
    found->before = source.first(i);
    return found;
  }
  return {};
}

/// The `before` and `after` of each sighting reach only to its neighbours.
inline std::vector<sighting> find_all(tokens source, std::string_view pattern) {
  std::vector<sighting> all;
  while (const std::optional<sighting> found = find_first(source, pattern)) {
    if (!all.empty()) all.back().after = found->before;
    all.push_back(*found);
    source = found->after;
  }
  return all;
}

/// How a token changes the depth of brackets.
constexpr int nesting_of(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// What comes before the bracket that closes one which is already open.
inline tokens until_closed(tokens source) {
  std::size_t end = 0;
  for (int depth = 1; end < source.size() && (depth += nesting_of(source[end])) > 0;) ++end;
  return source.first(end);
}

/// The parts between the commas that are outside all brackets.
inline std::vector<tokens> split_list(tokens list) {
  std::vector<tokens> parts;
  int depth = 0;
  for (std::size_t i = 0, first = 0; !list.empty() && i <= list.size(); ++i) {
    depth += i < list.size() ? nesting_of(list[i]) : 0;
    if (i < list.size() && (depth != 0 || list[i] != ",")) continue;
    parts.push_back(list.subspan(first, i - first));
    first = i + 1;
  }
  return parts;
}

/// "const void* x".
inline std::string joined(tokens source) {
  std::string out;
  for (const std::string_view token : source) {
    const bool follows_word = !out.empty() && (is_in_word(out.back()) || out.back() == '*');
    if (follows_word && is_in_word(token[0])) out += ' ';
    out += token;
  }
  return out;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
