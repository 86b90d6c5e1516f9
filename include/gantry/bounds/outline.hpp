// Splits PTX into its variables and functions, without reading their bodies.
#pragma once

#include <gantry/impl/binary/ptx/tokens.hpp>
#include <unordered_map>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr bool is_ptx_name(std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && (is_word_character(word[0]) || word[0] == '%');
}

/// The text from the start of one token to the end of a later one.
constexpr std::string_view text_between(std::string_view first, std::string_view last) {
  return {&first.front(), &last.back() + 1};
}

struct ptx_item {
  enum kind : std::uint8_t { variable, function, kernel };

  kind what = variable;
  std::string_view head;  ///< up to its body or its semicolon
  std::string_view body;  ///< with its braces; empty if the item has none
};

/// It borrows the text.
class ptx_outline {
 public:
  explicit ptx_outline(std::string_view text) : tokens_(text) {
    while (!tokens_.peek().empty()) read_statement();
  }

  std::uint32_t version = 0;  ///< 10 * major + minor
  std::string_view target;
  std::unordered_map<std::string_view, ptx_item> items;
  std::unordered_map<std::uint32_t, std::string_view> files;  ///< by their number in `.loc`

 private:
  void read_statement() {
    if (tokens_.take(".version")) {
      version = 10 * (tokens_.take_number() % 1000);
      std::string_view minor = tokens_.take();
      if (consume(minor, ".")) version += consume_decimal(minor) % 10;
    } else if (tokens_.take(".target")) {
      do {
        if (const std::string_view word = tokens_.take(); word.starts_with("sm_")) target = word;
      } while (tokens_.take(","));
    } else if (tokens_.take(".file")) {
      const std::uint32_t number = tokens_.take_number();
      const std::string_view path = tokens_.take();
      if (path.size() >= 2) files[number] = path.substr(1, path.size() - 2);
    } else if (tokens_.take(".address_size") || tokens_.take(".loc") ||
               !tokens_.peek().starts_with('.')) {
      tokens_.take();  // and so on, up to the next directive
    } else {
      read_item();
    }
  }

  void read_item() {
    ptx_item item;
    std::string_view name;
    const std::string_view first = tokens_.peek();
    bool has_initialiser = false;
    for (int parentheses = 0; !tokens_.peek().empty() && !tokens_.take(";");) {
      if (tokens_.peek() == "{" && !has_initialiser) {
        item.body = take_block();
        break;
      }
      const std::string_view word = tokens_.take();
      item.head = text_between(first, word);
      if (word == ".func") item.what = ptx_item::function;
      if (word == ".entry") item.what = ptx_item::kernel;
      if (word == "=") has_initialiser = true;
      if (word == "(") ++parentheses;
      if (word == ")") --parentheses;
      if (word.starts_with('"') && item.what != ptx_item::variable) tokens_.take(";");  // a .pragma
      if (name.empty() && parentheses == 0 && is_ptx_name(word)) name = word;
    }
    if (name.empty() || first == ".alias") return;
    ptx_item& known = items[name];
    if (known.body.empty()) known = item;
  }

  std::string_view take_block() {
    const std::string_view first = tokens_.take();
    std::string_view last = first;
    for (std::size_t depth = 1; depth != 0 && !tokens_.peek().empty();) {
      last = tokens_.take();
      if (last[0] == '{') ++depth;
      if (last[0] == '}') --depth;
    }
    return text_between(first, last);
  }

  ptx_tokens tokens_;
};

}  // namespace detail
GANTRY_DETAIL_END
