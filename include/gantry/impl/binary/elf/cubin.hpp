// Reads the kernels of a cubin: ELF whose `.nv.info` sections list each kernel's attributes.
#pragma once

#include <gantry/impl/binary/elf/sections.hpp>
#include <gantry/impl/binary/entry.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// One record of an `.nv.info` or `.nv.compat` section.
struct cubin_attribute {
  enum : std::uint32_t {
    max_threads = 0x05,
    architecture_specific = 0x09,  // in `.nv.compat`
    required_block = 0x10,
    parameter = 0x17,
    parameter_bytes = 0x19,
    required_cluster = 0x3d,
    explicit_cluster = 0x3e,
    parameter_of_long_list = 0x45,  // replaces `parameter` in lists of over 4 KB
    blocks_are_clusters = 0x5b,
    language = 0x66,
  };
  static constexpr std::uint32_t tile_language = 7;

  std::uint32_t id = 0;
  std::uint32_t value = 0;
  std::string_view payload;

  /// Takes the next record from `rest`, or leaves `rest` alone if it starts with no whole record.
  bool take(std::string_view& rest) {
    const std::uint32_t format = u8_at(rest, 0);
    id = u8_at(rest, 1);
    value = u16_at(rest, 2);
    const std::uint32_t size = format == 4 ? value : 0;
    if (format < 1 || format > 4 || !fits(rest, 4, size)) return false;
    payload = rest.substr(4, size);
    rest.remove_prefix(4 + size);
    return true;
  }
  bool is_parameter() const { return id == parameter || id == parameter_of_long_list; }
  required_extents extents() const {
    return {u32_at(payload, 0), u32_at(payload, 4), u32_at(payload, 8)};
  }
};

/// Returns false if the records are malformed or contradict one another.
inline bool read_kernel_attributes(std::string_view records, compiled_entry& kernel) {
  cubin_attribute attribute;
  std::uint32_t count = 0;
  std::uint32_t total = max_parameter_bytes;
  std::string_view rest = records;
  while (attribute.take(rest)) {
    if (attribute.is_parameter()) ++count;
    switch (attribute.id) {
      case cubin_attribute::parameter_bytes:
        total = attribute.value;
        break;
      case cubin_attribute::max_threads:
        kernel.max_threads = threads_in(attribute.extents());
        break;
      case cubin_attribute::required_block:
        kernel.block = attribute.extents();
        break;
      case cubin_attribute::required_cluster:
        kernel.cluster = attribute.extents();
        break;
      case cubin_attribute::explicit_cluster:
        kernel.needs_cluster = true;
        break;
      case cubin_attribute::blocks_are_clusters:
        kernel.grid_counts_clusters = true;
        break;
      case cubin_attribute::language:
        kernel.is_tile = u32_at(attribute.payload, 0) == cubin_attribute::tile_language;
        break;
      default:
        break;
    }
  }
  if (!rest.empty() || count > max_parameter_bytes) return false;

  kernel.parameters.resize(count);
  std::uint32_t sum = 0;
  for (rest = records; attribute.take(rest);) {
    if (!attribute.is_parameter()) continue;
    const std::uint32_t position = u16_at(attribute.payload, 4);
    const std::uint32_t offset = u16_at(attribute.payload, 6);
    const std::uint32_t packed = u32_at(attribute.payload, 8);
    const bool is_short = attribute.id == cubin_attribute::parameter;
    const std::uint32_t size = is_short ? packed >> 18 : packed & 0xffff;
    const std::uint32_t address_space = (is_short ? packed >> 8 : packed >> 24) & 15;
    sum += size;
    if (position >= count || size == 0 || offset + size > total) return false;
    if (sum > total || sum > max_parameter_bytes) return false;  // Parameters cannot overlap.
    compiled_parameter& parameter = kernel.parameters[position];
    if (parameter.size != 0) return false;
    parameter.size = size;
    if (address_space != 0 && size == 8) parameter.kind = machine_kind::pointer;
  }
  return true;
}

class cubin_reader {
 public:
  explicit cubin_reader(std::string_view bytes) : bytes_(bytes), elf_(bytes) {}

