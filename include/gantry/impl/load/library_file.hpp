// A shared library that is read as a file first, and handed to the dynamic loader only afterwards.
#pragma once

#include <dlfcn.h>

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/load/origin.hpp>
#include <gantry/loader/shared_library.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The start of a part of the file that loading leaves as it is.
struct library_sample {
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::string bytes;
};

struct library_file final : library_handle {
  library_file() = default;
  ~library_file() {
    if (handle != nullptr) dlclose(handle);
  }

  std::string path;  ///< absolute, so that a change of directory does not change its meaning
  compiled_file contents;
  /// The headers, build id and first symbols, by which this build is told from another.
  std::vector<library_sample> samples;
  mutex opening;
  void* handle = nullptr;
  code_origin origin;
};

inline std::string_view origin_of(const library_file& library) {
  return library.origin.of_file(library.path);
}

/// Finds and reads the file. It is loaded too only if `name` has no slash.
status read_library(library_file& library, const std::string& name, std::source_location where);

/// Runs the library's initialisers, if nothing has yet. Any thread may call it, and often.
status open_library(library_file& library, std::source_location where);

}  // namespace detail
GANTRY_DETAIL_END
