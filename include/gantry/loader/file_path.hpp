// How every loader takes the name of a file.
#pragma once

#include <gantry/core/platform.hpp>
#include <string>
#include <type_traits>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Any string, or a `std::filesystem::path`, which converts to one.
struct file_path {
  file_path(const char* words) : text(words != nullptr ? words : "") {}
  template <class Path>
    requires(std::is_class_v<Path> && std::is_constructible_v<std::string, const Path&>)
  file_path(const Path& path) : text(path) {}  // NOLINT(modernize-pass-by-value)

  std::string text;
};

}  // namespace detail
GANTRY_DETAIL_END
