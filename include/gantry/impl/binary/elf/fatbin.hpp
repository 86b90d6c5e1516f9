// Reads a fatbin: the same kernels as several images, each a cubin or PTX, compressed or not.
#pragma once

#include <gantry/impl/binary/elf/cubin.hpp>
#include <gantry/impl/binary/ptx/reader.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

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

/// Reads the image that `rest` starts with, and removes it.
inline defect read_fatbin_image(std::string_view& rest, compiled_file& file) {
  enum : std::uint64_t {
    least_header = 64,
    any_compression = 0xf000,
    lz4 = 0x2000,
    zstd = 0x8000,
    scrambled = 0x10000,
    architecture_specific = 0x100000,
    family_specific = 0x200000,
  };
  const std::uint32_t kind = u16_at(rest, 0);
  const std::uint32_t header = u32_at(rest, 4);
  const std::uint64_t size = u64_at(rest, 8);
  if (header < least_header || !fits(rest, header, size)) {
    return "is corrupt: an image does not fit in its fatbin";
  }
  const std::uint64_t flags = u64_at(rest, 40);
  const std::string_view contents = rest.substr(header, size);

  compiled_image image;
  image.format = kind == 1   ? image_format::ptx
                 : kind == 2 ? image_format::cubin
                             : image_format::other;
  image.compressed = (flags & any_compression) != 0;
  image.readable =
      image.format != image_format::other && !image.compressed && (flags & scrambled) == 0;
  image.target.number = u32_at(rest, 28);
  image.target.is_virtual = image.format != image_format::cubin;
  if ((flags & family_specific) != 0) image.target.suffix = 'f';
  if ((flags & architecture_specific) != 0) image.target.suffix = 'a';

  defect found;
  if ((flags & (lz4 | zstd)) != 0) {
    const std::uint32_t packed = u32_at(rest, 16);
    const bool has_frame =
        (flags & (zstd | scrambled)) != zstd || u32_at(contents, 0) == 0xfd2fb528;
    if (packed == 0 || packed > size || u64_at(rest, 56) >> 32 != 0 || !has_frame) {
      found = "is corrupt: its compressed data is malformed";
    }
  }
  if (found.empty()) found = read_image(contents, image, file);
  rest.remove_prefix(header + size);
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
