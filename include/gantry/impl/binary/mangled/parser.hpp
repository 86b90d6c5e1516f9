// Parses a function's Itanium C++ symbol, in time and memory linear in its length.
#pragma once

#include <gantry/impl/binary/mangled/scanner.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Each member parses the production of that name.
class mangled_parser : mangled_scanner {
 public:
  mangled_parser(std::string_view symbol, mangled_tree& tree) : mangled_scanner(symbol, tree) {}

  void parse() {
    add(node_form::name);
    if (rest_.size() > max_symbol_size || !take("_Z")) return;
    const node_index root = encoding();
    tree_.takes_this = is_member_;
    if (!failed_ && rest_.empty() && tree_[root].form == node_form::function_name) {
      tree_.root = root;
    }
  }

 private:
  using production = node_index (mangled_parser::*)();

  /// Every cycle in the grammar passes through here.
  node_index descend(production rule) {
    if (failed_ || depth_ == max_symbol_depth) return give_up();
    ++depth_;
    const node_index parsed = (this->*rule)();
    --depth_;
    return parsed;
  }
  node_index required(node_index parsed) { return parsed != 0 ? parsed : give_up(); }
  node_index type() { return descend(&mangled_parser::type_here); }
  node_index expression() { return descend(&mangled_parser::expression_here); }

  static bool is_list_end(char c) { return c == 'E' || c == 'Q' || c == '\0'; }

  /// Stops at an 'E', a requires-clause or the end, and leaves it.
  node_index list_of(production rule) {
    node_index head = 0;
    for (node_index tail = 0; !is_list_end(peek());) {
      const node_index cell = add(node_form::list, descend(rule));
      (tail == 0 ? head : tree_.nodes[tail].second) = cell;
      tail = cell;
    }
    return head;
  }

  node_index parameter_types() {
    if (peek() == 'v' && is_list_end(peek(1)) && take("v")) return 0;
    return list_of(&mangled_parser::type_here);
  }

  node_index encoding() {
    is_member_ = false;
    const node_index named = descend(&mangled_parser::name);
    if (rest_.empty() || peek() == 'E') return named;
    const mangled_node last = tree_[tree_.last_name_in(named)];
    const bool has_no_result = last.form == node_form::special_member ||
                               (last.form == node_form::operator_name && last.first != 0);
    const bool is_member = is_member_ || has_no_result;
    const node_index result = tree_.arguments_of(named) != 0 && !has_no_result ? type() : 0;
    const node_index parameters = parameter_types();
    requires_clause();
    is_member_ = is_member;
    return add(node_form::function_name, named, add(node_form::function, result, parameters));
  }

  node_index name() {
    if (take("N")) return nested_name();
    if (take("Z")) return local_name();
    if (peek() == 'S' && peek(1) != 't') return instance(substitution());
    node_index named = take("St") ? add_name("std") : 0;
    named = in_scope(named, unqualified_name(0));
    return peek() == 'I' ? instance(remember(named)) : named;
  }

  node_index in_scope(node_index scope, node_index named) {
    return scope == 0 ? named : add(node_form::scope, scope, named);
  }

  node_index nested_name() {
    bool is_member = false;
    while (take("r") || take("V") || take("K") || take("R") || take("O")) is_member = true;
    node_index named = 0;
    while (!failed_ && !take("E")) {
      if (take("M")) continue;
      if (named == 0 && peek() == 'S') {
        named = take("St") ? add_name("std") : substitution();
        continue;
      }
      if (named == 0 && (peek() == 'T' || rest_.starts_with("DT") || rest_.starts_with("Dt"))) {
        named = peek() == 'T' ? template_parameter() : decltype_type();
      } else {
        named = peek() == 'I' ? instance(named) : in_scope(named, unqualified_name(named));
      }
      if (peek() != 'E') remember(named);
    }
    is_member_ = is_member;
    return required(named);
  }

  node_index local_name() {
    const node_index function = expect("E", encoding());
    const node_index named =
        take("s") ? add_name("string literal") : descend(&mangled_parser::name);
    if (take("__")) {
      consume_decimal(rest_);
      expect("_", 0);
    } else if (peek() == '_' && is_digit(peek(1))) {
      rest_.remove_prefix(2);
    }
    return in_scope(function, named);
  }

  node_index unqualified_name(node_index scope) {
    if (scope != 0) take("F");  // a constrained friend, which is named as a member
    take("L");
    const node_index named = untagged_name(scope);
    while (take("B")) source_name();
    return named;
  }

  node_index untagged_name(node_index scope) {
    if (is_digit(peek())) return add_name(source_name());
    if (peek() == 'U' && (peek(1) == 'l' || peek(1) == 't')) {
      const bool is_lambda = take("Ul");
      const node_index parameters = is_lambda ? lambda_parameters() : expect("Ut", 0);
      const std::string_view number = consume_while(rest_, is_digit);
      return expect("_", add(node_form::closure, is_lambda ? 1 : 0, parameters, number));
    }
    if ((peek() == 'C' || peek() == 'D') && is_digit(peek(1))) {
      const std::string_view mark = peek() == 'D' ? "~" : "";
      rest_.remove_prefix(2);
      return add(node_form::special_member, scope, 0, mark);
    }
    if (take("cv")) return add(node_form::operator_name, type());
    const std::string_view entry = operator_entry();
    return failed_ ? 0 : add(node_form::operator_name, 0, 0, entry.substr(1));
  }

