// Finds the fatbins that nvcc put in a shared library, a program or an object file.
#pragma once

#include <gantry/impl/binary/elf/fatbin_layout.hpp>
#include <gantry/impl/binary/elf/sections.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct embedded_fatbin {
  std::string_view bytes;
  bool is_relocatable = false;
};

/// Appends the fatbins of a host ELF file, which borrow its bytes. The linker joins one from each
/// source file, with zeros between them.
inline defect list_fatbins(std::string_view host_file, std::vector<embedded_fatbin>& fatbins) {
  elf_file elf(host_file);
  if (defect found = elf.open(); !found.empty()) return found;
  allowance work(host_file.size());
  for (std::uint32_t i = 1; i < elf.section_count(); ++i) {
    const elf_section section = elf.section(i);
    const bool is_relocatable = elf.is_named(section, "__nv_relfatbin");
    if (!is_relocatable && !elf.is_named(section, ".nv_fatbin")) continue;
    std::string_view rest = elf.contents(section);
    if (!work.spend(rest.size())) return "is corrupt: its tables overlap one another";
    for (;;) {
      consume_while(rest, [](char c) { return c == '\0'; });
      if (rest.empty()) break;
      if (!is_fatbin(rest)) return "is corrupt: its device code is not a series of fatbins";
      embedded_fatbin& fatbin = fatbins.emplace_back();
      fatbin.is_relocatable = is_relocatable;
      if (defect found = take_fatbin(rest, fatbin.bytes); !found.empty()) return found;
    }
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
