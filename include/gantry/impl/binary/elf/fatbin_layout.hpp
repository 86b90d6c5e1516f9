// Where a fatbin's images are, and what their headers say. It reads nothing inside them.
#pragma once

#include <gantry/impl/binary/entry.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::uint64_t least_fatbin_header = 16;
inline constexpr std::uint64_t least_image_header = 64;

constexpr bool is_fatbin(std::string_view bytes) { return u32_at(bytes, 0) == 0xba55ed50; }

/// How an image is stored. Only the driver can undo `other`.
enum class packing : std::uint8_t { none, lz4, zstd, other };

/// One image, which borrows its fatbin's bytes. `image_expander` gives its contents.
struct fatbin_image {
  compiled_image facts;  ///< its format and target, and whether it is compressed
  packing method = packing::none;
  /// `nvcc --concat` compresses several images as one, which then share `stored` and its size.
  std::string_view stored;
  std::uint64_t expanded_size = 0;
  std::uint64_t offset = 0, size = 0;  ///< of this image, in what `stored` expands to
};

constexpr packing packing_with_header(std::string_view header) {
  enum : std::uint64_t { lz4 = 0x2000, zstd = 0x8000, compressed_or_scrambled = 0x1f000 };
  const std::uint64_t flags = u64_at(header, 40) & compressed_or_scrambled;
  if (flags == 0) return packing::none;
  return flags == lz4 ? packing::lz4 : flags == zstd ? packing::zstd : packing::other;
}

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
  image.target.number = u32_at(header, 28);
  image.target.is_virtual = image.format != image_format::cubin;
  if ((flags & family_specific) != 0) image.target.suffix = 'f';
  if ((flags & architecture_specific) != 0) image.target.suffix = 'a';
  return image;
}

/// A listed header has its image's offset in place of its own size. It ends after the source's name
/// and the assembler's options, if it has them, each with a terminator and padding.
constexpr std::uint64_t listed_header_size(std::string_view header) {
  std::uint64_t size = least_image_header;
  for (const std::uint32_t field : {std::uint32_t{32}, u32_at(header, 20)}) {
    const std::uint64_t start = field != 0 ? u32_at(header, field) : 0;
    const std::uint64_t end = (start + u32_at(header, std::uint64_t{field} + 4) + 8) / 8 * 8;
    if (start != 0 && end > size) size = end;
  }
  return size;
}

/// The header of images that were compressed together lists theirs.
inline defect list_concatenated(std::string_view header, fatbin_image image,
                                std::vector<fatbin_image>& images) {
  const std::uint64_t start = u32_at(header, 20);
  std::uint32_t count = u32_at(header, start);
  std::string_view list = slice(header, start + 8, u32_at(header, start + 4) - std::uint64_t{8});
  const bool has_images = count != 0;
  const bool is_compressed = image.facts.compressed;
  std::uint64_t end = 0;
  for (; count != 0 && listed_header_size(list) <= list.size(); --count) {
    image.facts = image_with_header(list);
    image.facts.compressed = is_compressed;
    if (packing_with_header(list) != packing::none) image.method = packing::other;
    image.offset = u32_at(list, 4);
    image.size = u64_at(list, 8);
    if (image.offset < end || image.size > image.expanded_size) break;
    end = image.offset + image.size;
    if (end > image.expanded_size) break;
    images.emplace_back() = image;
    list.remove_prefix(listed_header_size(list));
  }
  if (has_images && count == 0 && list.empty()) return {};
  return "is corrupt, or too new: its list of concatenated images cannot be read";
}

/// Lists the image that `rest` starts with, and removes it.
inline defect take_image(std::string_view& rest, std::vector<fatbin_image>& images) {
  const std::uint32_t header_size = u32_at(rest, 4);
  const std::uint64_t size = u64_at(rest, 8);
  if (header_size < least_image_header || !fits(rest, header_size, size)) {
    return "is corrupt: an image does not fit in its fatbin";
  }
  const std::string_view header = rest.substr(0, header_size);
  fatbin_image image;
  image.facts = image_with_header(header);
  image.method = packing_with_header(header);
  image.stored = rest.substr(header_size, size);
  image.size = image.expanded_size = image.facts.compressed ? u64_at(header, 56) : size;
  rest.remove_prefix(header_size + size);

  if (image.method == packing::lz4 || image.method == packing::zstd) {
    image.stored = slice(image.stored, 0, u32_at(header, 16));
    const bool has_frame = image.method == packing::lz4 || u32_at(image.stored, 0) == 0xfd2fb528;
    if (image.stored.empty() || image.expanded_size >> 32 != 0 || !has_frame) {
      return text({"has an image for ", name_of(image.facts.target),
                   " that is corrupt: its compressed data is malformed"});
    }
  }
  const std::uint32_t concatenated = 0x100;
  if (u16_at(header, 0) == concatenated) return list_concatenated(header, image, images);
  images.emplace_back() = image;
  return {};
}

/// Gives the fatbin that `rest` starts with, and removes it.
inline defect take_fatbin(std::string_view& rest, std::string_view& fatbin) {
  if (rest.size() < least_fatbin_header) return "is truncated: its fatbin header is incomplete";
  const std::uint32_t version = u16_at(rest, 4);
  const std::uint32_t header = u16_at(rest, 6);
  const std::uint64_t size = u64_at(rest, 8);
  if (version != 1) return text({"is a fatbin of version ", version, "; gantry reads version 1"});
  if (header < least_fatbin_header) return "is corrupt: its fatbin header has a wrong size";
  if (!fits(rest, header, size)) {
    return text({"is truncated: its fatbin declares ", size, " bytes of images, but ",
                 rest.size() - least_fatbin_header, " follow"});
  }
  fatbin = rest.substr(0, header + size);
  rest.remove_prefix(fatbin.size());
  return {};
}

/// Appends the images of the fatbin that `bytes` start with.
inline defect list_images(std::string_view bytes, std::vector<fatbin_image>& images) {
  std::string_view fatbin;
  defect found = take_fatbin(bytes, fatbin);
  fatbin.remove_prefix(u16_at(fatbin, 6));
  while (found.empty() && !fatbin.empty()) found = take_image(fatbin, images);
  return found;
}

}  // namespace detail
GANTRY_DETAIL_END
