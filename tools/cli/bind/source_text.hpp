// Turns names and bytes that nobody vouches for into C++ source, in which they stay text.
#pragma once

#include <gantry/impl/binary/binary.hpp>
#include <gantry/signature/extent_parser.hpp>
#include <set>

namespace gantry_tool {

using namespace gantry::detail;

inline std::string hexadecimal(std::uint64_t number) {
  char digits[17] = {};
  std::snprintf(digits, sizeof digits, "%016llx", static_cast<unsigned long long>(number));
  return digits;
}

/// `before_digit` says whether the next byte is a digit, which a short escape would swallow.
inline void append_escaped(std::string& out, char byte, bool before_digit) {
  const auto value = static_cast<unsigned char>(byte);
  if (byte == '"' || byte == '\\' || byte == '?') {  // "?" could begin a trigraph.
    out += '\\';
    out += byte;
  } else if (byte == '\n') {
    out += "\\n";
  } else if (value >= ' ' && value <= '~') {
    out += byte;
  } else {
    out += '\\';
    for (const int shift : {6, 3, 0}) {
      if (before_digit || shift == 0 || value >> shift != 0) {
        out += static_cast<char>('0' + (value >> shift & 7));
      }
    }
  }
}

/// A string literal. It is also safe at the end of a line comment.
inline std::string literal(std::string_view words) {
  std::string out = "\"";
  for (const char byte : words) append_escaped(out, byte, true);
  return out + '"';
}

/// Adjacent string literals, a line each. Compilers read these many times faster than numbers.
/// nvcc's device passes, one for each architecture, need not read them at all.
inline std::string literal_lines(std::string_view bytes) {
  std::string out = " \"\"\n#ifndef __CUDA_ARCH__";
  for (std::size_t i = 0; i < bytes.size();) {
    const std::size_t end = out.size() + 96;
    out += "\n      \"";
    for (; i < bytes.size() && out.size() < end; ++i) {
      append_escaped(out, bytes[i], i + 1 < bytes.size() && is_digit(bytes[i + 1]));
    }
    out += '"';
  }
  return out + "\n#endif\n      ";
}

/// Keywords, and the lower-case macros of compilers and the C library.
inline bool is_reserved(std::string_view word) {
  return is_one_of(
      word,
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue contract_assert decltype default delete do double "
      "dynamic_cast else enum explicit export extern false float for friend goto if inline int "
      "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
      "public register reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast struct switch template this thread_local throw true try typedef typeid typename "
      "typeof union unsigned using virtual void volatile wchar_t while xor xor_eq "
      "alloca assert defined errno i386 linux offsetof setjmp stderr stdin stdout unix va_arg "
      "va_copy va_end va_start gantry gantry_code std ");
}

/// The letters and digits of a name, with one underscore for each run of anything else.
inline std::string joined_words(std::string_view name) {
  std::string out;
  for (const char c : name) {
    if (is_word_character(c) && c != '_' && c != '$') {
      out += c;
    } else if (!out.empty() && out.back() != '_') {
      out += '_';
    }
  }
  if (out.ends_with('_')) out.pop_back();
  return out;
}

inline std::string identifier_for(std::string_view name) {
  std::string out = joined_words(name);
  if (out.empty()) return "kernel";
  if (is_digit(out[0])) return "kernel_" + out;
  return is_reserved(out) ? out + '_' : out;
}

/// Whether a program may declare this name.
inline bool is_declarable(std::string_view word) {
  return is_identifier(word) && !is_reserved(word) && !word.starts_with('_') &&
         !contains(word, "__");
}

/// Returns `name`, with a number if it has been taken before.
inline std::string claim(const std::string& name, std::set<std::string>& taken) {
  std::string chosen = name;
  for (int count = 2; !taken.insert(chosen).second; ++count) chosen = text({name, "_", count});
  return chosen;
}

}  // namespace gantry_tool
