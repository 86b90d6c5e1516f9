// Reads a fatbin: the same kernels as several images, each a cubin or PTX, compressed or not.
#pragma once

#include <gantry/impl/binary/elf/cubin.hpp>
#include <gantry/impl/binary/ptx/reader.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::uint64_t least_image_header = 64;
inline constexpr std::uint64_t scrambled_image = 0x10000;  ///< a flag

constexpr bool is_fatbin(std::string_view bytes) { return u32_at(bytes, 0) == 0xba55ed50; }

/// Appends an image to `file`, with its kernels if it is readable.
inline defect read_image(std::string_view bytes, compiled_image image, compiled_file& file) {
  defect found;
  image.first_entry = file.entries.size();
  if (image.readable && image.format == image_format::ptx) {
    found = ptx_reader(bytes).read(file, image.target);
  } else if (image.readable) {
    found = is_cubin(bytes) ? cubin_reader(bytes).read(file, image.target) : "is not a cubin";
  }
  image.entry_count = file.entries.size() - image.first_entry;
  file.images.emplace_back() = image;
  return found;
}

/// What an image's header says, other than where its contents are.
constexpr compiled_image image_with_header(std::string_view header) {
  enum : std::uint64_t {
    any_compression = 0xf000,
    architecture_specific = 0x100000,
    family_specific = 0x200000,
  };
  const std::uint32_t kind = u16_at(header, 0);
  const std::uint64_t flags = u64_at(header, 40);
  compiled_image image;
  image.format = kind == 1   ? image_format::ptx
                 : kind == 2 ? image_format::cubin
                             : image_format::other;
  image.compressed = (flags & any_compression) != 0;
  image.readable =
      image.format != image_format::other && !image.compressed && (flags & scrambled_image) == 0;
  image.target.number = u32_at(header, 28);
  image.target.is_virtual = image.format != image_format::cubin;
  if ((flags & family_specific) != 0) image.target.suffix = 'f';
  if ((flags & architecture_specific) != 0) image.target.suffix = 'a';
  return image;
}

/// A listed header does not state its size. It ends after the source's name and the assembler's
/// options, if it has them, each with a terminator and padding.
constexpr std::uint64_t listed_header_size(std::string_view header) {
  std::uint64_t size = least_image_header;
  for (const std::uint32_t field : {std::uint32_t{32}, u32_at(header, 20)}) {
    const std::uint64_t start = field != 0 ? u32_at(header, field) : 0;
    const std::uint64_t end = (start + u32_at(header, std::uint64_t{field} + 4) + 8) / 8 * 8;
    if (start != 0 && end > size) size = end;
  }
  return size;
}

/// `nvcc --concat` compresses several images as one, whose header lists theirs.
inline defect read_concatenated(std::string_view header, compiled_file& file) {
  const std::uint64_t start = u32_at(header, 20);
  std::uint32_t count = u32_at(header, start);
  std::string_view list = slice(header, start + 8, u32_at(header, start + 4) - std::uint64_t{8});
  const bool has_images = count != 0;
  for (; count != 0 && listed_header_size(list) <= list.size(); --count) {
    compiled_image image = image_with_header(list);
    image.compressed = true;
    image.readable = false;
    read_image({}, image, file);
    list.remove_prefix(listed_header_size(list));
  }
  if (has_images && count == 0 && list.empty()) return {};
  return "is corrupt, or too new: its list of concatenated images cannot be read";
}

/// Reads the image that `rest` starts with, and removes it.
inline defect read_fatbin_image(std::string_view& rest, compiled_file& file) {
  enum : std::uint64_t { concatenated = 0x100, lz4 = 0x2000, zstd = 0x8000 };
  const std::uint32_t header_size = u32_at(rest, 4);
  const std::uint64_t size = u64_at(rest, 8);
  if (header_size < least_image_header || !fits(rest, header_size, size)) {
    return "is corrupt: an image does not fit in its fatbin";
  }
  const std::string_view header = rest.substr(0, header_size);
  const std::string_view contents = rest.substr(header_size, size);
  rest.remove_prefix(header_size + size);
  const std::uint64_t flags = u64_at(header, 40);
  const compiled_image image = image_with_header(header);

  defect found;
  if ((flags & (lz4 | zstd)) != 0) {
    const std::uint32_t packed = u32_at(header, 16);
    const bool has_frame =
        (flags & (zstd | scrambled_image)) != zstd || u32_at(contents, 0) == 0xfd2fb528;
    if (packed == 0 || packed > size || u64_at(header, 56) >> 32 != 0 || !has_frame) {
      found = "is corrupt: its compressed data is malformed";
    }
  }
  if (u16_at(header, 0) == concatenated) {
    return found.empty() ? read_concatenated(header, file) : found;
  }
  if (found.empty()) found = read_image(contents, image, file);
  return found.empty() ? found
                       : text({"has an image for ", name_of(image.target), " that ", found});
}

/// Reads the fatbin that `rest` starts with, and removes it.
inline defect read_fatbin(std::string_view& rest, compiled_file& file) {
  const std::uint32_t least_header = 16;
  if (rest.size() < least_header) return "is truncated: its fatbin header is incomplete";
  const std::uint32_t version = u16_at(rest, 4);
  const std::uint32_t header = u16_at(rest, 6);
  const std::uint64_t size = u64_at(rest, 8);
  if (version != 1) return text({"is a fatbin of version ", version, "; gantry reads version 1"});
  if (header < least_header) return "is corrupt: its fatbin header has a wrong size";
  if (!fits(rest, header, size)) {
    return text({"is truncated: its fatbin declares ", size, " bytes of images, but ",
                 rest.size() - least_header, " follow"});
  }
  for (std::string_view images = rest.substr(header, size); !images.empty();) {
    if (defect found = read_fatbin_image(images, file); !found.empty()) return found;
  }
  rest.remove_prefix(header + size);
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
