// Turns the text of a signature's extents and entries into dimensions, and products of them.
#pragma once

#include <gantry/signature/formula.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// How many extents a parameter needs room for: its shape, then its strides, then its bytes.
constexpr int extent_count(const declaration& declared) {
  const int rank = declared.description.rank < 0 ? 0 : declared.description.rank;
  return (declared.strides.rank >= 0 ? 2 : 1) * rank + (is_set(declared.bytes) ? 1 : 0);
}

/// The text of one of those extents.
constexpr const char* extent_at(const declaration& declared, int index) {
  const int rank = declared.description.rank;
  if (index < rank) return declared.shape.rank >= 0 ? declared.shape.extents[index] : "_";
  return index - rank < declared.strides.rank && rank >= 0 ? declared.strides.extents[index - rank]
                                                           : declared.bytes;
}

/// The most dimensions that a text can add: each name and sign is one, and a sign may bring a zero.
constexpr int most_dimensions(const char* words) {
  int total = 1;
  for (; *words != 0; ++words) total += is_name_character(*words) || is_blank(*words) ? 0 : 2;
  return total;
}

/// The parameters and fields of a signature and its other entries, with their extents as text.
struct signature_text {
  const declaration* all;
  int count;
  const contract* entries;
  int entry_count;
  bool is_named;

  constexpr int extent_room() const {
    int total = 0;
    for (int i = 0; i < count; ++i)
      total += all[i].first_flaw == flaw::none ? extent_count(all[i]) : 0;
    return total;
  }

  constexpr int demand_room() const { return 3 * entry_count; }

  constexpr int dimension_room() const {
    int total = entry_count;
    for (int i = 0; i < count && all[i].first_flaw == flaw::none; ++i) {
      for (int j = 0; j < extent_count(all[i]); ++j) total += most_dimensions(extent_at(all[i], j));
    }
    for (const contract* entry = entries; entry != entries + entry_count; ++entry) {
      for (int j = 0; j < entry->rank && j < 3; ++j) total += most_dimensions(entry->extents[j]);
    }
    return total < max_dimensions ? total : max_dimensions;
  }
};

class extent_parser {
 public:
  int demand_count = 0;
  /// Where the table's flaw is: an index of `all`, or past those, of `entries`.
  int flawed = 0;

  /// Writes every extent to `extents`, in order. Each array has the room that `source` asks for.
  constexpr extent_parser(const signature_text& source, dimension_table& table, int* first_users,
                          extent* extents, demand* demands)
      : table_(table), demands_(demands) {
    for (int known = 0; flawed < source.count + source.entry_count; ++flawed) {
      if (flawed < source.count) {
        read_parameter(source.all[flawed], source.is_named, extents);
      } else {
        read_entry(source.entries[flawed - source.count]);
      }
      if (table.first_flaw != flaw::none) return;
      while (known < table.size) first_users[known++] = flawed;
    }
    for (int i = 0; i < table.size && table.first_flaw == flaw::none; ++i) {
      flawed = first_users[i];
      table.expect(!table.at[i].is_free() || table.uses[i] > 1, flaw::lone_dimension);
    }
  }

 private:
  constexpr void read_parameter(const declaration& declared, bool is_named, extent*& out) {
    const parameter_description& parameter = declared.description;
    const field_place& place = parameter.place;
    if (place.owner >= 0) table_.expect(declared.first_flaw == flaw::none, declared.first_flaw);
    if (place.owner < 0 ? is_named : place.offset >= 0 && place.index <= 0) {
      table_.expect(is_identifier(parameter.name), flaw::bad_name);
      table_.expect(table_.find_parameter(parameter.name) == flawed, flaw::repeated_name);
    }
    table_.expect(declared.first_flaw == flaw::none, declared.first_flaw);
    for (int i = 0; table_.first_flaw == flaw::none && i < extent_count(declared); ++i) {
      const bool is_stride = i >= parameter.rank && i < parameter.rank + declared.strides.rank;
      *out++ = read_extent(trimmed(extent_at(declared, i)), is_stride);
    }
  }

  /// Only a product can give a value to a name that it lacks, so it is kept as one.
  constexpr extent read_extent(std::string_view words, bool may_be_negative) {
    extent made;
    made.any = words == "_";
    if (made.any) return made;
    const bool is_negative = words.starts_with('-');
    std::string_view rest = words.substr(is_negative ? 1 : 0);
    int stars = 0;
    bool is_product = true;
    for (const char c : rest) {
      stars += c == '*' ? 1 : 0;
      is_product = is_product && (is_name_character(c) || is_blank(c) || c == '*');
    }
    if (!is_product) {
      made.factors[made.factor_count++] = static_cast<std::uint8_t>(read_number(words));
      return made;
    }
    table_.expect(may_be_negative || !is_negative, flaw::bad_extent);
    made.coefficient = is_negative ? -1 : 1;
    for (; stars >= 0; --stars) {
      std::size_t end = 0;  // Under UBSan, g++ cannot run `find` at compile time.
      while (end < rest.size() && rest[end] != '*') ++end;
      multiply(made, trimmed(rest.substr(0, end)));
      rest.remove_prefix(stars > 0 ? end + 1 : end);
    }
    return made;
  }

  constexpr void multiply(extent& product, std::string_view word) {
    if (const wide_int number = number_in(word); number >= 0) {
      const wide_int total = number * product.coefficient;
      table_.expect(total <= INT64_MAX && total >= -INT64_MAX, flaw::bad_extent);
      product.coefficient = static_cast<std::int64_t>(total);
      return;
    }
    table_.expect(product.factor_count < max_factors, flaw::too_many_names);
    const int index = table_.add_name(word);
    if (table_.first_flaw != flaw::none) return;
    table_.expect_number(index);
    product.factors[product.factor_count++] = static_cast<std::uint8_t>(index);
  }

  constexpr int read_number(std::string_view words) {
    const int value = formula_parser(table_, words).parse();
    if (table_.first_flaw == flaw::none) table_.expect_number(value);
    return value;
  }

  constexpr void read_entry(const contract& entry) {
    if (entry.kind == contract_kind::expects) {
      const int value = formula_parser(table_, entry.extents[0]).parse();
      if (table_.first_flaw == flaw::none) table_.expect_truth(value);
      demands_[demand_count++] = {demand::truth, value};
      return;
    }
    table_.expect((entries_seen_ & bit_of(entry.kind)) == 0, flaw::repeated_entry);
    table_.expect(entry.rank >= 1 && entry.rank <= 3, flaw::bad_axes);
    entries_seen_ |= bit_of(entry.kind);
    if (entry.kind == contract_kind::shared_at_least) {
      demands_[demand_count++] = {demand::shared_bytes, read_number(entry.extents[0])};
      return;
    }
    const int first = entry.kind == contract_kind::grid_is ? demand::grid_x : demand::block_x;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string_view words = axis < entry.rank ? entry.extents[axis] : "1";
      if (trimmed(words) != "_") demands_[demand_count++] = {first + axis, read_number(words)};
    }
  }

  dimension_table& table_;
  demand* demands_;
  unsigned entries_seen_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
