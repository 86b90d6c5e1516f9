// Builds messages from words and numbers, without iostreams or <format>.
#pragma once

#include <concepts>
#include <cstdint>
#include <gantry/core/platform.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view trimmed(std::string_view words) {
  while (!words.empty() && is_blank(words.front())) words.remove_prefix(1);
  while (!words.empty() && is_blank(words.back())) words.remove_suffix(1);
  return words;
}

/// One part of a message: text, an integer, a floating value or an address. It borrows its text.
class piece {
 public:
  GANTRY_DETAIL_COLD piece(const char* words) : piece(std::string_view(words)) {}
  piece(const std::string& words) : piece(std::string_view(words)) {}
  piece(std::string_view words) : form_(form::text), text_(words.data()), bits_(words.size()) {}
  piece(const void* address)
      : form_(form::address), bits_(reinterpret_cast<std::uintptr_t>(address)) {}
  piece(double value) : form_(form::real), bits_(__builtin_bit_cast(unsigned long long, value)) {}
  template <std::integral T>
  piece(T value)
      : form_(std::is_signed_v<T> ? form::integer : form::natural),
        bits_(static_cast<unsigned long long>(value)) {}

  void append_to(std::string& out) const;

 private:
  enum class form { text, integer, natural, real, address };
  form form_;
  const char* text_ = nullptr;
  unsigned long long bits_;
};

/// A message is a braced list, so that no template is instantiated for its shape.
using pieces = std::initializer_list<piece>;

void append(std::string& out, pieces parts);
std::string text(pieces parts);

}  // namespace detail
GANTRY_DETAIL_END
