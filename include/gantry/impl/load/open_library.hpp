// Reads a shared library, and makes sure that the dynamic loader then gives that very build.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/load/library_file.hpp>
#include <gantry/impl/load/library_search.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The public start of `link_map`, since <link.h> would take hundreds of names from users.
struct loaded_object {
  std::uintptr_t bias;
  const char* path;
};

inline loaded_object loaded_as(void* handle) {
  const loaded_object* object = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&object));
  return object != nullptr ? *object : loaded_object{0, ""};
}

/// Code is left out, because debuggers write to it.
inline void take_samples(std::string_view bytes, std::vector<library_sample>& samples) {
  enum : std::uint32_t { loaded = 1, note = 4, read_only = 4, most = 16 << 10, most_samples = 16 };
  for (std::uint64_t i = 0; i < u16_at(bytes, 56) && samples.size() < most_samples; ++i) {
    const std::string_view segment = slice(bytes, u64_at(bytes, 32) + 56 * i, 56);
    const std::uint32_t type = u32_at(segment, 0);
    const std::uint64_t offset = u64_at(segment, 8);
    const bool is_constant = u32_at(segment, 4) == read_only;
    if ((type != loaded && type != note) || (!is_constant && offset != 0)) continue;
    const std::string_view part = slice(bytes, offset, u64_at(segment, 32));
    if (part.empty()) continue;
    library_sample& sample = samples.emplace_back();
    sample.offset = offset;
    sample.address = u64_at(segment, 16);
    sample.bytes = part.substr(0, is_constant ? most : 64U);
  }
}

inline bool is_same_file(const library_file& library, std::string_view bytes) {
  for (const library_sample& sample : library.samples) {
    if (slice(bytes, sample.offset, sample.bytes.size()) != sample.bytes) return false;
  }
  return true;
}

/// The loader knows libraries by name, so it gives back an older build that is still loaded.
inline bool is_same_image(const library_file& library, void* handle) {
  for (const library_sample& sample : library.samples) {
    const auto* first = reinterpret_cast<const char*>(loaded_as(handle).bias + sample.address);
    Dl_info owner;
    if (dladdr(first, &owner) == 0 || dladdr(first + sample.bytes.size() - 1, &owner) == 0 ||
        std::string_view(first, sample.bytes.size()) != sample.bytes) {
      return false;
    }
  }
  return true;
}

inline status refuse_library(errc code, std::string_view label, const piece& cause,
                             std::source_location where, const char* fix = "") {
  return fail(code, {.where = where}, {"cannot load '", label, "': ", cause, fix});
}

inline const char* loader_error() {
  const char* cause = dlerror();
  return cause != nullptr ? cause : "the dynamic loader gave no reason";
}

GANTRY_DETAIL_COLD inline status read_library_at(library_file& library, const std::string& path,
                                                 std::source_location where) {
  library.path = path;
  library.origin.note_file(path);
  mapped_file file;
  status outcome = file.open(path, where);
  if (!outcome.ok()) return outcome;
  outcome = read_compiled(file.bytes(), path, reading::host_functions, library.contents, where);
  library.contents.code = {};
  if (!outcome.ok()) return outcome;
  if (const std::uint32_t shared_object = 3; u16_at(file.bytes(), 16) != shared_object) {
    return refuse_library(errc::invalid_file, path, "it is not a shared library", where);
  }
  library.samples.clear();
  take_samples(file.bytes(), library.samples);
  return {};
}

/// The loader crashes on a truncated file, so the one that it is about to find is read first. It
/// still makes the choice, because only it knows ld.so.cache, which outranks the system's folders.
GANTRY_DETAIL_COLD inline status search_library(library_file& library, const std::string& name,
                                                std::source_location where) {
  library.handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
  if (library.handle == nullptr) {
    if (const std::string found = find_library(name); !found.empty()) {
      if (status outcome = read_library_at(library, found, where); !outcome.ok()) return outcome;
    }
    library.handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (library.handle == nullptr) {
    const std::string cause = loader_error();
    const bool is_here = mapped_file().open(name).ok();
    return refuse_library(errc::unreadable_file, name, cause, where,
                          is_here ? "; for the file in this directory, start with ./" : "");
  }
  const std::string chosen = loaded_as(library.handle).path;
  const bool is_read = !library.path.empty() && library.path == chosen;
  return is_read ? status() : read_library_at(library, chosen, where);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status read_library(library_file& library,
                                                          const std::string& name,
                                                          std::source_location where) {
  const bool is_bare =
      !name.empty() && !contains(name, "/") && name.find('\0') == std::string::npos;
  status outcome =
      is_bare ? search_library(library, name, where) : read_library_at(library, name, where);
  if (!outcome.ok()) return outcome;
  // Links stay unresolved, because $ORIGIN is the directory by which the library was named.
  if (char* here = library.path.starts_with('/') ? nullptr : realpath(".", nullptr)) {
    library.path = text({here, "/", library.path});
    std::free(here);
  }
  return {};
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status open_library(library_file& library,
                                                          std::source_location where) {
  const lock guard(library.opening);
  const std::string& label = library.contents.label;
  if (library.handle == nullptr) {
    mapped_file file;
    if (status outcome = file.open(library.path, where); !outcome.ok()) return outcome;
    if (!is_same_file(library, file.bytes())) {
      return refuse_library(errc::invalid_file, label, "it changed after it was read", where,
                            "; load it again");
    }
    library.handle = dlopen(library.path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library.handle == nullptr) {
      return refuse_library(errc::invalid_file, label, loader_error(), where);
    }
  }
  if (!is_same_image(library, library.handle)) {
    // Kept, this handle would hold the old build in memory and defeat a retry.
    dlclose(std::exchange(library.handle, nullptr));
    return refuse_library(errc::invalid_file, label, "another build of it is still loaded", where,
                          "; release that one first, or give each build its own path");
  }
  library.samples.clear();
  return {};
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status read_library(const std::string& name,
                                                          std::source_location where,
                                                          shared<library_handle>& opened) {
  opened = shared<library_handle>(new library_file);
  return read_library(static_cast<library_file&>(*opened), name, where);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY void discard(library_handle* library) {
  delete static_cast<library_file*>(library);
}

}  // namespace detail
GANTRY_DETAIL_END
