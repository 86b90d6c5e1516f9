// Writes a signature record at compile time. docs/internals/abi.md gives the layout.
#pragma once

#include <gantry/signature/description.hpp>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The element of a declared type, and the pointers that lead to it.
struct declared_element {
  const type_description* type;
  std::uint32_t pointers = 0;
  std::uint32_t const_levels = 0;  ///< bit n: what n + 1 dereferences reach is const
};

constexpr declared_element element_of(const type_description& type) {
  declared_element found{&type};
  for (; is_set(found.type->pointee); ++found.pointers) {
    found.type = found.type->pointee;
    if (found.type->is_const && found.pointers < 32) found.const_levels |= 1U << found.pointers;
  }
  return found;
}

struct record_format {
  /// Changes only if an older reader would misread the record. Added fields leave it alone.
  static constexpr std::uint32_t version = 1;
  static constexpr std::uint32_t header_size = 16;
  enum flag : std::uint32_t { nullable = 1, index32 = 2, has_range = 4, no_alias = 8 };

  static constexpr std::string_view magic() { return "GANTRYSG"; }
  /// These open the blocks that follow release 0.1's, to tell them from any that come later still.
  static constexpr std::string_view field_mark() { return "FLD1"; }
  static constexpr std::string_view demands_mark() { return "DMD1"; }
  /// The record of the function `f` is the exported object `gantry_signature_f`.
  static constexpr std::string_view symbol_prefix() { return "gantry_signature_"; }
};

/// With a null `out` it only measures.
class record_writer {
 public:
  constexpr record_writer(const signature_description& signature, char* out)
      : signature_(signature), out_(out) {}

  /// Returns the record's size.
  constexpr std::size_t write() {
    put_characters(record_format::magic());
    const std::size_t size_field = open();
    put(record_format::version, 4);

    const std::size_t summary = open();
    put(signature_.parameter_count, 4);
    put(signature_.stream_position, 4);
    put_type(is_set(signature_.result) ? *signature_.result : type_of<void>);
    close(summary);

    for (int i = 0; i < signature_.parameter_count; ++i) put_parameter(i);
    if (signature_.demand_count != 0) put_demands();
    put_at(size_field, size_, 4);
    return size_;
  }

 private:
  constexpr void put_at(std::size_t offset, wide_int value, std::size_t width) {
    for (std::size_t i = 0; is_set(out_) && i < width; ++i) {
      out_[offset + i] = static_cast<char>(value >> 8 * i);
    }
  }
  constexpr void put(wide_int value, std::size_t width) {
    put_at(size_, value, width);
    size_ += width;
  }
  constexpr void put_characters(std::string_view words) {
    for (const char c : words) put(c, 1);
  }
  constexpr void put_decimal(wide_int value) {
    if (value < 0) put('-', 1);
    if (value < 0) value = -value;
    if (value >= 10) put_decimal(value / 10);
    put('0' + value % 10, 1);
  }

  /// A block is its length and then its contents, so a reader can skip fields that it does not
  /// know.
  constexpr std::size_t open() {
    put(0, 4);
    return size_ - 4;
  }
  constexpr void close(std::size_t block) { put_at(block, size_ - block - 4, 4); }

  constexpr void put_text(std::string_view words) {
    put(words.size(), 4);
    put_characters(words);
  }

  constexpr void put_type(const type_description& type) {
    const declared_element element = element_of(type);
    const std::size_t block = open();
    put(type.size, 4);
    put(element.pointers, 4);
    put(element.const_levels, 4);
    put(static_cast<int>(element.type->kind), 4);
    put(element.type->size, 4);
    put_text(spelled(type.name));
    put_text(spelled(element.type->name));
    put_text(is_set(element.type->equivalent_name) ? spelled(element.type->equivalent_name) : "");
    close(block);
  }

  constexpr void put_extent(const extent& written) {
    if (written.any) return put('_', 1);
    const bool has_number = written.coefficient != 1 || written.factor_count == 0;
    if (has_number) put_decimal(written.coefficient);
    for (int i = 0; i < written.factor_count; ++i) {
      if (has_number || i != 0) put('*', 1);
      put_characters(signature_.dimensions[written.factors[i]].name);
    }
  }

  constexpr void put_extents(const extent* extents, int count) {
    const std::size_t block = open();
    for (int i = 0; is_set(extents) && i < count; ++i) {
      if (i != 0) put(',', 1);
      put_extent(extents[i]);
    }
    close(block);
  }

  constexpr void put_demands() {
    const std::size_t block = open();
    put_characters(record_format::demands_mark());
    put(signature_.demand_count, 4);
    for (int i = 0; i < signature_.demand_count; ++i) {
      put(signature_.demands[i].of, 4);
      put_text(signature_.dimensions[signature_.demands[i].value].name);
    }
    close(block);
  }

  /// Writes nothing for a parameter with no fields, whose block is then as release 0.1 wrote it.
  constexpr void put_fields(int owner) {
    for (int i = 0; i < signature_.field_count; ++i) {
      const field_place& place = signature_.parameters[signature_.parameter_count + i].place;
      if (place.owner != owner || place.is_implied) continue;
      const std::size_t block = open();
      put_characters(record_format::field_mark());
      put(place.offset, 4);
      put(place.index, 4);
      put_parameter(signature_.parameter_count + i);
      close(block);
    }
  }

  constexpr void put_parameter(int index) {
    const parameter_description& parameter = signature_.parameters[index];
    const std::size_t block = open();
    put_text(parameter.name);
    put(static_cast<int>(parameter.what), 4);
    put_type(*parameter.type);
    put((parameter.nullable ? record_format::nullable : 0U) |
            (parameter.index32 ? record_format::index32 : 0U) |
            (parameter.has_range ? record_format::has_range : 0U) |
            (parameter.has(contract_kind::no_alias) ? record_format::no_alias : 0U),
        4);
    const type_description* element = parameter.type->pointee;
    const bool is_natural = is_set(element) && parameter.alignment <= element->alignment;
    put(is_natural ? 1 : parameter.alignment, 4);
    put(parameter.multiple_of, 8);
    put(parameter.lowest, 16);
    put(parameter.highest, 16);
    put_extents(parameter.shape, parameter.rank);
    put_extents(parameter.strides, parameter.rank);
    put_extents(parameter.bytes, 1);
    put_fields(index);
    close(block);
  }

  const signature_description& signature_;
  char* out_;
  std::size_t size_ = 0;
};

/// It holds no pointers, so the record reads the same in the file as in memory.
template <std::size_t Size>
struct signature_record {
  char bytes[Size];

  constexpr std::string_view view() const { return {bytes, Size}; }
};

/// Keep the result in an `auto` variable: its size depends on how the host compiler spells types.
template <const signature_description& Signature>
consteval auto make_signature_record() {
  signature_record<record_writer(Signature, nullptr).write()> record{};
  record_writer(Signature, record.bytes).write();
  return record;
}

}  // namespace detail
GANTRY_DETAIL_END
