// Gives the contents of a fatbin's images, expanding compressed ones with libzstd or liblz4.
#pragma once

#include <dlfcn.h>

#include <gantry/impl/binary/elf/fatbin_layout.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Each is null if its library is not installed.
struct decompressors {
  std::size_t (*zstd)(void* out, std::size_t room, const void* in, std::size_t size);
  int (*lz4)(const char* in, char* out, int size, int room);
};

inline void* system_function(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? dlsym(handle, symbol) : nullptr;
}

/// Found when the first compressed image is met, so that no program links to either library.
inline decompressors& installed_decompressors() {
  static decompressors found = {
      reinterpret_cast<decltype(found.zstd)>(system_function("libzstd.so.1", "ZSTD_decompress")),
      reinterpret_cast<decltype(found.lz4)>(system_function("liblz4.so.1", "LZ4_decompress_safe"))};
  return found;
}

inline constexpr std::uint64_t max_expanded_image = std::uint64_t{1} << 30;

/// Expands the images of one file, one at a time. Together they may reach 16 MiB and 256 times the
/// file's size, so that the work stays in proportion to it.
class image_expander {
 public:
  explicit image_expander(std::uint64_t file_size) : left_((16U << 20) + 256 * file_size) {}
  image_expander(const image_expander&) = delete;
  image_expander& operator=(const image_expander&) = delete;
  ~image_expander() { delete[] room_; }

  /// Why only the driver can read an image that may be sound; empty if gantry can too.
  std::string_view obstacle(const fatbin_image& image) const {
    if (image.facts.format == image_format::other || image.method == packing::other) {
      return "is in a private format";
    }
    if (image.method == packing::none || image.stored.data() == source_) return {};
    if (image.method == packing::zstd && installed_decompressors().zstd == nullptr) {
      return "is compressed, and libzstd.so.1 is not installed";
    }
    if (image.method == packing::lz4 && installed_decompressors().lz4 == nullptr) {
      return "is compressed, and liblz4.so.1 is not installed";
    }
    if (image.expanded_size > max_expanded_image || image.stored.size() > max_expanded_image) {
      return "would expand past the limit of 1 GiB";
    }
    return image.expanded_size > left_ ? "would expand past the limit of 256 times the file" : "";
  }

  /// `contents` last until the next call.
  defect expand(const fatbin_image& image, std::string_view& contents) {
    if (const std::string_view why = obstacle(image); !why.empty()) return defect(why);
    std::string_view all = image.stored;
    if (image.method != packing::none) {
      if (defect found = decompress(image); !found.empty()) return found;
      all = {room_, image.expanded_size};
    }
    contents = slice(all, image.offset, image.size);
    return {};
  }

 private:
  /// Images that were compressed together are expanded once.
  defect decompress(const fatbin_image& image) {
    const std::string_view in = image.stored;
    const std::size_t size = image.expanded_size;
    if (in.data() == source_) return {};
    source_ = nullptr;
    left_ -= size;
    delete[] room_;
    // Not cleared, so a header that overstates the size costs no memory.
    room_ = new (std::nothrow) char[size];
    if (room_ == nullptr) return text({"expands to ", size, " bytes, and no memory is left"});

    const decompressors& call = installed_decompressors();
    const std::size_t made =
        image.method == packing::zstd
            ? call.zstd(room_, size, in.data(), in.size())
            : static_cast<std::size_t>(
                  call.lz4(in.data(), room_, static_cast<int>(in.size()), static_cast<int>(size)));
    if (made != size) return "is corrupt: its compressed data is malformed";
    source_ = in.data();
    return {};
  }

  std::uint64_t left_;
  char* room_ = nullptr;
  const char* source_ = nullptr;  ///< of what `room_` holds
};

}  // namespace detail
GANTRY_DETAIL_END
