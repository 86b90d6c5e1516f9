// Reads a host library without loading it: its functions and their signature records.
#pragma once

#include <gantry/impl/binary/elf/sections.hpp>
#include <gantry/impl/binary/record/reader.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class host_reader {
 public:
  explicit host_reader(std::string_view bytes) : bytes_(bytes), elf_(bytes) {}

  defect read(compiled_file& file) {
    if (defect found = elf_.open(); !found.empty()) return found;
    const elf_symbol_table all = elf_.symbol_table(elf_section::symbols);
    const bool is_object_file = u16_at(bytes_, 16) == 1;
    const elf_symbol_table linked =
        is_object_file ? all : elf_.symbol_table(elf_section::dynamic_symbols);

    defect found = index_records(linked);
    if (found.empty()) found = read_functions(linked, false, file);
    return found.empty() ? read_functions(all, true, file) : found;
  }

 private:
  static bool is_hidden(const elf_symbol& symbol) {
    const std::uint32_t visibility = symbol.other & 3;
    return symbol.is_local || visibility == 1 || visibility == 2;
  }

  static bool is_record(const elf_symbol_table& table, const elf_symbol& symbol) {
    const std::string_view prefix = record_format::symbol_prefix();
    return symbol.is_object && symbol.section != 0 && !is_hidden(symbol) &&
           slice(table.names, symbol.name, prefix.size()) == prefix;
  }

  /// The slot that holds the record of `function`, or else the empty one where it belongs.
  /// Each probe is paid for, so names made to collide end as a defect instead of taking long.
  defect find_slot(const elf_symbol_table& table, std::string_view function, std::size_t& slot) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : function) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    for (slot = hash % records_.size(); records_[slot] != 0; slot = (slot + 1) % records_.size()) {
      std::string_view name;
      if (defect found = elf_.name_symbol(table, table[records_[slot]], name); !found.empty()) {
        return found;
      }
      if (name.substr(record_format::symbol_prefix().size()) == function) break;
    }
    return {};
  }

  defect index_records(const elf_symbol_table& table) {
    std::size_t count = 0;
    for (std::uint32_t i = 1; i < table.size(); ++i) {
      if (is_record(table, table[i])) ++count;
    }
    records_.resize(16 * count + 1);
    for (std::uint32_t i = 1; i < table.size(); ++i) {
      if (!is_record(table, table[i])) continue;
      std::string_view name;
      std::size_t slot = 0;
      defect found = elf_.name_symbol(table, table[i], name);
      consume(name, record_format::symbol_prefix());
      if (found.empty()) found = find_slot(table, name, slot);
      if (!found.empty()) return found;
      records_[slot] = i;
    }
    return {};
  }

  defect attach_record(const elf_symbol_table& table, compiled_entry& function) {
    std::size_t slot = 0;
    defect found = find_slot(table, function.symbol, slot);
    if (!found.empty() || records_[slot] == 0) return found;
    const elf_symbol symbol = table[records_[slot]];
    const elf_section home = elf_.section(symbol.section);
    const std::string_view bytes =
        slice(elf_.contents(home), symbol.value - home.address, symbol.size);
    found = elf_.spend(bytes.size());
    if (found.empty()) found = read_record(bytes, function);
    if (found.empty()) return found;
    return text({"has a signature record for '", function.symbol, "' that ", found});
  }

  defect read_functions(const elf_symbol_table& table, bool hidden, compiled_file& file) {
    for (std::uint32_t i = 1; i < table.size(); ++i) {
      const elf_symbol symbol = table[i];
      if (!symbol.is_function || symbol.section == 0 || is_hidden(symbol) != hidden) continue;
      std::string_view name;
      if (defect found = elf_.name_symbol(table, symbol, name); !found.empty()) return found;
      // A dot marks a piece that the optimiser split off, such as "f.cold".
      if (name.empty() || contains(name, ".")) continue;
      // Its address is that of the code which chooses it, and only the loader runs that.
      if (hidden && symbol.is_indirect) continue;
      compiled_entry& function = file.entries.emplace_back();
      function.symbol = name;
      function.kind = entry_kind::host_function;
      function.address = symbol.value;
      function.hidden = hidden;
      if (hidden) continue;
      if (defect found = attach_record(table, function); !found.empty()) return found;
    }
    return {};
  }

  std::string_view bytes_;
  elf_file elf_;
  std::vector<std::uint32_t> records_;  ///< a hash table of symbol indices; 0 is an empty slot
};

}  // namespace detail
GANTRY_DETAIL_END
