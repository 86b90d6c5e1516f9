// The parser's productions for expressions and constraints. Nothing is evaluated: they are read to
// find where they end, and to number the types in them for later substitutions.
#pragma once

#include <gantry/impl/binary/mangled/parser.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Only skips an expression, unless it is a constant or a template parameter.
inline node_index mangled_parser::expression_here() {
  if (take("L")) return literal();
  if (peek() == 'T') return template_parameter();
  if (take("sp")) return add(node_form::expansion, expression());
  if (take("ad")) return add(node_form::expression, expression(), 0, "&");
  take("gs");
  if (is_digit(peek()) || rest_.starts_with("on") || rest_.starts_with("dn")) {
    base_unresolved_name();
  } else if (take("sr")) {
    unresolved_name();
  } else if (peek() == 'f') {
    parameter_or_fold();
  } else if (take_any("st at ti")) {
    type();
  } else if (take_any("cl il") || (take("tl") && type() != 0)) {
    expect("E", list_of(&mangled_parser::expression_here));
  } else if (take_any("cv sc rc cc dc")) {
    type();
    take("_") ? expect("E", list_of(&mangled_parser::expression_here)) : expression();
  } else if (take("sP") || (take("u") && !source_name().empty())) {
    expect("E", list_of(&mangled_parser::template_argument));
  } else if (take_any("nw na")) {
    new_expression();
  } else if (take("rq") || rest_.starts_with("rQ")) {
    requires_expression();
  } else if (take_any("pp_ mm_ te tw")) {
    expression();
  } else {
    operator_expression();
  }
  return add(node_form::expression, 0, 0, "(...)");
}

inline void mangled_parser::operator_expression() {
  const std::string_view entry = operator_entry();
  for (char operand = '0'; !failed_ && operand < entry[0]; ++operand) expression();
}

inline void mangled_parser::parameter_or_fold() {
  if (take("fpT")) return;
  const bool is_outer = peek(1) == 'L' && is_digit(peek(2)) && take("fL");
  if (is_outer) expect("p", consume_decimal(rest_));
  if (is_outer || take("fp")) {
    consume_while(rest_, [](char c) { return c == 'r' || c == 'V' || c == 'K'; });
    expect("_", consume_decimal(rest_));
    return;
  }
  const bool has_initial_value = take("fL") || take("fR");
  if (!has_initial_value && !take("fl") && !take("fr")) give_up();
  operator_entry();
  expression();
  if (has_initial_value) expression();
}

inline void mangled_parser::new_expression() {
  while (!failed_ && !take("_")) expression();
  type();
  if (take("pi") || take("il")) list_of(&mangled_parser::expression_here);
  expect("E", 0);
}

inline void mangled_parser::requires_expression() {
  if (take("rQ")) {
    while (!failed_ && !take("_")) type();
  }
  while (!failed_ && !take("E")) {
    if (take("T")) {
      type();
    } else if (take("X")) {
      expression();
      take("N");
      if (take("R")) descend(&mangled_parser::type_constraint);
    } else if (peek() == 'Q') {
      requires_clause();
    } else {
      give_up();
    }
  }
}

/// Does nothing if there is none.
inline void mangled_parser::requires_clause() {
  if (!take("Q")) return;
  tree_.has_constraints = true;
  ++open_constraints_;
  expression();
  --open_constraints_;
}

/// A concept with its further arguments, which g++ puts after the end of a nested name.
inline node_index mangled_parser::type_constraint() {
  tree_.has_constraints = true;
  const node_index named = name();
  return peek() == 'I' ? instance(named) : named;
}

inline void mangled_parser::base_unresolved_name() {
  if (take("dn") && !is_digit(peek())) {
    type();
    return;
  }
  const node_index named = add_name(take("on") ? operator_entry() : source_name());
  if (peek() == 'I') instance(named);
}

/// g++ and clang number the substitutions in a qualified name differently, and a wrong guess would
/// give later parameters wrong types.
inline void mangled_parser::unresolved_name() {
  // In "sr3fooIT_E...", the closing 'E' that only clang writes tells which.
  const std::string_view start = rest_;
  const std::size_t known = substitutions_.size();
  if (is_digit(peek())) {
    while (is_digit(peek())) base_unresolved_name();
    if (peek() == 'E' && is_digit(peek(1)) && take("E")) return base_unresolved_name();
    failed_ = false;
    rest_ = start;
    substitutions_.resize(known);
    if (--wrong_guesses_left_ < 0) give_up();
  }
  // In "srN...", as for `T::a::b`, nothing does. Both number the `T`, and only g++ the rest.
  const std::size_t agreed = known + (peek(1) == 'T' ? 1 : 0);
  if (peek() == 'N' && open_constraints_ != 0 && agreed < first_unsure_) first_unsure_ = agreed;
  type();
  base_unresolved_name();
}

}  // namespace detail
GANTRY_DETAIL_END
