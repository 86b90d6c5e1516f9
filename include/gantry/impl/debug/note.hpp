// A copy of one launch that outlives its arguments and its code. Taking one must be cheap, so it
// only packs bytes; words come when the note is read.
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/impl/debug/interface.hpp>
#include <gantry/launcher/fields.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct argument_note {
  role what;
  number_format format;
  bool has_extent;       ///< the descriptor says how much of the buffer is used
  bool is_inside_block;  ///< its allocation holds more than the buffer, as a pool's block does
  bool holds_pointers;   ///< the buffer's elements are pointers
  int rank;              ///< if above 0, as many extents and strides follow
  std::uint64_t bits;    ///< the address, or a value of up to 8 bytes
  std::int64_t length;
  allocation memory;
  int owner = -1, index = -1;  ///< of a field, as in `field_place`
  bool has_fields = false;
  bool is_opaque = false;  ///< a struct that has none
};

struct launch_note {
  std::uint64_t number = 0;
  std::uint64_t parent = 0;  ///< the host function that made this launch, if one did
  CUstream stream = nullptr;
  pthread_t thread = {};
  config_data config;
  bool is_kernel = false;
  bool asked_again = false;  ///< the driver was asked whether its buffers were still allocated
  unsigned line = 0;
  int argument_count = 0;
  /// The name, file and origin; then each argument's name, note, extents and strides.
  /// Every text follows its length.
  std::string packed;

  bool shares_stream(const launch_note& other) const {
    const auto handle = [](CUstream one) { return one != nullptr ? one : cudaStreamLegacy; };
    return handle(stream) == handle(other.stream) &&
           (stream != cudaStreamPerThread || pthread_equal(thread, other.thread) != 0);
  }
};

/// Packs into memory that is large enough.
struct note_writer {
  char* at;

  void put(const void* bytes, std::size_t size) {
    __builtin_memcpy(at, bytes, size);
    at += size;
  }
  void put(std::string_view words) {
    const std::size_t size = words.size();
    put(&size, sizeof size);
    at += words.copy(at, size);
  }
};

/// Whether the checks had a number to compare the buffer's size with.
inline bool has_known_extent(const parameter_description& parameter, const call& made,
                             const dimension_values& values) {
  if (parameter.bytes != nullptr && values.size(*parameter.bytes) != unstated) return true;
  if (parameter.has_volume && !made.signature.has_free_dimensions)
    return parameter.volume.coefficient != 0;
  return declared_footprint(parameter, values).ahead != unstated;
}

inline bool is_inside_block(const parameter_description& parameter, const buffer_argument& buffer,
                            const dimension_values& values) {
  if (buffer.memory.kind < memory_kind::known) return false;
  const footprint used =
      buffer.span.ahead != unstated ? buffer.span : declared_footprint(parameter, values);
  const auto bytes = [&](std::int64_t length) {
    return static_cast<std::uintptr_t>(saturated_product(length, buffer.element_size));
  };
  return buffer.address - buffer.memory.begin > bytes(used.behind) ||
         (used.ahead > 0 && buffer.memory.end - buffer.address > bytes(used.ahead));
}

inline void pack_argument(note_writer& out, const call& made, int index,
                          const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const type_description& type = *parameter.type;
  argument_note kept = {
      parameter.what, {type.kind, type.size}, false, false, false, 0, 0, unstated, {}};
  if (type.size <= 8) kept.bits = load_bits(made.arguments[index], type);
  if (made.arguments[index] == &no_view) {
    kept.bits = 0;
  } else if (is_buffer(parameter.what)) {
    kept.has_extent = has_known_extent(parameter, made, values);
    kept.rank = made.buffer(index).rank;
    kept.length = made.buffer(index).span.ahead;
    kept.memory = made.buffer(index).memory;
    kept.is_inside_block = is_inside_block(parameter, made.buffer(index), values);
  }
  kept.holds_pointers = type.pointee != nullptr && type.pointee->kind == type_kind::pointer;
  kept.owner = parameter.place.owner;
  kept.index = parameter.place.index;
  kept.has_fields = parameter.has(contract_kind::field);
  kept.is_opaque = type.kind == type_kind::opaque && !kept.has_fields;
  out.put(parameter.name);
  out.put(&kept, sizeof kept);
  if (kept.rank <= 0) return;
  const auto& tensor = *static_cast<const tensor_argument*>(made.arguments[index]);
  out.put(tensor.extents, sizeof(std::int64_t) * static_cast<std::size_t>(kept.rank));
  out.put(tensor.strides, sizeof(std::int64_t) * static_cast<std::size_t>(kept.rank));
}

/// Replaces what `note` held, and reuses its memory.
GANTRY_DETAIL_HOT inline void take_note(const debugged_work& work, launch_note& note) {
  const call& made = work.made;
  const bool is_foreign = foreign_caller.line != 0;
  note.stream = work.stream;
  note.thread = pthread_self();
  note.is_kernel = work.config != nullptr;
  if (note.is_kernel) note.config = *work.config;
  note.asked_again = (debug_modes() & pointers_mode) != 0;
  note.line = is_foreign ? foreign_caller.line : made.where.line();
  note.argument_count = made.signature.parameter_count;

  const std::string name = made.target.name(made.target);
  const std::string_view texts[] = {
      name, is_foreign ? foreign_caller.file : made.where.file_name(),
      made.target.origin != nullptr ? made.target.origin(made.target) : ""};
  std::size_t room = 0;
  for (const std::string_view words : texts) room += sizeof room + words.size();
  for (int i = 0; i < note.argument_count; ++i) {
    room += sizeof room + made.signature.parameters[i].name.size() + sizeof(argument_note) +
            sizeof(std::int64_t) * 2 * max_rank;
  }
  if (note.packed.size() < room) note.packed.resize(room);

  note_writer out = {note.packed.data()};
  for (const std::string_view words : texts) out.put(words);
  const dimension_values values(made);
  for (int i = 0; i < note.argument_count; ++i) pack_argument(out, made, i, values);
}

/// Unpacks a note, in the order in which it was packed.
class note_reader {
  const char* at_;

 public:
  GANTRY_DETAIL_COLD explicit note_reader(const launch_note& note)
      : at_(note.packed.data()), name(word()), file(word()), origin(word()) {}

  /// Moves on to the next argument.
  GANTRY_DETAIL_COLD void advance() {
    parameter = word();
    take(&argument, sizeof argument);
    if (argument.rank <= 0) return;
    take(extents, sizeof(std::int64_t) * static_cast<std::size_t>(argument.rank));
    take(strides, sizeof(std::int64_t) * static_cast<std::size_t>(argument.rank));
  }

  std::string_view name, file, origin, parameter;
  argument_note argument = {};
  std::int64_t extents[max_rank] = {}, strides[max_rank] = {};

 private:
  std::string_view word() {
    std::size_t size = 0;
    take(&size, sizeof size);
    return {std::exchange(at_, at_ + size), size};
  }
  void take(void* out, std::size_t size) {
    __builtin_memcpy(out, at_, size);
    at_ += size;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
