// Reads a signature record, from a file or from a loaded library. docs/internals/abi.md gives the
// layout.
#pragma once

#include <gantry/impl/binary/bytes.hpp>
#include <gantry/impl/binary/entry.hpp>
#include <gantry/signature/record.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The fields of one block, in order. Those that a later release appends are never asked for.
class record_fields {
 public:
  /// `sound` is cleared when a field is missing, here or in a block inside.
  record_fields(std::string_view bytes, bool& sound) : rest_(bytes), sound_(sound) {}

  std::string_view take(std::uint64_t size) {
    const std::string_view taken = slice(rest_, 0, size);
    sound_ = sound_ && taken.size() == size;
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::uint32_t u32() { return u32_at(take(4), 0); }
  std::uint64_t u64() { return u64_at(take(8), 0); }
  std::string_view words() { return take(u32()); }
  record_fields block() { return {words(), sound_}; }

  /// Takes the next block, without its mark, if there is one that has this mark.
  bool marked_block(std::string_view mark, std::string_view& contents) {
    if (slice(rest_, 4, mark.size()) != mark) return false;
    contents = words();
    return consume(contents, mark);
  }
  record_fields inside(std::string_view contents) { return {contents, sound_}; }
  bool is_sound() const { return sound_; }

  /// A 128-bit bound in decimal. Every bound fits in 64 bits of one signedness or the other.
  std::string bound() {
    const std::uint64_t low = u64();
    return u64() == 0 ? text({low}) : text({static_cast<std::int64_t>(low)});
  }

 private:
  std::string_view rest_;
  bool& sound_;
};

inline void read_recorded_type(record_fields fields, compiled_parameter& parameter) {
  compiled_type& type = parameter.type;
  parameter.size = fields.u32();
  type.pointers = fields.u32();
  type.const_levels = fields.u32();
  const std::uint32_t kind = fields.u32();
  type.element_size = fields.u32();
  type.spelling = fields.words();
  type.element = fields.words();
  type.equivalent = fields.words();
  if (kind <= static_cast<std::uint32_t>(type_kind::opaque)) {
    type.kind = static_cast<type_kind>(kind);
  } else {
    type.element.clear();  // a kind from a later release cannot be compared
  }
}

inline void append_contract(std::string& out, pieces contract) {
  if (!out.empty()) out += ", ";
  append(out, contract);
}

/// Turns "n,14" into `shape<"n", 14>`.
inline void append_extents(std::string& out, std::string_view contract, std::string_view extents) {
  if (extents.empty()) return;
  append_contract(out, {contract, "<"});
  do {
    std::size_t end = 0;
    for (int depth = 0; end < extents.size() && (extents[end] != ',' || depth > 0); ++end) {
      depth += extents[end] == '(' ? 1 : extents[end] == ')' ? -1 : 0;
    }
    const std::string_view one = extents.substr(0, end);
    extents.remove_prefix(end);
    const char* quote =
        one.find_first_not_of("0123456789", one.starts_with('-') ? 1 : 0) == std::string_view::npos
            ? ""
            : "\"";
    append(out, {quote, one, quote, extents.empty() ? ">" : ", "});
  } while (consume(extents, ","));
}

inline void read_recorded_parameter(record_fields fields, compiled_parameter& parameter,
                                    bool is_field = false) {
  parameter.name = fields.words();
  const std::uint32_t what = fields.u32();
  parameter.has_role = what <= static_cast<std::uint32_t>(role::host);
  if (parameter.has_role) parameter.what = static_cast<role>(what);
  read_recorded_type(fields.block(), parameter);

  const std::uint32_t flags = fields.u32();
  const std::uint32_t alignment = fields.u32();
  const std::uint64_t multiple = fields.u64();
  const std::string lowest = fields.bound();
  const std::string highest = fields.bound();
  std::string& out = parameter.contracts;
  append_extents(out, "shape", fields.words());
  append_extents(out, "strides", fields.words());
  append_extents(out, "bytes", fields.words());
  if (alignment > 1) append_contract(out, {"aligned<", alignment, ">"});
  if (multiple > 1) append_contract(out, {"multiple_of<", multiple, ">"});
  if ((flags & record_format::has_range) != 0) {
    append_contract(out, {"in_range<", lowest, ", ", highest, ">"});
  }
  if ((flags & record_format::nullable) != 0) append_contract(out, {"nullable"});
  if ((flags & record_format::index32) != 0) append_contract(out, {"index32"});
  if ((flags & record_format::no_alias) != 0) append_contract(out, {"no_alias"});

  for (std::string_view block;
       !is_field && fields.is_sound() && fields.marked_block(record_format::field_mark(), block);) {
    record_fields place = fields.inside(block);
    compiled_parameter& field = parameter.fields.emplace_back();
    field.offset = static_cast<int>(place.u32());
    field.index = static_cast<int>(place.u32());
    read_recorded_parameter(place.block(), field, true);
  }
}

inline void read_expects(record_fields fields, compiled_entry& function) {
  for (std::uint32_t left = fields.u32(); left > 0 && fields.is_sound(); --left) {
    const bool is_condition = fields.u32() == demand::truth;
    const std::string_view formula = fields.words();
    if (is_condition) function.expects.emplace_back(formula);
  }
}

/// A `cudaStream_t`, as a parameter of the callee.
inline void describe_stream(compiled_parameter& parameter) {
  parameter.size = sizeof(void*);
  parameter.type.spelling = "CUstream_st*";
  parameter.type.element = "CUstream_st";
  parameter.type.pointers = 1;
}

/// Gives `function` the record's parameters and result.
inline defect read_record(std::string_view bytes, compiled_entry& function) {
  if (!bytes.starts_with(record_format::magic())) return "is not a signature record";
  const std::uint32_t size = u32_at(bytes, 8);
  const std::uint32_t version = u32_at(bytes, 12);
  if (size < record_format::header_size || size > bytes.size()) return "is truncated";
  if (version != record_format::version) {
    return text({"has format version ", version, ", and this release of gantry reads version ",
                 record_format::version});
  }
  bool sound = true;
  record_fields fields(bytes.substr(0, size).substr(record_format::header_size), sound);
  record_fields summary = fields.block();
  const std::uint32_t count = summary.u32();
  const std::uint32_t stream = summary.u32();
  const bool has_stream = stream != ~0U;
  if (count > max_parameter_bytes || (has_stream && stream > count)) return "is corrupt";
  read_recorded_type(summary.block(), function.result);

  function.parameters.clear();
  for (std::uint32_t i = 0; sound && i < count + (has_stream ? 1 : 0); ++i) {
    compiled_parameter& parameter = function.parameters.emplace_back();
    if (i == stream) {
      describe_stream(parameter);
    } else {
      read_recorded_parameter(fields.block(), parameter);
    }
  }
  function.expects.clear();
  if (std::string_view block; fields.marked_block(record_format::demands_mark(), block)) {
    read_expects(fields.inside(block), function);
  }
  if (!sound) return "is corrupt: a field ends past its block";
  function.kind = entry_kind::host_function;
  function.evidence = evidence_level::types;
  function.has_parameters = true;
  function.has_record = true;
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
