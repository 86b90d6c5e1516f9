// Says which build some loaded code is, for the debugging modes: its file, hash and compilers.
#pragma once

#include <gantry/core/shared.hpp>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Worked out when first asked for, since that reads all of the code. Any thread may ask.
class code_origin {
 public:
  /// `compiler` is one that the bytes do not name, or empty.
  std::string_view of_bytes(std::string_view label, std::string_view bytes,
                            std::string_view compiler) const;
  /// Requires `note_file` to have been called when the file was read.
  std::string_view of_file(const std::string& path) const;
  void note_file(const std::string& path);
  bool has_file() const { return !stamp_.empty(); }

 private:
  std::string stamp_;
  mutable mutex guard_;
  mutable std::string words_;
};

}  // namespace detail
GANTRY_DETAIL_END
