// Splits PTX into words and punctuation.
#pragma once

#include <gantry/impl/binary/bytes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class ptx_tokens {
 public:
  explicit ptx_tokens(std::string_view source) : source_(source), rest_(source) { advance(); }

  /// A directive with its dot, a name, a number, a string or one other character. Empty at the end.
  std::string_view peek() const { return token_; }

  std::string_view take() {
    const std::string_view taken = token_;
    advance();
    return taken;
  }

  bool take(std::string_view expected) {
    if (token_ != expected) return false;
    advance();
    return true;
  }

  /// A number in any of PTX's four bases, if it is below 2^31; otherwise 0.
  std::uint32_t take_number() {
    if (take("WARP_SZ")) return 32;
    std::string_view digits = take();
    if (digits.ends_with('U')) digits.remove_suffix(1);
    std::uint64_t base = digits.starts_with('0') ? 8 : 10;
    if (consume(digits, "0x") || consume(digits, "0X")) {
      base = 16;
    } else if (consume(digits, "0b") || consume(digits, "0B")) {
      base = 2;
    }
    std::uint64_t value = 0;
    for (const char c : digits) {
      const auto digit = static_cast<std::uint64_t>(is_digit(c) ? c - '0' : (c | 32) - 'a' + 10);
      value = value * base + digit;
      if (digit >= base || value >> 31 != 0) return 0;
    }
    return static_cast<std::uint32_t>(value);
  }

  /// Whether the text stops with the next token, which may then be only part of one.
  bool is_last() const { return rest_.empty(); }

  /// Whether the text ended inside a comment or a string.
  bool is_cut_short() const { return is_cut_short_; }

  /// The line of the next token, from 1.
  std::size_t line() const {
    std::size_t number = 1;
    for (const char c : source_.substr(0, source_.size() - rest_.size())) {
      if (c == '\n') ++number;
    }
    return number;
  }

 private:
  void skip_past(std::string_view end) {
    const std::size_t at = rest_.find(end);
    is_cut_short_ = at == std::string_view::npos && end != "\n";
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + end.size());
  }

  void skip_string() {
    std::size_t at = 0;
    while (at < rest_.size() && rest_[at] != '"') at += rest_[at] == '\\' ? 2U : 1U;
    is_cut_short_ = at >= rest_.size();
    rest_.remove_prefix(is_cut_short_ ? rest_.size() : at + 1);
  }

  /// `#line 3 "f"` or `# 3 "f"`, as a preprocessor leaves them. ptxas takes no other directive.
  bool at_line_marker() const {
    std::string_view rest = rest_;
    if (!consume(rest, "#")) return false;
    const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
    consume_while(rest, is_space);
    consume(rest, "line");
    consume_while(rest, is_space);
    return !rest.empty() && is_digit(rest[0]);
  }

  void advance() {
    for (;;) {
      consume_while(rest_, is_blank);
      if (rest_.empty() || (rest_[0] != '/' && rest_[0] != '#')) break;
      if (consume(rest_, "//") || at_line_marker()) {
        skip_past("\n");
      } else if (consume(rest_, "/*")) {
        skip_past("*/");
      } else {
        break;
      }
    }
    token_ = rest_;
    if (rest_.empty()) return;
    const char first = rest_[0];
    rest_.remove_prefix(1);
    if (first == '"') skip_string();
    if (first == '.' || first == '%' || is_word_character(first)) {
      consume_while(rest_, is_word_character);
    }
    token_.remove_suffix(rest_.size());
  }

  std::string_view source_, rest_, token_;
  bool is_cut_short_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
