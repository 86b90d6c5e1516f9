// Decides whether two spellings name one type, when g++, clang, nvcc or a symbol may have given
// each.
#pragma once

#include <gantry/impl/binary/bytes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// From best to worst, so that the verdict on a whole is the greatest of those on its parts.
enum class likeness : std::uint8_t { same, unsure, different };

constexpr likeness worst(likeness one, likeness other) { return one > other ? one : other; }

/// Whether `word` is one of `words`, which has a space before and after each.
constexpr bool is_one_of(std::string_view word, std::string_view words) {
  while (consume(words, " ") && !words.empty()) {
    if (consume_while(words, [](char c) { return c != ' '; }) == word) return true;
  }
  return false;
}

/// A spelling with no spaces or qualifiers, and one way to write each built-in type and number.
struct normal_spelling {
  std::string words;
  std::size_t const_count = 0;  ///< compilers disagree on where `const` goes, but not on how often
  bool has_names = false;       ///< besides those of built-in types

  explicit normal_spelling(std::string_view rest) {
    while (!rest.empty()) {
      if (consume(rest, " ") || consume(rest, "(anonymous namespace)::") ||
          consume(rest, "{anonymous}::")) {
        continue;
      }
      std::string_view word = consume_while(rest, is_word_character);
      if (word.empty()) {
        words += rest[0];
        rest.remove_prefix(1);
      } else if (word.starts_with("_GLOBAL__N")) {
        consume(rest, "::");
      } else if (is_digit(word[0])) {
        words += word.substr(0, word.find_last_not_of("uUlL") + 1);
      } else if (is_integer_word(word)) {
        add_integer_type(word, rest);
      } else if (is_one_of(
                     word,
                     " const volatile __restrict __restrict__ noexcept struct class enum union ")) {
        if (word == "const") ++const_count;
      } else {
        words += word;
        has_names = has_names || !is_one_of(word, " void bool float double ");
      }
    }
  }

 private:
  static bool is_integer_word(std::string_view word) {
    return is_one_of(word, " unsigned signed char short int long __int128 ");
  }

  /// "long unsigned int" and "unsigned long long" both become "unsigned_long".
  void add_integer_type(std::string_view word, std::string_view& rest) {
    std::string_view sign;
    std::string_view width = "int";
    for (std::string_view ahead = rest; is_integer_word(word);
         word = consume_while(ahead, is_word_character)) {
      if (word.ends_with("signed")) {
        sign = word;
      } else if (word != "int") {
        width = word;
      }
      rest = ahead;
      consume(ahead, " ");
    }
    if (sign == "signed" && width != "char") sign = {};
    append(words, {sign, sign.empty() ? "" : "_", width});
  }
};

/// Removes and returns the text up to the first `separator` that is outside all brackets.
constexpr std::string_view consume_part(std::string_view& rest, std::string_view separator) {
  std::size_t length = 0;
  for (std::ptrdiff_t depth = 0; length < rest.size(); ++length) {
    const char c = rest[length];
    if (depth == 0 && c == separator[0] && rest.substr(length).starts_with(separator)) break;
    if (c == '<' || c == '(' || c == '[' || c == '{') ++depth;
    if (c == '>' || c == ')' || c == ']' || c == '}') --depth;
  }
  const std::string_view part = rest.substr(0, length);
  rest.remove_prefix(length);
  consume(rest, separator);
  return part;
}

/// A class's name, as in "a::b<int>::c<float, 4>".
struct class_name {
  std::string_view outermost;  ///< "a"; empty if the class is in no scope
  std::string_view scopes;     ///< "a::b<int>::"
  std::string_view name;       ///< "c"; empty if the text is not a simple class name
  std::string_view arguments;  ///< "float,4"

  constexpr explicit class_name(std::string_view whole) {
    std::string_view last;
    for (std::string_view rest = whole; !rest.empty();) {
      scopes = whole.substr(0, whole.size() - rest.size());
      last = consume_part(rest, "::");
      // g++ writes "main()::local", but a parenthesis anywhere else is a cast or a declarator.
      std::string_view after = last;
      if (consume_while(after, is_word_character).empty()) return;
    }
    std::string_view first = scopes;
    outermost = consume_while(first, is_word_character);
    const std::string_view word = consume_while(last, is_word_character);
    if (!last.empty() && !(last.starts_with('<') && last.ends_with('>'))) return;
    name = word;
    if (!last.empty()) arguments = last.substr(1, last.size() - 2);
  }
};

/// Compares the `words` of two normal spellings. Only what no compiler could cause is `different`.
constexpr likeness compare_words(std::string_view one, std::string_view other, int depth = 0) {
  if (one == other) return likeness::same;
  if (depth == 32) return likeness::unsure;
  while (one.ends_with('*') && other.ends_with('*')) {
    one.remove_suffix(1);
    other.remove_suffix(1);
  }
  const class_name left(one);
  const class_name right(other);
  if (left.name.empty() || right.name.empty()) return likeness::unsure;
  // A constant may be a number to one compiler and an enumerator to another.
  if (is_digit(left.name[0]) != is_digit(right.name[0])) return likeness::unsure;
  if (left.name != right.name) return likeness::different;

  // clang leaves out inline namespaces, and CUB and Thrust name theirs after the build's flags.
  likeness verdict = left.scopes == right.scopes ? likeness::same : likeness::unsure;
  const auto has_scope = [](std::string_view scopes, std::string_view wanted) {
    return wanted.empty() || contains(scopes, wanted);
  };
  if (!has_scope(left.scopes, right.outermost) && !has_scope(right.scopes, left.outermost)) {
    return likeness::different;
  }
  std::string_view left_rest = left.arguments;
  std::string_view right_rest = right.arguments;
  while (!left_rest.empty() && !right_rest.empty()) {
    verdict = worst(verdict, compare_words(consume_part(left_rest, ","),
                                           consume_part(right_rest, ","), depth + 1));
  }
  // Compilers leave out arguments that have their default value, and symbols do not.
  return left_rest.empty() && right_rest.empty() ? verdict : worst(verdict, likeness::unsure);
}

constexpr std::string_view without_leading_qualifiers(std::string_view type) {
  while (consume(type, "const ") || consume(type, "volatile ")) {
  }
  return type;
}

/// Compares two element types, ignoring whether the elements themselves are const.
inline likeness compare_spellings(std::string_view one, std::string_view other) {
  const normal_spelling left(without_leading_qualifiers(one));
  const normal_spelling right(without_leading_qualifiers(other));
  if (!left.has_names && !right.has_names && left.words != right.words) return likeness::different;
  const likeness verdict = compare_words(left.words, right.words);
  return left.const_count == right.const_count ? verdict : worst(verdict, likeness::unsure);
}

}  // namespace detail
GANTRY_DETAIL_END
