// A note of a launch in words, for the log and for the report of a fault.
#pragma once

#include <gantry/impl/check/config.hpp>
#include <gantry/impl/check/extent.hpp>
#include <gantry/impl/check/number.hpp>
#include <gantry/impl/debug/note.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline void append_buffer(std::string& out, const note_reader& read) {
  const argument_note& buffer = read.argument;
  if (buffer.rank > 0) {
    append(out, {", shape ", tuple_text(read.extents, buffer.rank), ", strides ",
                 tuple_text(read.strides, buffer.rank)});
  } else if (buffer.length != unstated) {
    append(out, {", ", buffer.length, " elements"});
  }
  if (buffer.memory.kind < memory_kind::known) return;
  append(out, {", at byte ", buffer.bits - buffer.memory.begin, " of an allocation of ",
               buffer.memory.end - buffer.memory.begin, " on device ", buffer.memory.device});
}

/// "2" of an argument, and "1 field 'q'" of a field.
GANTRY_DETAIL_COLD inline std::string position_text(int position, const note_reader& read) {
  const argument_note& one = read.argument;
  if (one.owner < 0) return text({position});
  const std::string field = field_text(read.parameter, one.index);
  return text({one.owner + 1, field.empty() ? "'s buffer" : " ", field});
}

/// Whether it is the field of a span or a tensor map that came with no view.
inline bool is_absent(const note_reader& read) {
  return read.argument.owner >= 0 && read.parameter.empty() && read.argument.bits == 0;
}

/// "2 'x' = 0x7f00, 8 elements, ..." of the argument that `read` is at.
GANTRY_DETAIL_COLD inline void append_argument(std::string& out, int position,
                                               const note_reader& read) {
  const argument_note& argument = read.argument;
  const type_kind kind = argument.format.kind;
  append(out, {"argument ", position_text(position, read)});
  if (argument.owner < 0 && !read.parameter.empty()) append(out, {" '", read.parameter, "'"});
  append(out, {" = "});
  if (kind == type_kind::pointer) {
    append(out, {reinterpret_cast<const void*>(argument.bits)});
    if (is_buffer(argument.what)) append_buffer(out, read);
  } else if (is_real(kind)) {
    append(out, {real_text(argument.bits, argument.format)});
  } else if (kind == type_kind::boolean) {
    append(out, {argument.bits != 0 ? "true" : "false"});
  } else if (kind == type_kind::opaque) {
    append(out, {"a value of ", argument.format.size, " bytes"});
  } else {
    append(out, {integer_text(integer_value(argument.bits, kind))});
  }
}

GANTRY_DETAIL_COLD inline void append_stream(std::string& out, CUstream stream) {
  if (!is_default_stream(stream)) return append(out, {"stream ", static_cast<const void*>(stream)});
  append(out, {stream == cudaStreamPerThread ? "a per-thread stream" : "the legacy stream"});
}

/// "launch 7, axpy (main.cu:38)"
GANTRY_DETAIL_COLD inline void append_title(std::string& out, const launch_note& note) {
  const note_reader read(note);
  append(out, {"launch ", note.number, ", ", read.name});
  if (note.line == 0) return;
  append(out, {" (", read.file.substr(read.file.rfind('/') + 1), ":", note.line, ")"});
}

/// The title, stream, config, code and arguments, with `between` before each of the last three.
GANTRY_DETAIL_COLD inline void append_launch(std::string& out, const launch_note& note,
                                             std::string_view between) {
  append_title(out, note);
  append(out, {", on "});
  append_stream(out, note.stream);
  const config_data& shape = note.config;
  if (note.is_kernel) {
    append(out, {between, "grid ", axes_text(shape.grid), ", block ", axes_text(shape.block), ", ",
                 shape.shared_bytes, " bytes of dynamic shared memory"});
    if (shape.has_cluster) append(out, {", cluster ", axes_text(shape.cluster)});
    append(out, {shape.cooperative ? ", cooperative" : "", shape.dependent ? ", dependent" : ""});
  } else {
    append(out, {between, "a host function"});
  }
  note_reader read(note);
  if (!read.origin.empty()) append(out, {between, "code from ", read.origin});
  for (int position = 1; position <= note.argument_count; ++position) {
    read.advance();
    if (is_absent(read)) continue;
    append(out, {between});
    append_argument(out, position, read);
  }
}

constexpr const char* config_words(const launch_note& note) {
  return note.is_kernel ? "the config and " : "";
}

/// Which of a launch's arguments each check covered, which no check could, and which the
/// sanitizer cannot either.
GANTRY_DETAIL_COLD inline void append_checks(std::string& out, const launch_note& note,
                                             std::string_view between) {
  enum { known, sized, not_known, not_sized, by_value, beside_fields, table, pooled, kinds };
  const char* const titles[kinds] = {"; the memory and alignment of argument",
                                     "; the size of argument",
                                     "; the memory of argument",
                                     "; how much is used of argument",
                                     "; any pointer inside argument",
                                     "; any pointer that is no field of argument",
                                     "; the pointers in the table of argument",
                                     "the larger block that holds argument"};
  std::string lists[kinds];
  note_reader read(note);
  for (int position = 1; position <= note.argument_count; ++position) {
    read.advance();
    const argument_note& one = read.argument;
    const auto add = [&](int kind) {
      append(lists[kind],
             {lists[kind].empty() ? titles[kind] : ",", " ", position_text(position, read)});
    };
    if (one.has_fields) add(beside_fields);
    if (one.is_opaque) add(by_value);
    if (one.holds_pointers && one.bits != 0) add(table);
    if (one.is_inside_block) add(pooled);
    if (!is_buffer(one.what) || one.bits == 0) continue;
    const bool is_known = one.memory.kind >= memory_kind::known;
    add(is_known ? known : not_known);
    add(one.has_extent && (is_known || one.length != unstated) ? sized : not_sized);
  }
  append(out, {between, "passed: ", config_words(note), "the numbers", lists[known], lists[sized],
               between, "not checked: what the code does", lists[not_known], lists[not_sized],
               lists[by_value], lists[beside_fields], lists[table],
               note.asked_again || lists[known].empty()
                   ? ""
                   : "; a free after a view was made, which the mode 'pointers' finds"});
  if (lists[pooled].empty()) return;
  append(out,
         {between, "memcheck sees only whole allocations, and so no overrun within ", lists[pooled],
          "; first turn off the pool, as with PYTORCH_NO_CUDA_MEMORY_CACHING=1 for PyTorch, or use "
          "GANTRY_DEBUG=bounds"});
}

}  // namespace detail
GANTRY_DETAIL_END
