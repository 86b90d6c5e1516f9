// One kernel's PTX and that of the functions it calls, as statements whose names are resolved.
#pragma once

#include <cstdlib>
#include <gantry/bounds/outline.hpp>
#include <span>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Something that PTX declares. Two of one spelling in different scopes are two of these.
struct ptx_name {
  enum kind : std::uint8_t {
    value,      ///< a register
    argument,   ///< a `.param` of a call or of a device function
    parameter,  ///< of the kernel
    global,     ///< a `__device__` or `__constant__` variable
    shared,
    local,
    function,
    label,
  };

  kind what = value;
  std::string_view identifier = {};
  std::uint32_t bits = 0;   ///< of one element; 1 for a predicate
  std::uint64_t bytes = 0;  ///< 0 for an array of no stated length
  int index = -1;  ///< a parameter's position, a function's if it has a body, a label's statement
  std::string_view declaration = {};  ///< of a variable, or of a function with no body
};

struct ptx_word {
  std::string_view text;
  int name = -1;
};

using ptx_words = std::span<const ptx_word>;

inline bool has_word(ptx_words words, std::string_view wanted) {
  for (const ptx_word& word : words) {
    if (word.text == wanted) return true;
  }
  return false;
}

struct source_line {
  std::string_view file;
  std::uint32_t number = 0;  ///< 0 if the code has no lines
};

/// An instruction; or with no opcode a label, a brace or a declaration, with its punctuation.
struct ptx_statement {
  std::vector<ptx_word> words;  ///< of an instruction, without the semicolon
  std::size_t opcode_at = 0;    ///< what precedes it is the guard, such as `@!%p1`
  std::size_t operands_at = 0;
  source_line line = {};

  std::string_view opcode() const { return operands_at != 0 ? words[opcode_at].text : ""; }
  ptx_words guard() const { return ptx_words(words).first(opcode_at); }
  ptx_words modifiers() const {
    return ptx_words(words).first(operands_at).subspan(operands_at != 0 ? opcode_at + 1 : 0);
  }
  bool has(std::string_view modifier) const { return has_word(modifiers(), modifier); }
  std::vector<ptx_words> operands() const;
};

struct ptx_function {
  std::string_view name;
  std::string_view result_text, parameter_text;  ///< without the parentheses
  std::vector<int> results, parameters;
  std::vector<ptx_word> directives;  ///< between the parameters and the body
  std::vector<ptx_statement> body;   ///< the first is empty
};

/// It borrows the PTX.
struct ptx_program {
  std::uint32_t version = 0;
  std::string_view target;
  std::vector<ptx_name> names;
  std::vector<ptx_function> functions;  ///< the kernel is the first

  const ptx_name& operator[](int name) const { return names[static_cast<std::size_t>(name)]; }
  bool is(const ptx_word& word, ptx_name::kind what) const {
    return word.name >= 0 && (*this)[word.name].what == what;
  }
};

/// Splits at the commas that no bracket encloses. No part is empty.
inline std::vector<ptx_words> split_list(ptx_words words) {
  std::vector<ptx_words> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= words.size(); ++i) {
    const char first = i < words.size() ? words[i].text[0] : '\0';
    if (first == '(' || first == '[' || first == '{') ++depth;
    if (first == ')' || first == ']' || first == '}') --depth;
    if (i < words.size() && (first != ',' || depth != 0)) continue;
    if (i != start) parts.push_back(words.subspan(start, i - start));
    start = i + 1;
  }
  return parts;
}

inline std::vector<ptx_words> ptx_statement::operands() const {
  return split_list(ptx_words(words).subspan(operands_at != 0 ? operands_at : words.size()));
}

/// The parts of `{a, b}` or `(a, b)`; any other operand is its own one part.
inline std::vector<ptx_words> elements_of(ptx_words operand) {
  const bool is_list = operand.size() >= 2 && (operand[0].text == "{" || operand[0].text == "(");
  return split_list(is_list ? operand.subspan(1, operand.size() - 2) : operand);
}

/// The bits of a type such as `.u32` or `.f16x2`; 0 for any other word.
constexpr std::uint32_t type_bits(std::string_view word) {
  if (word == ".pred") return 1;
  if (!consume(word, ".bf") && !consume(word, ".b") && !consume(word, ".u") &&
      !consume(word, ".s") && !consume(word, ".f")) {
    return 0;
  }
  const std::uint32_t bits = consume_decimal(word);
  if (bits < 8 || bits > 128 || !is_power_of_two(bits)) return 0;
  return word.empty() ? bits : word == "x2" ? 2 * bits : 0;
}

/// 4 for `.v4`; 0 for a word that is no vector's length.
constexpr std::uint32_t vector_length(std::string_view word) {
  return word == ".v2" ? 2 : word == ".v4" ? 4 : word == ".v8" ? 8 : 0;
}

/// Reads one integer with any signs before it, modulo 2^64. No words at all are 0.
inline bool read_integer(ptx_words words, std::uint64_t& value) {
  value = 0;
  bool is_negative = false;
  for (; words.size() > 1; words = words.subspan(1)) {
    if (words[0].text != "+" && words[0].text != "-") return false;
    is_negative = is_negative != (words[0].text == "-");
  }
  if (words.empty()) return true;
  const std::string digits(words[0].text);
  char* end = nullptr;
  value = std::strtoull(digits.c_str(), &end, 0);
  if (is_negative) value = 0 - value;
  return is_digit(digits[0]) && (*end == '\0' || *end == 'U');
}

/// `[base + offset]`.
struct ptx_address {
  const ptx_word* base = nullptr;  ///< null if the operand is no address
  ptx_words offset = {};           ///< with its sign
};

inline ptx_address address_in(ptx_words operand) {
  if (operand.size() < 3 || operand.front().text != "[" || operand.back().text != "]") return {};
  return {&operand[1], operand.subspan(2, operand.size() - 3)};
}

/// The operands of a `call`.
struct ptx_call {
  std::vector<ptx_words> results, arguments;
  const ptx_word* callee = nullptr;
};

inline ptx_call call_in(const ptx_statement& statement) {
  ptx_call found;
  for (const ptx_words operand : statement.operands()) {
    if (operand[0].text == "(") {
      (found.callee == nullptr ? found.results : found.arguments) = elements_of(operand);
    } else if (found.callee == nullptr) {
      found.callee = operand.data();
    }
  }
  return found;
}

}  // namespace detail
GANTRY_DETAIL_END
