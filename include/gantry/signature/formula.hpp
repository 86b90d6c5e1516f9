// Parses a formula into steps, each a dimension. It runs at compile time and at run time alike.
#pragma once

#include <gantry/core/text.hpp>
#include <gantry/signature/declaration.hpp>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t max_formula_length = 256;
inline constexpr int max_formula_depth = 16;

constexpr bool is_name_character(char c) {
  return is_lower(c) || is_upper(c) || is_digit(c) || c == '_' || c == '.';
}

constexpr bool is_identifier(std::string_view word) {
  for (const char c : word) {
    if (!is_name_character(c) || c == '.') return false;
  }
  return !word.empty() && !is_digit(word[0]) && word != "_";
}

/// -1 unless the word is a number that fits.
constexpr std::int64_t number_in(std::string_view word) {
  wide_int number = word.empty() ? -1 : 0;
  for (const char c : word) {
    number = number * 10 + (c - '0');
    if (!is_digit(c) || number > INT64_MAX) return -1;
  }
  return static_cast<std::int64_t>(number);
}

/// A signature's dimensions, as they are found, and the first mistake among them.
class dimension_table {
 public:
  /// `use_counts` has as much room as `dimensions`, and starts as zeros.
  constexpr dimension_table(const declaration* all, int count, dimension* dimensions,
                            int* use_counts, int room)
      : at(dimensions), uses(use_counts), all_(all), count_(count), room_(room) {}

  constexpr void expect(bool holds, flaw otherwise) {
    if (!holds && first_flaw == flaw::none) first_flaw = otherwise;
  }

  constexpr int find_parameter(std::string_view name) const {
    for (int i = 0; i < count_; ++i) {
      if (all_[i].description.name == name) return i;
    }
    return -1;
  }

  /// The kind of value that a dimension's parameter has; for any other dimension, an integer.
  constexpr type_kind kind_at(int index) const {
    if (at[index].parameter < 0) return type_kind::signed_integer;
    const parameter_description& given = all_[at[index].parameter].description;
    if (given.place.index >= 0) return type_kind::opaque;
    return given.what == role::host ? given.type->pointee->kind : given.type->kind;
  }

  constexpr void expect_number(int index) {
    const type_kind kind = kind_at(index);
    expect(is_integer(kind) || kind == type_kind::boolean, flaw::name_is_no_integer);
    expect(!gives_truth(at[index].op), flaw::bad_extent);
  }

  /// A buffer is true unless it is null.
  constexpr void expect_truth(int index) {
    const int parameter = at[index].parameter;
    const bool is_a_buffer =
        kind_at(index) == type_kind::pointer && is_buffer(all_[parameter].description.what);
    expect(gives_truth(at[index].op) || kind_at(index) == type_kind::boolean || is_a_buffer,
           flaw::bad_condition);
  }

  constexpr int add_name(std::string_view word) {
    if (is_identifier(word)) return add({word, find_parameter(word)});
    const bool is_grid = word.starts_with("grid.") && word.size() == 6;
    const bool is_block = word.starts_with("block.") && word.size() == 7;
    expect((is_grid || is_block) && word.back() >= 'x' && word.back() <= 'z', flaw::bad_extent);
    if (first_flaw != flaw::none) return 0;
    const int first = is_grid ? demand::grid_x : demand::block_x;
    return add({word, -1, operation::axis, 0, 0, first + word.back() - 'x'});
  }

  /// Returns the index of this dimension, or of an equal one that was added before.
  constexpr int add(const dimension& next) {
    int index = 0;
    while (index < size && at[index].name != next.name) ++index;
    expect(index < room_, flaw::too_many_names);
    if (first_flaw != flaw::none) return 0;
    if (index == size) at[size++] = next;
    ++uses[index];
    return index;
  }

  dimension* at;
  int* uses;
  int size = 0;
  flaw first_flaw = flaw::none;

 private:
  const declaration* all_;
  int count_;
  int room_;
};

struct sign {
  static constexpr int function = -1;
  static constexpr int tightest = 5;

  std::string_view token;
  operation op;
  int precedence;  ///< of an operator; `function` for what is written before its operands
  bool is_reversed = false;
};

