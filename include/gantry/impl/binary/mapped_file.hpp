// Opens and maps a file, without <unistd.h>, which would take names such as `link` from users.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Returns the cause of a failure, or nothing.
inline std::string map_descriptor(int descriptor, void*& address, std::size_t& size) {
  struct ::stat facts = {};
  if (::fstat(descriptor, &facts) != 0) return std::strerror(errno);
  const auto length = static_cast<std::size_t>(facts.st_size);
  if (length > max_file_size) {
    return text({"it has ", length, " bytes, and the limit is ", max_file_size >> 30, " GiB"});
  }
  if (length == 0) return {};
  void* mapped = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (mapped == MAP_FAILED) return std::strerror(errno);
  address = mapped;
  size = length;
  return {};
}

inline std::string map_path(const std::string& path, void*& address, std::size_t& size) {
  struct ::stat facts = {};
  if (path.find('\0') != std::string::npos) return "the path has a NUL in it";
  if (::stat(path.c_str(), &facts) != 0) return std::strerror(errno);
  if (S_ISDIR(facts.st_mode)) return "it is a directory";
  // Asked before opening, because opening a pipe waits for its writer.
  if (!S_ISREG(facts.st_mode)) return "it is not a regular file";
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return std::strerror(errno);
  std::string cause = map_descriptor(::fileno(file), address, size);
  std::fclose(file);
  return cause;
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status mapped_file::open(const std::string& path,
                                                               std::source_location where) {
  const std::string cause = map_path(path, address_, size_);
  if (cause.empty()) return {};
  return fail(errc::unreadable_file, {.where = where}, {"cannot read '", path, "': ", cause});
}

// NOLINTNEXTLINE(misc-definitions-in-headers): weak where it is not inline
GANTRY_DETAIL_COLD GANTRY_DETAIL_SPECIAL_BODY mapped_file::~mapped_file() {
  if (address_ != nullptr) ::munmap(address_, size_);
}

}  // namespace detail
GANTRY_DETAIL_END
