// What a compiled file says. Every reader produces this and nothing else.
#pragma once

#include <gantry/impl/binary/architecture.hpp>
#include <gantry/signature/record.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A C++ type as some pointers to an element: `const float* const*` is two pointers to `float`.
/// A function pointer is an element.
struct compiled_type {
  std::string spelling;    ///< of the whole type; empty if the type is unknown
  std::string element;     ///< empty if unresolved, as `typename T::type` is in a mangled name
  std::string equivalent;  ///< what `equivalent_element` makes of the element, if anything else
  type_kind kind = type_kind::opaque;  ///< of the element
  std::uint32_t element_size = 0;      ///< 0 if unknown
  std::uint32_t pointers = 0;
  std::uint32_t const_levels = 0;  ///< bit n: what n + 1 dereferences reach is const
  bool is_reference = false;       ///< the outermost pointer is really a reference
};

/// What PTX or a cubin says of a parameter apart from its size.
enum class machine_kind : std::uint8_t {
  unknown,
  integer,  ///< or a pointer that is not marked as one
  floating,
  pointer,
  bytes,  ///< a struct or a 16-bit floating type
};

/// Which of its fields are filled depends on the evidence.
struct compiled_parameter {
  std::uint32_t size = 0;  ///< 0 if unknown
  machine_kind kind = machine_kind::unknown;
  bool has_role = false;
  role what = role::scalar;
  compiled_type type;
  std::string name;
  std::string contracts;  ///< as a descriptor spells them

  std::vector<compiled_parameter> fields;
  int offset = -1;  ///< of a field, as in `field_place`
  int index = -1;
};

/// All 0 if the code requires nothing.
struct required_extents {
  std::uint32_t x = 0, y = 0, z = 0;

  bool operator==(const required_extents&) const = default;
};

enum class entry_kind : std::uint8_t { kernel, host_function };

/// A kernel or a host function. Readers leave what only a mangled name says to `described`.
struct compiled_entry {
  std::string symbol;
  std::string name;  ///< "ns::scale<float>"; empty until `described`
  entry_kind kind = entry_kind::kernel;
  evidence_level evidence = evidence_level::none;  ///< the most that a comparison can reach
  bool has_parameters = false;                     ///< false if the list is unknown, not empty
  std::vector<compiled_parameter> parameters;      ///< a host function's stream is one of them

  architecture target;
  std::uint32_t part = 0;  ///< which of its file's `parts` holds the kernel
  bool is_static = false;  ///< so another part may have another kernel with this symbol
  required_extents block;
  required_extents cluster;
  std::uint32_t max_threads = 0;      ///< 0 if the code sets no bound
  bool needs_cluster = false;         ///< the launch or `cluster` must give a cluster shape
  bool grid_counts_clusters = false;  ///< `__block_size__`, or `.blocksareclusters` in PTX
  bool is_tile = false;               ///< from CUDA Tile, and so launched with a block of 1

  std::uint64_t address = 0;  ///< of a host function, in its file
  bool hidden = false;        ///< a function that is not exported, or a kernel not yet linked
  bool has_record = false;    ///< the parameters are those of a signature record
  compiled_parameter result;
  std::vector<std::string> expects;  ///< from a record
};

enum class file_format : std::uint8_t { cubin, ptx, fatbin, host, archive };

enum class image_format : std::uint8_t { cubin, ptx, other };

/// The device code for one architecture.
struct compiled_image {
  image_format format = image_format::cubin;
  architecture target;
  bool readable = true;
  std::string_view obstacle;  ///< why it is not: "is in a private format"
  bool compressed = false;
  std::uint32_t part = 0;
  std::size_t first_entry = 0;  ///< its kernels are a run of the file's entries
  std::size_t entry_count = 0;
};

/// What the driver loads at once. A cubin, a fatbin or PTX is one part. Host code has a fatbin for
/// each source file, and each is a part.
struct code_part {
  std::size_t offset = 0, size = 0;  ///< in its file's `code`
  bool is_relocatable = false;       ///< from `nvcc -rdc`: nothing can load it before it is linked
};

/// Owns all that it holds, apart from `code`.
struct compiled_file {
  std::string label;  ///< the path, or what messages call bytes in memory
  file_format format = file_format::cubin;
  std::string_view code;  ///< the input without a byte order mark or padding
  std::vector<code_part> parts;
  std::vector<compiled_image> images;
  std::vector<compiled_entry> entries;  ///< a kernel appears once for each image that has it

  bool is_host_code() const {
    return format == file_format::host || format == file_format::archive;
  }
  std::string_view bytes_of(const code_part& part) const {
    return code.substr(part.offset, part.size);
  }

  /// Entries are large, so growing by doubling would add a third to the peak memory. `count` is a
  /// guess from input that may be corrupt, and so is capped.
  void expect_entries(std::size_t count) {
    const std::size_t needed = entries.size() + (count < 65536 ? count : 65536);
    if (needed > 2 * entries.capacity()) entries.reserve(needed);
  }
};

/// CUDA allows 32,764 bytes of parameters, and so no more parameters than that.
inline constexpr std::uint32_t max_parameter_bytes = 32764;

constexpr std::string_view name_of(evidence_level level) {
  if (level == evidence_level::none) return "none";
  if (level == evidence_level::sizes) return "sizes";
  return level == evidence_level::kinds ? "kinds" : "types";
}

constexpr evidence_level least(evidence_level one, evidence_level other) {
  return one < other ? one : other;
}

/// The threads in a block, or 0 if no block can have these extents.
constexpr std::uint32_t threads_in(required_extents block) {
  const std::uint32_t limit = 1024;
  if (block.x > limit || block.y > limit || block.z > limit) return 0;
  return block.x * block.y * block.z;
}

}  // namespace detail
GANTRY_DETAIL_END
