// Finds the object files in a static library.
#pragma once

#include <gantry/impl/binary/elf/sections.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::string_view archive_magic = "!<arch>\n";

constexpr bool is_archive(std::string_view bytes) { return bytes.starts_with(archive_magic); }

struct archive_member {
  std::string_view name, bytes;
};

/// A name ends in a slash. A long one stands in a table, and the header has "/" and its offset.
constexpr std::string_view member_name(std::string_view header, std::string_view long_names) {
  std::string_view name = header.substr(0, 16);
  if (consume(name, "/")) {
    const std::uint32_t offset = consume_decimal(name);
    name = offset < long_names.size() ? long_names.substr(offset, 255) : "";
  }
  return name.substr(0, name.find('/'));
}

/// Appends the members that are host ELF files, which borrow the archive's bytes.
inline defect list_objects(std::string_view archive, std::vector<archive_member>& objects) {
  const std::size_t header_size = 60;
  std::string_view long_names;
  for (std::size_t at = archive_magic.size(); at < archive.size();) {
    const std::string_view header = slice(archive, at, header_size);
    if (header.empty()) return "is truncated: the header of its last member is incomplete";
    std::string_view digits = header.substr(48, 10);
    if (!header.ends_with("`\n") || !is_digit(digits[0])) {
      return text({"is corrupt: the header of its member at byte ", at, " is malformed"});
    }
    const std::uint64_t size = consume_decimal(digits);
    at += header_size;
    if (!fits(archive, at, size)) return "is truncated: its last member is incomplete";
    const std::string_view bytes = archive.substr(at, size);
    at += size + size % 2;
    if (header.starts_with("// ")) {
      long_names = bytes;
    } else if (is_elf(bytes) && !is_cubin(bytes)) {
      objects.emplace_back() = {member_name(header, long_names), bytes};
    }
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
