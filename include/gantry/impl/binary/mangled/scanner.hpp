// The productions of an Itanium C++ symbol that contain no others, and the tree that they add to.
#pragma once

#include <gantry/impl/binary/mangled/tree.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A failure discards the rest of the symbol, so that every production after it returns at once.
class mangled_scanner {
 protected:
  mangled_scanner(std::string_view symbol, mangled_tree& tree) : rest_(symbol), tree_(tree) {}

  char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  bool take(std::string_view code) { return consume(rest_, code); }
  /// Takes the first that applies of codes that spaces separate.
  bool take_any(std::string_view codes) {
    do {
      if (take(consume_while(codes, [](char c) { return c != ' '; }))) return true;
    } while (consume(codes, " "));
    return false;
  }
  node_index give_up() {
    failed_ = true;
    rest_ = {};
    return 0;
  }
  node_index expect(std::string_view code, node_index parsed) {
    return take(code) ? parsed : give_up();
  }

  node_index add(node_form form, node_index first = 0, node_index second = 0,
                 std::string_view words = {}) {
    tree_.nodes.emplace_back() = {form, words, first, second};
    return static_cast<node_index>(tree_.nodes.size() - 1);
  }
  node_index add_name(std::string_view words) { return add(node_form::name, 0, 0, words); }
  /// Numbers a node for later substitutions.
  node_index remember(node_index node) { return substitutions_.emplace_back() = node; }

  std::string_view source_name() {
    const std::uint32_t size = consume_decimal(rest_);
    const std::string_view taken = slice(rest_, 0, size);
    rest_.remove_prefix(taken.size());
    if (taken.empty()) give_up();
    return taken.starts_with("_GLOBAL__N") ? "(anonymous namespace)" : taken;
  }

  std::string_view operator_entry() {
    const std::string_view entry = abbreviation(mangled_operators(), rest_.substr(0, 2));
    if (rest_.size() < 2 || entry.empty()) {
      give_up();
    } else {
      rest_.remove_prefix(2);
    }
    return entry;
  }

  node_index substitution() {
    take("S");
    if (is_lower(peek())) {
      const std::string_view known = abbreviation(mangled_standard_names(), rest_.substr(0, 1));
      rest_.remove_prefix(1);
      if (known.empty()) return give_up();
      // "std::string" and the streams are aliases, which no compiler spells that way.
      return peek() == 'I' ? add_name(known) : add(node_form::expression, 0, 0, known);
    }
    std::size_t number = 0;
    const std::string_view digits =
        consume_while(rest_, [](char c) { return is_digit(c) || is_upper(c); });
    for (const char c : digits.substr(0, 6)) {
      number = number * 36 + static_cast<std::size_t>(is_digit(c) ? c - '0' : c - 'A' + 10);
    }
    if (!digits.empty()) ++number;
    if (number >= first_unsure_) return expect("_", add(node_form::expression, 0, 0, "(...)"));
    return number < substitutions_.size() ? expect("_", substitutions_[number]) : give_up();
  }

  node_index template_parameter() {
    take("T");
    if (take("L")) {  // of an inner template, which only a constraint or a lambda can name
      expect("_", consume_decimal(rest_));
      consume_decimal(rest_);
      return expect("_", add(node_form::expression, 0, 0, "auto"));
    }
    const node_index position = is_digit(peek()) ? consume_decimal(rest_) + 1 : 0;
    return expect("_", add(node_form::parameter, 0, position));
  }

  std::string_view rest_;
  mangled_tree& tree_;
  std::vector<node_index> substitutions_;
  std::size_t first_unsure_ =
      ~std::size_t{0};  ///< compilers number these and later ones differently
  bool failed_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