/// An operator comes before any that begins it.
inline constexpr sign signs[] = {{"||", operation::either, 0},
                                 {"&&", operation::both, 1},
                                 {"==", operation::equal, 2},
                                 {"!=", operation::not_equal, 2},
                                 {"<=", operation::less_equal, 2},
                                 {">=", operation::less_equal, 2, true},
                                 {"<", operation::less, 2},
                                 {">", operation::less, 2, true},
                                 {"+", operation::add, 3},
                                 {"-", operation::subtract, 3},
                                 {"*", operation::multiply, 4},
                                 {"/", operation::divide, 4},
                                 {"%", operation::remainder, 4},
                                 {"cdiv", operation::cdiv, sign::function},
                                 {"round_up", operation::round_up, sign::function},
                                 {"min", operation::min, sign::function},
                                 {"max", operation::max, sign::function}};

class formula_parser {
 public:
  constexpr formula_parser(dimension_table& table, std::string_view words)
      : table_(table), rest_(trimmed(words)) {}

  /// Returns the dimension that holds the formula's value.
  constexpr int parse() {
    table_.expect(rest_.size() <= max_formula_length, flaw::too_long);
    const int whole = parse_from(0);
    table_.expect(rest_.empty(), flaw::bad_extent);
    return whole;
  }

 private:
  constexpr bool has_failed() const { return table_.first_flaw != flaw::none; }

  constexpr bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_ = trimmed(rest_.substr(token.size()));
    return true;
  }

  /// Adds a step whose text runs from the start of `begun` to what has been read.
  constexpr int add(std::string_view begun, operation op, int left, int right) {
    return table_.add({trimmed(begun.substr(0, begun.size() - rest_.size())), -1, op,
                       static_cast<std::uint8_t>(left), static_cast<std::uint8_t>(right)});
  }

  constexpr int combine(std::string_view begun, const sign& found, int left, int right) {
    if (has_failed()) return 0;
    for (const int operand : {left, right}) {
      found.op >= operation::both ? table_.expect_truth(operand) : table_.expect_number(operand);
    }
    if (found.is_reversed) std::swap(left, right);
    return add(begun, found.op, left, right);
  }

  /// Reads operands and the operators between them, while those bind at least this tightly.
  constexpr int parse_from(int precedence) {
    const std::string_view begun = rest_;
    int left = parse_operand();
    for (bool goes_on = true; goes_on && !has_failed();) {
      goes_on = false;
      for (const sign& found : signs) {
        if (found.precedence < precedence || !take(found.token)) continue;
        const int right = parse_from(found.precedence + 1);
        left = combine(begun, found, left, right);
        goes_on = true;
        break;
      }
    }
    return left;
  }

  constexpr int parse_nested(int precedence, std::string_view closing) {
    table_.expect(++depth_ <= max_formula_depth, flaw::too_long);
    const int inner = has_failed() ? 0 : parse_from(precedence);
    table_.expect(take(closing), flaw::bad_extent);
    --depth_;
    return inner;
  }

  constexpr int parse_operand() {
    const std::string_view begun = rest_;
    if (has_failed()) return 0;
    if (take("(")) return parse_nested(0, ")");
    if (const bool is_not = take("!"); is_not || take("-")) {
      const int operand = parse_nested(sign::tightest, "");
      const int zero = table_.add({"0", -1, operation::number});
      if (has_failed()) return 0;
      is_not ? table_.expect_truth(operand) : table_.expect_number(operand);
      return add(begun, is_not ? operation::equal : operation::subtract, zero, operand);
    }

    std::size_t length = 0;
    while (length < rest_.size() && is_name_character(rest_[length])) ++length;
    const std::string_view word = rest_.substr(0, length);
    take(word);
    if (const std::int64_t number = number_in(word); number >= 0) {
      return table_.add({word, -1, operation::number, 0, 0, number});
    }
    for (const sign& found : signs) {
      if (found.token != word || !take("(")) continue;
      const int left = parse_nested(0, ",");
      const int right = parse_nested(0, ")");
      return combine(begun, found, left, right);
    }
    return table_.add_name(word);
  }

  dimension_table& table_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
