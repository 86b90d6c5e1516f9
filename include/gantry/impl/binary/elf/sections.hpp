// The sections and symbols of a 64-bit little-endian ELF file, which cubins and libraries share.
#pragma once

#include <gantry/impl/binary/bytes.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }
constexpr bool is_cubin(std::string_view bytes) {
  return is_elf(bytes) && u16_at(bytes, 18) == 190;
}

struct elf_section {
  enum : std::uint32_t {
    null = 0,
    symbols = 2,
    strings = 3,
    relocations_with_addends = 4,
    no_bits = 8,
    relocations = 9,
    dynamic_symbols = 11,
    extended_indices = 18,
    first_vendor_type = 0x60000000,
  };
  std::uint32_t name, type, link, info;
  std::uint64_t address, offset, size;
};

struct elf_symbol {
  std::uint32_t name, other;
  std::uint32_t section;  ///< 0 if undefined or absolute
  bool is_function, is_indirect, is_object, is_local;
  std::uint64_t value, size;
};

struct elf_symbol_table {
  static constexpr std::uint64_t entry_size = 24;
  std::string_view entries, names, extended_indices;

  std::uint64_t size() const { return entries.size() / entry_size; }

  elf_symbol operator[](std::uint64_t index) const {
    const std::string_view entry = slice(entries, index * entry_size, entry_size);
    const std::uint32_t type = u8_at(entry, 4) & 15;
    std::uint32_t section = u16_at(entry, 6);
    if (section >= 0xff00) section = section == 0xffff ? u32_at(extended_indices, index * 4) : 0;
    return {.name = u32_at(entry, 0),
            .other = u8_at(entry, 5),
            .section = section,
            .is_function = type == 2 || type == 10,
            .is_indirect = type == 10,
            .is_object = type == 1,
            .is_local = u8_at(entry, 4) >> 4 == 0,
            .value = u64_at(entry, 8),
            .size = u64_at(entry, 16)};
  }
};

/// Borrows its bytes. Nothing else may be called until `open` has found no defect.
class elf_file {
 public:
  // Linkers overlap names that end alike, so an honest file's names may add up to more than it.
  explicit elf_file(std::string_view bytes) : bytes_(bytes), work_(8 * bytes.size()) {}

  defect open() {
    if (bytes_.size() < header_size) return "is truncated: its ELF header is incomplete";
    if (bytes_[4] != 2 || bytes_[5] != 1) return "is not a 64-bit little-endian ELF file";
    table_ = u64_at(bytes_, 40);
    if (table_ == 0) return "has no section table";
    if (u16_at(bytes_, 58) != header_size) {
      return "is corrupt: its section headers have a wrong size";
    }
    if (!fits(bytes_, table_, header_size)) return past_end("its section table");

    // Numbers that outgrow the header's 16 bits are kept in section 0.
    const elf_section first = section(0);
    const std::uint64_t count = u16_at(bytes_, 60) != 0 ? u16_at(bytes_, 60) : first.size;
    const std::uint32_t names = u16_at(bytes_, 62) != 0xffff ? u16_at(bytes_, 62) : first.link;
    const std::uint32_t segments = u16_at(bytes_, 56) != 0xffff ? u16_at(bytes_, 56) : first.info;
    if (count > (bytes_.size() - table_) / header_size) return past_end("its section table");
    count_ = static_cast<std::uint32_t>(count);
    if (names >= count_ || section(names).type != elf_section::strings) {
      return "is corrupt: it has no table of section names";
    }
    names_ = contents(section(names));
    for (std::uint32_t i = 1; i < count_; ++i) {
      if (defect found = check_section(i); !found.empty()) return found;
    }
    return check_segments(segments);
  }

  std::uint32_t section_count() const { return count_; }

  elf_section section(std::uint32_t index) const {
    const std::string_view header = slice(bytes_, table_ + index * header_size, header_size);
    return {u32_at(header, 0),  u32_at(header, 4),  u32_at(header, 40), u32_at(header, 44),
            u64_at(header, 16), u64_at(header, 24), u64_at(header, 32)};
  }

