// Makes each reader's first inputs from compiled files and Triton cache entries.
#pragma once

#include <gantry/bounds/parse.hpp>

#include "build_folder.hpp"
#include "triton_entry.hpp"

namespace gantry_fuzz {

inline std::string contents_of(const fs::path& path) {
  mapped_file mapping;
  return mapping.open(path.string()).ok() ? std::string(mapping.bytes()) : std::string();
}

/// Fills one folder for each reader.
class seed_writer {
 public:
  explicit seed_writer(fs::path root) : root_(std::move(root)) {}

  /// Ignores a file that no reader takes.
  void add_file(const fs::path& path) const {
    const std::string bytes = contents_of(path);
    if (path.filename() == ait::model_file) add_folder(bytes, path.parent_path());
    compiled_file file;
    if (!read_compiled(bytes, "seed", reading::everything, file).ok()) return;
    const char* readers[] = {"cubin", "ptx", "fatbin", "elf", "archive"};
    add(readers[static_cast<int>(file.format)], bytes);
    for (const compiled_entry& entry : file.entries) add("symbol", entry.symbol);
    if (file.format == file_format::host) add_records(bytes);
    add_kernels(file.format == file_format::ptx ? bytes : embedded_ptx(bytes), file);
    if (fs::exists(packed_entry::path_of(packed_entry::json, entry_stem(path))) &&
        file.format == file_format::cubin) {
      packed_entry packed;
      for (std::size_t i = 0; i < packed_entry::part_count; ++i) {
        packed.parts[i] = contents_of(packed_entry::path_of(i, entry_stem(path)));
      }
      add("triton", packed.joined());
    }
  }

 private:
  void add_kernels(std::string_view ptx, const compiled_file& file) const {
    for (const compiled_entry& entry : file.entries) {
      std::string alone;
      if (extract_kernel(ptx, entry.symbol, alone).empty()) add("rewriter", alone);
    }
  }

  void add_folder(const std::string& header, const fs::path& folder) const {
    std::string packed = header + '\f' + contents_of(folder / ait::container_file) + '\f';
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
      if (is_digit(file.stem().string().back())) packed += contents_of(file);
    }
    add("folder", packed);
  }

  void add_records(std::string_view library) const {
    for (std::size_t at = 0; (at = library.find(record_format::magic(), at)) < library.size();
         ++at) {
      add("record", slice(library, at, u32_at(library, at + 8)));
    }
  }

  void add(const char* reader, std::string_view bytes) const {
    content_hash hash;
    hash.add_text(bytes);
    fs::create_directories(root_ / reader);
    write_file(root_ / reader / text({hash.value()}), bytes);
  }

  fs::path root_;
};

}  // namespace gantry_fuzz
