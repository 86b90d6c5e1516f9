// The device code of the program or shared library that holds a linked kernel.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/load/open_library.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Where the loader put these bytes of a file, whose ELF header is at `start`; empty if nowhere.
inline std::string_view loaded_bytes(const loaded_object& object, const char* start,
                                     std::uint64_t offset, std::uint64_t size) {
  enum : std::uint32_t { loaded = 1 };
  const std::string_view page(start, 4096);
  for (std::uint64_t i = 0; i < u16_at(page, 56); ++i) {
    const std::string_view segment = slice(page, u64_at(page, 32) + 56 * i, 56);
    const std::uint64_t first = u64_at(segment, 8);
    if (u32_at(segment, 0) != loaded || offset < first) continue;
    if (offset + size > first + u64_at(segment, 32)) continue;
    return {reinterpret_cast<const char*>(object.bias + u64_at(segment, 16) + offset - first),
            size};
  }
  return {};
}

/// Only the file says where the fatbins are. But it may have been rebuilt since it was loaded, so
/// each is compared with the loaded one, which `file` then borrows.
inline defect read_loaded(const loaded_object& object, const char* start, compiled_file& file) {
  const char* path = *object.path != '\0' ? object.path : "/proc/self/exe";
  mapped_file mapped;
  status outcome = mapped.open(path);
  if (outcome.ok()) outcome = read_compiled(mapped.bytes(), path, reading::device_code, file);
  if (!outcome.ok()) return status_access::of(outcome).reason;
  std::size_t end = 0;
  for (code_part& part : file.parts) {
    const std::string_view loaded = loaded_bytes(object, start, part.offset, part.size);
    if (file.bytes_of(part) != loaded)
      return text({"'", path, "' has changed since it was loaded"});
    part.offset = static_cast<std::size_t>(loaded.data() - start);
    if (part.offset + part.size > end) end = part.offset + part.size;
  }
  file.code = {start, end};
  return {};
}

struct linked_code {
  const char* start = nullptr;
  compiled_file file;
  defect obstacle;
  const linked_code* older = nullptr;
};

/// Each file is read once. A linked kernel's library stays loaded as long as its caller's does.
inline const linked_code& linked_code_at(const void* address) {
  static constinit mutex reading;
  static constinit const linked_code* newest = nullptr;
  Dl_info found = {};
  void* object = nullptr;
  dladdr1(address, &found, &object, RTLD_DL_LINKMAP);
  const auto* start = static_cast<const char*>(found.dli_fbase);
  const lock guard(reading);
  for (const linked_code* known = newest; known != nullptr; known = known->older) {
    if (known->start == start) return *known;
  }
  auto* made = new linked_code{start, {}, "no loaded file holds it", newest};
  if (object != nullptr) {
    made->obstacle = read_loaded(*static_cast<loaded_object*>(object), start, made->file);
  }
  return *(newest = made);
}

}  // namespace detail
GANTRY_DETAIL_END
