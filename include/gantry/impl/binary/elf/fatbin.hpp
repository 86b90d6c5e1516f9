// Reads a fatbin: the same kernels as several images, each a cubin or PTX, compressed or not.
#pragma once

#include <gantry/impl/binary/elf/cubin.hpp>
#include <gantry/impl/binary/elf/embedded.hpp>
#include <gantry/impl/binary/elf/expand.hpp>
#include <gantry/impl/binary/ptx/reader.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// `bytes` are inside the file's `code`.
inline void add_part(std::string_view bytes, bool is_relocatable, compiled_file& file) {
  const auto offset = static_cast<std::size_t>(bytes.data() - file.code.data());
  file.parts.emplace_back() = {offset, bytes.size(), is_relocatable};
}

/// Appends an image to the file's last part, with its kernels if it is readable.
inline defect read_image(std::string_view bytes, compiled_image image, compiled_file& file) {
  defect found;
  image.part = static_cast<std::uint32_t>(file.parts.size() - 1);
  image.first_entry = file.entries.size();
  if (image.readable && image.format == image_format::ptx) {
    // A fatbin may offer PTX for a newer architecture than its text names.
    const architecture offered = image.target;
    found = ptx_reader(bytes).read(file, image.target);
    if (offered.number > image.target.number) image.target = offered;
  } else if (image.readable) {
    found = is_cubin(bytes) ? cubin_reader(bytes).read(file, image.target) : "is not a cubin";
  }
  image.entry_count = file.entries.size() - image.first_entry;
  for (std::size_t i = image.first_entry; i < file.entries.size(); ++i) {
    file.entries[i].target = image.target;
    file.entries[i].part = image.part;
    file.entries[i].hidden = file.parts.back().is_relocatable;
  }
  file.images.emplace_back() = image;
  return found;
}

/// Appends a fatbin to `file` as a part, with its images and kernels.
inline defect read_fatbin(const embedded_fatbin& fatbin, image_expander& expander,
                          compiled_file& file) {
  std::vector<fatbin_image> images;
  if (defect found = list_images(fatbin.bytes, images); !found.empty()) return found;
  add_part(fatbin.bytes, fatbin.is_relocatable, file);
  for (const fatbin_image& stored : images) {
    compiled_image image = stored.facts;
    image.obstacle = expander.obstacle(stored);
    image.readable = image.obstacle.empty();
    std::string_view contents;
    defect found = image.readable ? expander.expand(stored, contents) : "";
    if (found.empty()) found = read_image(contents, image, file);
    if (!found.empty()) return text({"has an image for ", name_of(image.target), " that ", found});
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
