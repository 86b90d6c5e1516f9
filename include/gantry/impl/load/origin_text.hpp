// Words the origin of some code from its bytes.
#pragma once

#include <sys/stat.h>

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/body.hpp>
#include <gantry/impl/load/origin.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The CRC that the POSIX `cksum` command prints, so that a user can find the file.
GANTRY_DETAIL_COLD inline std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t table[256];
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t rest = byte << 24;
    for (int bit = 0; bit < 8; ++bit) rest = (rest << 1) ^ ((rest >> 31) * 0x04C11DB7);
    table[byte] = rest;
  }
  std::uint32_t crc = 0;
  for (const char byte : bytes) {
    crc = (crc << 8) ^ table[(crc >> 24) ^ static_cast<unsigned char>(byte)];
  }
  for (std::size_t size = bytes.size(); size != 0; size >>= 8) {
    crc = (crc << 8) ^ table[(crc >> 24) ^ (size & 0xFF)];
  }
  return ~crc;
}

/// The printable text that follows `mark`. A file built with gantry also holds the mark alone.
GANTRY_DETAIL_COLD inline std::string_view words_after(std::string_view bytes,
                                                       std::string_view mark) {
  for (std::size_t at = bytes.find(mark); at != std::string_view::npos;
       at = bytes.find(mark, at + 1)) {
    const std::string_view rest = bytes.substr(at + mark.size(), 80);
    std::size_t length = 0;
    while (length < rest.size() && rest[length] >= ' ' && rest[length] <= '~') ++length;
    if (length != 0) return rest.substr(0, length);
  }
  return {};
}

GANTRY_DETAIL_COLD inline std::string origin_text(std::string_view label, std::string_view bytes,
                                                  std::string_view compiler) {
  std::string compilers(compiler);
  const auto add = [&](pieces name) {
    append(compilers, {compilers.empty() ? "" : " and ", text(name)});
  };
  const std::string_view cuda = words_after(bytes, "Cuda compilation tools, release ");
  if (!cuda.empty()) {
    add({"CUDA ", cuda});
  } else if (bytes.starts_with("\177ELF") && bytes.size() >= 64 && u16_at(bytes, 18) == 190 &&
             bytes[8] == 7) {
    // A cubin of ELF ABI 7 has the toolkit's release in place of the ELF version.
    add({"CUDA ", u32_at(bytes, 20) / 10, ".", u32_at(bytes, 20) % 10});
  }
  if (const auto clang = words_after(bytes, "clang version "); !clang.empty()) {
    add({"clang ", clang});
  }
  if (const auto gcc = words_after(bytes, "GCC: "); !gcc.empty()) add({"GCC ", gcc});
  return text(
      {"'", label, "', cksum ", checksum(bytes), " ", bytes.size(), ", built by ",
       compilers.empty() ? std::string_view("a compiler that it does not name") : compilers});
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY std::string_view code_origin::of_bytes(
    std::string_view label, std::string_view bytes, std::string_view compiler) const {
  const lock guard(guard_);
  if (words_.empty()) words_ = origin_text(label, bytes, compiler);
  return words_;
}

/// Changes when the file is written or replaced.
GANTRY_DETAIL_COLD inline std::string file_stamp(const std::string& path) {
  struct ::stat facts = {};
  if (::stat(path.c_str(), &facts) != 0) return {};
  return text(
      {facts.st_ino, " ", facts.st_size, " ", facts.st_mtim.tv_sec, " ", facts.st_mtim.tv_nsec});
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY void code_origin::note_file(const std::string& path) {
  stamp_ = file_stamp(path);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY std::string_view code_origin::of_file(
    const std::string& path) const {
  const lock guard(guard_);
  if (!words_.empty()) return words_;
  mapped_file file;
  words_ = file_stamp(path) == stamp_ && file.open(path).ok()
               ? origin_text(path, file.bytes(), {})
               : text({"'", path, "', which has changed since it was loaded"});
  return words_;
}

}  // namespace detail
GANTRY_DETAIL_END
