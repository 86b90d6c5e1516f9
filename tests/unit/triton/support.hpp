// What the unit tests of Triton kernels share.
#pragma once

#include <fstream>
#include <sstream>

#include "support/stand_ins.hpp"
#include "support/triton_signatures.hpp"

namespace gantry_test {

namespace fs = std::filesystem;
using gantry::errc;
using gantry::triton::load, gantry::triton::try_load;
using kernels::fixture;

inline std::string read_file(const fs::path& file) {
  std::stringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::string replaced(std::string words, std::string_view old, std::string_view with) {
  REQUIRE(words.find(old) != std::string::npos);
  for (std::size_t at = 0; (at = words.find(old, at)) != std::string::npos; at += with.size()) {
    words.replace(at, old.size(), with);
  }
  return words;
}

/// A fixture in a temporary folder whose name has spaces.
struct copied_entry {
  fs::path folder;

  explicit copied_entry(const char* entry) {
    std::string name = (fs::temp_directory_path() / "gantry [copy] é XXXXXX").string();
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder = name;
    for (const auto& file : fs::directory_iterator(fixture(entry))) {
      write(file.path().filename(), read_file(file));
    }
  }
  copied_entry(const copied_entry&) = delete;
  copied_entry& operator=(const copied_entry&) = delete;
  ~copied_entry() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::string read(const fs::path& name) const { return read_file(folder / name); }
  void write(const fs::path& name, std::string_view bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
  }
  void edit(const fs::path& name, std::string_view old, std::string_view with) const {
    write(name, replaced(read(name), old, with));
  }
  void take(const fs::path& name, const char* from) const {
    write(name, read_file(fixture(from) / name));
  }
  gantry::status status() const {
    gantry::detail::triton_entry entry;
    return gantry::detail::read_triton_entry(folder, entry);
  }
};

/// Equal for entries that launch alike.
inline std::uint64_t seal_of(const fs::path& path) {
  gantry::detail::triton_entry entry;
  check_ok(gantry::detail::read_triton_entry(path, entry));
  return gantry::detail::triton_seal(entry.kernel, entry.cubin);
}

}  // namespace gantry_test