  node_index lambda_parameters() {
    while (at_declaration()) descend(&mangled_parser::parameter_declaration);
    requires_clause();
    const node_index parameters = parameter_types();
    requires_clause();
    return expect("E", parameters);
  }

  node_index instance(node_index named) {
    if (named == 0 || !take("I")) return give_up();
    const node_index arguments = list_of(&mangled_parser::template_argument);
    requires_clause();
    return expect("E", add(node_form::instance, named, arguments));
  }

  bool at_declaration() const {
    return peek() == 'T' && std::string_view("yktnp").find(peek(1)) != std::string_view::npos;
  }

  /// Precedes an argument that does not imply its parameter, such as one with a concept.
  node_index parameter_declaration() {
    if (take("Ty")) return 0;
    if (take("Tk")) return type_constraint();
    if (take("Tn")) return type();
    if (take("Tp")) return descend(&mangled_parser::parameter_declaration);
    if (!take("Tt")) return give_up();
    list_of(&mangled_parser::parameter_declaration);
    requires_clause();
    return expect("E", 0);
  }

  node_index template_argument() {
    if (take("X")) return expect("E", expression());
    if (take("J") || take("I")) {
      return expect("E", add(node_form::pack, 0, list_of(&mangled_parser::template_argument)));
    }
    if (at_declaration()) {
      parameter_declaration();
      return descend(&mangled_parser::template_argument);
    }
    return take("L") ? literal() : type();
  }

  node_index literal() {
    if (take("_Z")) return expect("E", encoding());
    const node_index of = type();
    return expect(
        "E", add(node_form::literal, of, 0, consume_while(rest_, [](char c) { return c != 'E'; })));
  }

  node_index type_here() {
    node_index position = 0;
    for (const builtin_type& builtin : builtin_types) {
      if (peek() == builtin.code[0] && take(builtin.code)) {
        return add(node_form::builtin, 0, position, builtin.name);
      }
      ++position;
    }
    if ((take("Dk") || take("DK")) && type_constraint() != 0)
      return add(node_form::expression, 0, 0, "auto");
    if (take("Da") || take("Dc")) return add(node_form::expression, 0, 0, "auto");
    if (peek() == 'S' && peek(1) != 't') {
      const node_index known = substitution();
      return peek() == 'I' ? remember(instance(known)) : known;
    }
    return remember(compound_type());
  }

  node_index qualified_type() {
    take("r");
    const bool is_volatile = take("V");
    const bool is_const = take("K");
    // A member function's qualifiers belong to its type, and make no substitution of their own.
    if (peek() == 'F' || rest_.starts_with("Do")) return compound_type();
    if (is_const && is_volatile) return add(node_form::qualified, type(), 0, "const volatile");
    if (is_volatile) return add(node_form::qualified, type(), 0, "volatile");
    return add(node_form::qualified, type(), 0, is_const ? "const" : "");
  }

  node_index compound_type() {
    if (peek() == 'r' || peek() == 'V' || peek() == 'K') return qualified_type();
    if (take("P")) return add(node_form::pointer, type(), 0, "*");
    if (take("R")) return add(node_form::pointer, type(), 0, "&");
    if (take("O")) return add(node_form::pointer, type(), 0, "&&");
    if (take("Dp")) return add(node_form::expansion, type());
    if (take("DoF") || take("F")) {
      take("Y");
      const node_index result = type();
      return expect("E", add(node_form::function, result, parameter_types()));
    }
    if (take("M")) {
      const node_index owner = type();
      return add(node_form::member_pointer, type(), owner);
    }
    if (take("A")) {
      const std::string_view bound = consume_while(rest_, is_digit);
      const node_index computed = expect("_", peek() == '_' ? 0 : expression());
      return add(node_form::array, type(), computed, bound);
    }
    if (take("Dv")) {
      expect("_", consume_decimal(rest_));
      return add(node_form::expression, type(), 0, "vector");
    }
    if (take("C")) return add(node_form::expression, type(), 0, "_Complex");
    if (take("u")) {  // a compiler's own type, such as __remove_cvref(T)
      const node_index named = add(node_form::expression, 0, 0, source_name());
      return peek() == 'I' ? instance(named) : named;
    }
    if (peek() == 'D') return decltype_type();
    if (peek() != 'T') return is_lower(peek()) ? give_up() : name();
    const node_index parameter = template_parameter();
    return peek() == 'I' ? instance(remember(parameter)) : parameter;
  }

  node_index decltype_type() {
    if (!take("DT") && !take("Dt")) return give_up();
    expression();
    return expect("E", add(node_form::expression, 0, 0, "decltype(...)"));
  }

  // Defined in expression.hpp.
  node_index expression_here();
  void operator_expression();
  void parameter_or_fold();
  void new_expression();
  void requires_expression();
  void requires_clause();
  node_index type_constraint();
  void base_unresolved_name();
  void unresolved_name();

  int depth_ = 0;
  int wrong_guesses_left_ = 32;
  int open_constraints_ = 0;
  bool is_member_ = false;  ///< of the name parsed last
};

}  // namespace detail
GANTRY_DETAIL_END
