// Prints the parts of a parsed symbol as C++, within a limit proportional to the symbol's length.
#pragma once

#include <gantry/impl/binary/mangled/walker.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class mangled_printer : public mangled_walker {
 public:
  using mangled_walker::mangled_walker;

  std::string print(node_index node, context where) {
    out_.clear();
    is_resolved_ = true;
    put_whole(node, where);
    return out_;
  }

  /// Whether the last text names its type outright, unlike "traits<float>::type" for a `T::type`.
  bool is_resolved() const { return is_resolved_; }
  void omit_template_arguments() { omits_arguments_ = true; }

 private:
  void put(std::string_view words) {
    if (work_.spend(words.size())) out_ += words;
  }

  bool enter() {
    if (++depth_ > 2 * max_symbol_depth) work_.spend(~std::uint64_t{0});
    return work_.spend(1);
  }

  void put_whole(node_index node, context where) {
    put_left(node, where);
    put_right(node, where);
  }

  void put_list(node_index list, context where, bool& is_first) {
    for (const bool entered = enter(); entered && list != 0 && work_.spend(1);
         list = tree_[list].second) {
      const node_index index = tree_[list].first;
      const mangled_node& node = tree_[index];
      if (node.form == node_form::pack) {
        put_list(node.second, where, is_first);
        continue;
      }
      const bool expands = node.form == node_form::expansion;
      const std::uint32_t count = count_of(index, where);
      for (std::uint32_t i = 0; i < count && !failed(); ++i) {
        if (!is_first) put(", ");
        is_first = false;
        put_whole(expands ? node.first : index, {where.arguments, expands ? i : where.element});
      }
    }
    --depth_;
  }

  void put_list(std::string_view open, node_index list, context where, std::string_view close) {
    bool is_first = true;
    put(open);
    put_list(list, where, is_first);
    put(close);
  }

  bool needs_parentheses(node_index pointee, context where) {
    const node_form form = form_of(pointee, where);
    return form == node_form::array || form == node_form::function;
  }

  /// A declarator surrounds its name: this is the "void (*" of "void (*)(int)".
  void put_left(node_index index, context where) {
    index = resolve(index, where);
    if (index == 0) is_resolved_ = false;
    if (enter()) put_node(tree_[index], where);
    --depth_;
  }

  void put_node(const mangled_node& node, context where) {
    switch (node.form) {
      case node_form::name:
      case node_form::builtin:
        return put(node.text);
      case node_form::operator_name:
        put(node.first != 0 || is_lower(node.text[0]) ? "operator " : "operator");
        return node.first != 0 ? put_whole(node.first, where) : put(node.text);
      case node_form::special_member:
        put(node.text);
        return put_whole(tree_.last_name_in(node.first), where);
      case node_form::closure: {
        std::string_view digits = node.text;
        if (node.first == 0) put("{unnamed type");
        if (node.first != 0) put_list("{lambda(", node.second, {}, ")");
        return put(text({"#", node.text.empty() ? 1 : consume_decimal(digits) + 2, "}"}));
      }
      case node_form::scope: {
        const std::uint64_t before = substituted_;
        put_whole(node.first, where);
        if (substituted_ != before) is_resolved_ = false;
        put("::");
        return put_whole(node.second, where);
      }
      case node_form::instance:
        put_whole(node.first, where);
        if (!omits_arguments_) put_list("<", node.second, where, ">");
        return;
      case node_form::function_name:
        put_whole(node.first, where);
        return put_list("(", tree_[node.second].second, {tree_.arguments_of(node.first)}, ")");
      case node_form::qualified:
        return put_qualified(node, where);
      case node_form::pointer:
      case node_form::member_pointer:
        return put_pointer(node, where);
      case node_form::array:
      case node_form::function:
        put_left(node.first, where);
        return put(out_.ends_with(' ') ? "" : " ");
      case node_form::literal:
        return put_literal(node, where);
      default:
        is_resolved_ = false;
        put(node.text);
        if (node.form != node_form::expression || node.first == 0) return;
        put(node.text == "&" ? "" : " ");
        return put_whole(node.first, where);
    }
  }

  void put_pointer(const mangled_node& node, context where) {
    put_left(node.first, where);
    if (out_.ends_with('&')) {  // a reference to a reference collapses
      if (node.text == "&" && out_.ends_with("&&")) out_.pop_back();
      return;
    }
    if (needs_parentheses(node.first, where)) put("(");
    if (node.form == node_form::pointer) return put(node.text);
    if (!out_.ends_with('(')) put(" ");
    put_whole(node.second, where);
    put("::*");
  }

  void put_qualified(const mangled_node& node, context where) {
    const node_form form = form_of(node.first, where);
    const bool follows = form == node_form::pointer || form == node_form::member_pointer;
    if (follows) put_left(node.first, where);
    if (!node.text.empty()) put(text({follows ? " " : "", node.text, follows ? "" : " "}));
    if (!follows) put_left(node.first, where);
  }

  void put_literal(const mangled_node& node, context where) {
    context of_type = where;
    const mangled_node& type = tree_[resolve(node.first, of_type)];
    const type_kind kind =
        type.form == node_form::builtin ? builtin_types[type.second].kind : type_kind::opaque;
    std::string_view digits = node.text;
    if (kind == type_kind::boolean) return put(digits == "0" ? "false" : "true");
    if (!is_integer(kind)) {
      put("(");
      put_whole(node.first, where);
      put(")");
    }
    if (consume(digits, "n")) put("-");
    put(digits);
  }

  void put_right(node_index index, context where) {
    const mangled_node& node = tree_[resolve(index, where)];
    const bool is_pointer =
        node.form == node_form::pointer || node.form == node_form::member_pointer;
    if (!is_pointer && node.form != node_form::qualified && node.form != node_form::array &&
        node.form != node_form::function) {
      return;
    }
    if (enter()) {
      if (is_pointer && needs_parentheses(node.first, where)) put(")");
      if (node.form == node_form::function) put_list("(", node.second, where, ")");
      if (node.form == node_form::array) {
        put("[");
        node.second != 0 ? put_whole(node.second, where) : put(node.text);
        put("]");
      }
      put_right(node.first, where);
    }
    --depth_;
  }

  std::string out_;
  int depth_ = 0;
  bool is_resolved_ = true;
  bool omits_arguments_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