  /// Appends the kernels to `file`. `target` may come with a suffix that a fatbin gave it.
  defect read(compiled_file& file, architecture& target) {
    if (defect found = elf_.open(); !found.empty()) return found;
    const std::uint32_t abi = u8_at(bytes_, 8);
    if (abi != 7 && abi != 8) {
      return text({"is a cubin of ELF ABI ", abi, "; gantry reads 7 and 8"});
    }
    const std::uint32_t flags = u32_at(bytes_, 48);
    target.number = (abi == 7 ? flags : flags >> 8) & 0xff;
    if (target.number == 0) return "is corrupt: it names no architecture";
    if ((flags & (abi == 7 ? 0x800 : 0x8)) != 0) target.suffix = 'a';

    symbols_ = elf_.symbol_table(elf_section::symbols);
    if (symbols_.size() == 0) return "is corrupt: it has no symbol table";
    attributes_of_.resize(elf_.section_count());
    for (std::uint32_t i = 1; i < elf_.section_count(); ++i) {
      if (defect found = read_section(i, target); !found.empty()) return found;
    }
    std::size_t kernels = 0;
    for (std::uint64_t i = 1; i < symbols_.size(); ++i) kernels += is_kernel(symbols_[i]) ? 1U : 0U;
    file.expect_entries(kernels);
    for (std::uint64_t i = 1; i < symbols_.size(); ++i) {
      if (defect found = read_symbol(symbols_[i], target, file); !found.empty()) return found;
    }
    return {};
  }

 private:
  enum : std::uint32_t { attributes = 0x70000000, compatibility = 0x70000086, kernel_mark = 0x10 };

  defect read_section(std::uint32_t index, architecture& target) {
    const elf_section section = elf_.section(index);
    std::string_view contents = elf_.contents(section);
    if (defect found = elf_.spend(contents.size()); !found.empty()) return found;

    if (section.type == attributes) {
      if (!elf_.holds(section)) return elf_.past_end(text({"section ", index}));
      if (section.info >= elf_.section_count()) return "is corrupt: it has attributes of no code";
      attributes_of_[section.info] = index;
    } else if (section.type == compatibility) {
      for (cubin_attribute attribute; attribute.take(contents);) {
        const bool is_set = (attribute.value & 0xff) != 0;
        if (attribute.id == cubin_attribute::architecture_specific && is_set) target.suffix = 'a';
      }
    } else if (section.type == elf_section::relocations ||
               section.type == elf_section::relocations_with_addends) {
      if (!are_relocations_sound(section)) {
        return "is corrupt: a relocation has no symbol or section";
      }
    } else if (elf_.is_named(section, ".note.nv.tkinfo")) {
      // Only the assembler's recorded command line tells sm_100f from sm_100.
      if (target.suffix == 0 && contains(contents, text({"-arch sm_", target.number, "f"}))) {
        target.suffix = 'f';
      }
    }
    return {};
  }

  /// Ignores the link to the symbol table, which ptxas 12.0 gets wrong and the driver accepts.
  bool are_relocations_sound(const elf_section& section) const {
    const std::uint64_t size = section.type == elf_section::relocations ? 16 : 24;
    const std::string_view entries = elf_.contents(section);
    for (std::uint64_t at = 0; at < entries.size(); at += size) {
      if (u32_at(entries, at + 12) >= symbols_.size()) return false;
    }
    return entries.size() % size == 0 && section.info < elf_.section_count();
  }

  static bool is_kernel(const elf_symbol& symbol) {
    return symbol.is_function && (symbol.other & kernel_mark) != 0 && symbol.section != 0;
  }

  defect read_symbol(const elf_symbol& symbol, architecture target, compiled_file& file) {
    std::string_view name;
    if (defect found = elf_.name_symbol(symbols_, symbol, name); !found.empty()) return found;
    if (!is_kernel(symbol)) return {};

    const std::string_view code = elf_.contents(elf_.section(symbol.section));
    if (name.empty() || code.empty() || !fits(code, symbol.value, symbol.size)) {
      return text({"is corrupt: the code of kernel '", name, "' is missing"});
    }
    const std::uint32_t index = attributes_of_[symbol.section];
    const std::string_view records = elf_.contents(elf_.section(index));
    if (defect found = elf_.spend(records.size()); !found.empty()) return found;

    compiled_entry& kernel = file.entries.emplace_back();
    kernel.symbol = name;
    kernel.evidence = evidence_level::sizes;
    kernel.has_parameters = true;
    kernel.target = target;
    kernel.is_static = symbol.is_local;
    if (index != 0 && read_kernel_attributes(records, kernel)) return {};
    return text({"is corrupt: the attributes of kernel '", name, "' are malformed"});
  }

  std::string_view bytes_;
  elf_file elf_;
  elf_symbol_table symbols_;
  std::vector<std::uint32_t> attributes_of_;  ///< by the index of a code section
};

}  // namespace detail
GANTRY_DETAIL_END
