// Finds the file that `dlopen` would take for a name with no slash, without loading it.
#pragma once

#include <dlfcn.h>

#include <gantry/impl/binary/elf/sections.hpp>
#include <gantry/impl/binary/interface.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The loader passes over 32-bit libraries and those for other processors.
inline bool is_for_other_machine(std::string_view bytes, std::string_view own_header) {
  return is_elf(bytes) && bytes.size() >= own_header.size() &&
         (bytes[4] != own_header[4] || u16_at(bytes, 18) != u16_at(own_header, 18));
}

/// Looks in the run paths of the program or library that holds this code, in LD_LIBRARY_PATH and in
/// the system's folders. Gives nothing if the name is in none; ld.so.cache may still know it.
GANTRY_DETAIL_COLD inline std::string find_library(const std::string& name) {
  Dl_info self;
  void* caller = nullptr;
  Dl_serinfo sizes;
  if (dladdr1(reinterpret_cast<void*>(find_library), &self, &caller, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(caller, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return {};
  }
  std::string room(sizeof sizes + sizes.dls_size, '\0');
  auto* list = new (room.data()) Dl_serinfo(sizes);
  if (dlinfo(caller, RTLD_DI_SERINFO, list) != 0) return {};

  const std::string_view own_header(static_cast<const char*>(self.dli_fbase), 20);
  const Dl_serpath* folders = list->dls_serpath;
  for (unsigned i = 0; i < list->dls_cnt; ++i) {
    std::string path = text({folders[i].dls_name, "/", name});
    mapped_file file;
    if (file.open(path).ok() && !is_for_other_machine(file.bytes(), own_header)) return path;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
