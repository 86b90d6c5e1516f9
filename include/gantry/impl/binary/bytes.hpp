// Bounds-checked reading of little-endian data that may be cut short or corrupt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gantry/core/arithmetic.hpp>
#include <gantry/impl/message.hpp>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Why a reader refuses its input, worded to follow the file's name; empty if it does not.
using defect = std::string;

constexpr bool fits(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

/// Empty unless the whole range exists.
constexpr std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return fits(bytes, offset, size) ? bytes.substr(offset, size) : std::string_view();
}

/// 0 unless the whole number exists.
constexpr std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, unsigned width) {
  if (!fits(bytes, offset, width)) return 0;
  std::uint64_t value = 0;
  while (width-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[offset + width]);
  return value;
}

constexpr std::uint32_t u8_at(std::string_view bytes, std::uint64_t offset) {
  return static_cast<std::uint32_t>(number_at(bytes, offset, 1));
}
constexpr std::uint32_t u16_at(std::string_view bytes, std::uint64_t offset) {
  return static_cast<std::uint32_t>(number_at(bytes, offset, 2));
}
constexpr std::uint32_t u32_at(std::string_view bytes, std::uint64_t offset) {
  return static_cast<std::uint32_t>(number_at(bytes, offset, 4));
}
constexpr std::uint64_t u64_at(std::string_view bytes, std::uint64_t offset) {
  return number_at(bytes, offset, 8);
}

constexpr bool is_word_character(char c) {
  return is_digit(c) || is_lower(c) || is_upper(c) || c == '_' || c == '$';
}
constexpr bool contains(std::string_view words, std::string_view part) {
  return words.find(part) != std::string_view::npos;
}

/// Removes `prefix` from `words` if it is there.
constexpr bool consume(std::string_view& words, std::string_view prefix) {
  if (!words.starts_with(prefix)) return false;
  words.remove_prefix(prefix.size());
  return true;
}

/// Removes the leading characters that pass `test`, and returns them.
constexpr std::string_view consume_while(std::string_view& words, bool (*test)(char)) {
  std::size_t length = 0;
  while (length < words.size() && test(words[length])) ++length;
  const std::string_view taken = words.substr(0, length);
  words.remove_prefix(length);
  return taken;
}

/// Removes a decimal number. Absent, it is 0; too large, it stays above 2^31 without wrapping.
constexpr std::uint32_t consume_decimal(std::string_view& words) {
  std::uint32_t value = 0;
  for (const char digit : consume_while(words, is_digit)) {
    value = value < 400'000'000 ? value * 10 + static_cast<std::uint32_t>(digit - '0') : ~0U;
  }
  return value;
}

/// Work that a reader may still do. A file's tables can all point at the same bytes, or expand
/// one another, so without this a small file could cost quadratic or exponential time and memory.
class allowance {
 public:
  explicit allowance(std::uint64_t units) : left_(units) {}

  bool spend(std::uint64_t units) {
    exceeded_ = exceeded_ || units > left_;
    left_ = exceeded_ ? 0 : left_ - units;
    return !exceeded_;
  }
  bool exceeded() const { return exceeded_; }

 private:
  std::uint64_t left_;
  bool exceeded_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
