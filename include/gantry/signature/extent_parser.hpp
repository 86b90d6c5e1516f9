// Turns the text of a signature's extents into products of numbered dimensions, at compile time.
#pragma once

#include <gantry/core/text.hpp>
#include <gantry/signature/declaration.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr bool is_identifier(std::string_view word) {
  for (const char c : word) {
    if (!is_lower(c) && !is_upper(c) && !is_digit(c) && c != '_') return false;
  }
  return !word.empty() && !is_digit(word[0]) && word != "_";
}

/// How many extents a parameter needs room for: its shape, then its strides, then its bytes.
constexpr int extent_count(const declaration& declared) {
  const int rank = declared.description.rank < 0 ? 0 : declared.description.rank;
  return (declared.strides.rank >= 0 ? 2 : 1) * rank + (is_set(declared.bytes) ? 1 : 0);
}

class extent_parser {
 public:
  dimension dimensions[max_dimensions] = {};
  int dimension_count = 0;
  flaw first_flaw = flaw::none;
  int flawed_parameter = 0;

  /// Writes every parameter's extents to `out`, in order.
  constexpr extent_parser(const declaration* all, int count, bool named, extent* out)
      : all_(all), count_(count) {
    for (; current_ < count; ++current_) {
      const declaration& declared = all[current_];
      const std::string_view name = declared.description.name;
      expect(!named || is_identifier(name), flaw::bad_name);
      expect(!named || find_parameter(name) == current_, flaw::repeated_name);
      expect(declared.first_flaw == flaw::none, declared.first_flaw);
      if (first_flaw != flaw::none) return;
      for (int axis = 0; axis < declared.description.rank; ++axis) {
        *out++ = parse(declared.shape.rank >= 0 ? declared.shape.extents[axis] : "_", false);
      }
      for (int axis = 0; axis < declared.strides.rank; ++axis) {
        *out++ = parse(declared.strides.extents[axis], true);
      }
      if (is_set(declared.bytes)) *out++ = parse(declared.bytes, false);
    }
    for (int i = 0; i < dimension_count; ++i) {
      current_ = first_use_[i];
      expect(dimensions[i].parameter >= 0 || uses_[i] > 1, flaw::lone_dimension);
    }
  }

 private:
  constexpr void expect(bool holds, flaw otherwise) {
    if (holds || first_flaw != flaw::none) return;
    first_flaw = otherwise;
    flawed_parameter = current_;
  }

  constexpr extent parse(std::string_view rest, bool may_be_negative) {
    extent made;
    rest = trimmed(rest);
    made.any = rest == "_";
    if (made.any) return made;
    if (may_be_negative && rest.starts_with('-')) {
      made.coefficient = -1;
      rest.remove_prefix(1);
    }
    std::size_t start = 0;
    for (std::size_t end = 0; end <= rest.size(); ++end) {
      if (end < rest.size() && rest[end] != '*') continue;
      multiply(made, trimmed(rest.substr(start, end - start)));
      start = end + 1;
    }
    return made;
  }

  constexpr void multiply(extent& product, std::string_view word) {
    if (is_identifier(word)) {
      expect(product.factor_count < max_factors, flaw::too_many_names);
      const auto index = static_cast<std::uint8_t>(use_dimension(word));
      if (product.factor_count < max_factors) product.factors[product.factor_count++] = index;
      return;
    }
    wide_int number = 0;
    expect(!word.empty(), flaw::bad_extent);
    for (const char c : word) {
      number = number * 10 + (c - '0');
      expect(is_digit(c) && number <= INT64_MAX, flaw::bad_extent);
      if (first_flaw != flaw::none) return;
    }
    number *= product.coefficient;
    expect(number <= INT64_MAX && number >= -INT64_MAX, flaw::bad_extent);
    product.coefficient = static_cast<std::int64_t>(number);
  }

  constexpr int find_parameter(std::string_view name) const {
    for (int i = 0; i < count_; ++i) {
      if (all_[i].description.name == name) return i;
    }
    return -1;
  }

  constexpr int use_dimension(std::string_view name) {
    int index = 0;
    while (index < dimension_count && dimensions[index].name != name) ++index;
    expect(index < max_dimensions, flaw::too_many_names);
    if (index == max_dimensions) return 0;
    if (index == dimension_count) {
      const int source = find_parameter(name);
      if (source >= 0) {
        const parameter_description& given = all_[source].description;
        const type_description* type = given.what == role::host ? given.type->pointee : given.type;
        expect(is_integer(type->kind), flaw::name_is_no_integer);
      }
      dimensions[dimension_count++] = {name, source};
      first_use_[index] = current_;
    }
    ++uses_[index];
    return index;
  }

  const declaration* all_;
  int count_;
  int current_ = 0;
  int uses_[max_dimensions] = {};
  int first_use_[max_dimensions] = {};
};

}  // namespace detail
GANTRY_DETAIL_END
