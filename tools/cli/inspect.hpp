// The two forms in which `gantry inspect` prints a file.
#pragma once

#include <gantry/impl/binary/binary.hpp>
#include <gantry/triton/description.hpp>

#include "command.hpp"

namespace gantry_tool {

using namespace gantry::detail;

/// What a Triton entry says beyond its code.
struct triton_facts {
  gantry::triton::description kernel;
  std::string version;
  std::string cubin;
};

/// Whether a path names a cubin with no JSON beside it, which can be listed but not launched as
/// Triton's.
bool is_cubin_without_metadata(const std::string& path);

/// Reads it as a cubin whose one kernel has the parameters that a caller passes.
gantry::status read_triton(const std::string& path, compiled_file& file, triton_facts& facts);

/// What the options select from a file.
struct listing {
  const compiled_file& file;
  std::string_view name_part;
  std::uint32_t capability;
  bool with_hidden;
  const triton_facts* triton;  ///< null for any other file

  bool selects(const compiled_image& image) const {
    return capability == 0 || runs_on(image.target, capability);
  }

  /// Describes one entry at a time, since a large library has hundreds of thousands.
  template <class Visitor>
  void for_each_kernel(const compiled_image& image, Visitor visit) const {
    for (std::size_t i = 0; i < image.entry_count; ++i) {
      offer(file.entries[image.first_entry + i], visit);
    }
  }

  template <class Visitor>
  void for_each_function(Visitor visit) const {
    for (const compiled_entry& read : file.entries) {
      if (read.kind == entry_kind::host_function && (with_hidden || !read.hidden)) {
        offer(read, visit);
      }
    }
  }

  template <class Visitor>
  void offer(const compiled_entry& read, Visitor& visit) const {
    const compiled_entry entry = described(read);
    if (contains(entry.name, name_part) || entry.symbol == name_part) visit(entry);
  }
};

constexpr const char* word_for(image_format format) {
  constexpr const char* words[] = {"cubin", "ptx", "other"};
  return words[static_cast<int>(format)];
}

constexpr const char* word_for(role what) { return role_names[static_cast<int>(what)]; }

void print_text(const listing& selected);
void print_json(const listing& selected);

}  // namespace gantry_tool
