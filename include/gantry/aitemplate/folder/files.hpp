// Opens the files of a build folder.
#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <gantry/core/platform.hpp>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

inline constexpr const char* model_file = "model-generated.h";
inline constexpr const char* container_file = "model_container_base.cu";

inline constexpr std::size_t max_source_size = std::size_t{32} << 20;

/// Returns why it failed, worded to follow the file's name, or nothing. It is not marked cold: with
/// so little optimisation, glibc's fortified `fread` warns of an overflow that cannot happen.
inline std::string read_source(const std::string& path, std::string& contents) {
  const auto unreadable = [] { return std::string("cannot be read: ") + std::strerror(errno); };
  struct ::stat facts = {};
  if (::stat(path.c_str(), &facts) != 0) return unreadable();
  // Asked before opening, because opening a pipe waits for its writer.
  if (!S_ISREG(facts.st_mode)) return "is not a regular file";
  const auto size = static_cast<std::size_t>(facts.st_size);
  if (size > max_source_size) {
    return "is larger than " + std::to_string(max_source_size >> 20) + " MiB";
  }
  contents.resize(size);
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return unreadable();
  contents.resize(std::fread(contents.data(), 1, size, file));
  std::string problem = std::ferror(file) != 0 ? unreadable() : "";
  std::fclose(file);
  return problem;
}

/// Where a reader gets each file of a folder.
struct folder_files {
  std::string path;

  std::string path_of(std::string_view file) const {
    return path + (path.ends_with('/') ? "" : "/") + std::string(file);
  }
  std::string sentence(std::string_view file, const std::string& reason) const {
    return "'" + path_of(file) + "' " + reason;
  }
  /// Either file will do, so that the other is named if it is missing.
  bool is_build_folder() const {
    struct ::stat facts = {};
    return ::stat(path_of(model_file).c_str(), &facts) == 0 ||
           ::stat(path_of(container_file).c_str(), &facts) == 0;
  }
  std::string read(std::string_view file, std::string& contents) const {
    return read_source(path_of(file), contents);
  }
};

}  // namespace detail::ait
GANTRY_DETAIL_END