  std::string_view contents(const elf_section& of) const {
    return of.type == elf_section::no_bits ? std::string_view() : slice(bytes_, of.offset, of.size);
  }

  bool is_named(const elf_section& candidate, std::string_view name) const {
    const std::string_view found = slice(names_, candidate.name, name.size() + 1);
    return found.starts_with(name) && found.ends_with('\0');
  }

  /// The first table of this type; empty if there is none.
  elf_symbol_table symbol_table(std::uint32_t type) const {
    elf_symbol_table table;
    std::uint32_t index = 1;
    while (index < count_ && section(index).type != type) ++index;
    if (index >= count_) return table;
    table.entries = contents(section(index));
    table.names = contents(section(section(index).link));
    for (std::uint32_t i = 1; i < count_; ++i) {
      const elf_section other = section(i);
      if (other.type == elf_section::extended_indices && other.link == index) {
        table.extended_indices = contents(other);
      }
    }
    return table;
  }

  /// Checks that a symbol's name and section exist, and gives the name.
  defect name_symbol(const elf_symbol_table& table, const elf_symbol& symbol,
                     std::string_view& name) {
    const std::size_t end = table.names.find('\0', symbol.name);
    if (end == std::string_view::npos) return "is corrupt: a symbol's name is outside its table";
    if (symbol.section >= count_) return "is corrupt: a symbol's section does not exist";
    name = table.names.substr(symbol.name, end - symbol.name);
    return spend(name.size());
  }

  /// Call before reading bytes that many of the file's tables could all point at.
  defect spend(std::uint64_t size) {
    return work_.spend(size) ? "" : "is corrupt: its tables overlap one another";
  }

  defect past_end(const piece& what) const {
    return text({"is truncated or corrupt: ", what, " ends past its ", bytes_.size(), " bytes"});
  }
  bool holds(const elf_section& part) const { return fits(bytes_, part.offset, part.size); }

 private:
  static constexpr std::uint64_t header_size = 64;  // of the file and of each section alike

  defect check_section(std::uint32_t index) const {
    const elf_section checked = section(index);
    // Some vendor types, such as a cubin's shared memory, have a size but no bytes.
    const bool has_bytes = checked.type != elf_section::null &&
                           checked.type != elf_section::no_bits &&
                           checked.type < elf_section::first_vendor_type;
    if (has_bytes && !holds(checked)) return past_end(text({"section ", index}));
    bool sound = checked.name < names_.size() && checked.link < count_;
    if (checked.type == elf_section::symbols || checked.type == elf_section::dynamic_symbols) {
      sound = sound && checked.size % elf_symbol_table::entry_size == 0 &&
              section(checked.link).type == elf_section::strings;
    } else if (checked.type == elf_section::strings) {
      sound = sound && (checked.size == 0 || contents(checked).ends_with('\0'));
    }
    return sound ? defect() : text({"is corrupt: section ", index, " is malformed"});
  }

  defect check_segments(std::uint64_t count) const {
    const std::uint64_t table = u64_at(bytes_, 32);
    const std::uint64_t size = 56;
    if (count == 0) return {};
    if (u16_at(bytes_, 54) != size) return "is corrupt: its program headers have a wrong size";
    if (!fits(bytes_, table, count * size)) return past_end("its program header table");
    for (std::uint64_t at = table; at < table + count * size; at += size) {
      const std::uint64_t length = u64_at(bytes_, at + 32);
      if (length != 0 && !fits(bytes_, u64_at(bytes_, at + 8), length)) {
        return past_end("a segment");
      }
    }
    return {};
  }

  std::string_view bytes_, names_;
  std::uint64_t table_ = 0;
  std::uint32_t count_ = 0;
  allowance work_;
};

}  // namespace detail
GANTRY_DETAIL_END
