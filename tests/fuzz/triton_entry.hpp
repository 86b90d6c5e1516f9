// A Triton cache entry as one input: its files in a fixed order, with a mark between them.
#pragma once

#include <array>
#include <fstream>
#include <gantry/triton/entry.hpp>

#include "properties.hpp"

namespace gantry_fuzz {

namespace fs = std::filesystem;

inline void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  out << bytes << std::flush;
  require(out.good(), "the fuzzer can write its files");
}

/// An empty part is a file that the entry does not have.
struct packed_entry {
  enum part : std::size_t { json, ttir, source, ptx, group, cubin, part_count };
  static constexpr std::string_view mark = "\n-- next file --\n";

  std::array<std::string, part_count> parts;

  packed_entry() = default;
  explicit packed_entry(std::string_view rest) {
    for (std::string& each : parts) {
      each = rest.substr(0, rest.find(mark));
      rest.remove_prefix(each.size());
      consume(rest, mark);
    }
  }

  std::string joined() const {
    std::string bytes;
    for (const std::string& each : parts) append(bytes, {each, mark});
    return bytes;
  }

  static fs::path path_of(std::size_t index, const fs::path& stem) {
    const char* extensions[] = {".json", ".ttir", ".source", ".ptx", ".json", ".cubin"};
    return stem.parent_path() /
           text({index == group ? "__grp__" : "", stem.filename().string(), extensions[index]});
  }
};

/// The sanitizer cannot see a read past the end of a mapped file, but can past that of a copy.
inline void read_copies(const packed_entry& packed) {
  for (const std::size_t index : {packed_entry::ttir, packed_entry::source}) {
    const std::vector<char> copy(packed.parts[index].begin(), packed.parts[index].end());
    ir_function function;
    std::vector<gantry::triton::parameter> parameters;
    if (read_ir_function({copy.data(), copy.size()}, function).empty()) {
      read_parameters(function, parameters);
    }
  }
}

inline void check_triton_entry(std::string_view bytes) {
  static const struct scratch_folder {
    std::string path = (fs::temp_directory_path() / "gantry-fuzz-XXXXXX").string();
    scratch_folder() { require(::mkdtemp(path.data()) != nullptr, "the fuzzer has a folder"); }
    ~scratch_folder() { fs::remove_all(path); }
  } folder;

  const packed_entry packed(bytes);
  read_copies(packed);
  for (std::size_t i = 0; i < packed_entry::part_count; ++i) {
    // The one seed with a group file has this name.
    const fs::path path = packed_entry::path_of(i, fs::path(folder.path) / "bias_transpose");
    fs::remove(path);
    if (!packed.parts[i].empty()) write_file(path, packed.parts[i]);
  }
  triton_entry entry;
  const gantry::status outcome = read_triton_entry(folder.path, entry);
  if (!outcome.ok()) return check_refusal(outcome, folder.path, bytes.size());

  require(check_description(entry.kernel).empty(), "a generated header could bind the entry");
  triton_abi abi;
  abi.lay_out(entry.kernel);
  require(abi.sources.size() <= max_triton_parameters, "a launch has room for the parameters");
  require(contradiction(entry.kernel, abi, entry.code).empty(), "the entry agrees with its cubin");
  evidence_level evidence = evidence_level::none;
  static_cast<void>(verify(*signatures[0], compiled_form(entry.kernel), "input", {}, evidence));
}

}  // namespace gantry_fuzz
