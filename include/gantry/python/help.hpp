// What `help()` and `inspect.signature` show of a function: its descriptor, in Python's terms.
#pragma once

#include <gantry/python/function.hpp>
#include <gantry/python/host_memory.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

GANTRY_DETAIL_COLD inline std::string buffer_help(const parameter& shown,
                                                  const signature_description& signature) {
  const parameter_description& declared = shown.declared;
  const char* const uses[] = {"read", "written", "read and written", "read or written"};
  std::string out = text(
      {"tensor of ", dl::format_text(shown.format), ", ", uses[static_cast<int>(declared.what)]});
  if (declared.rank >= 0) {
    append(out, {", shape (", formulas(declared.shape, declared.rank, signature), ")"});
  }
  if (declared.strides != nullptr) {
    append(out, {", strides (", formulas(declared.strides, declared.rank, signature), ")"});
  }
  if (declared.bytes != nullptr) {
    append(out, {", at least ", formulas(declared.bytes, 1, signature), " bytes"});
  }
  if (declared.alignment > declared.type->pointee->alignment) {
    append(out, {", aligned to ", declared.alignment, " bytes"});
  }
  if (declared.has(contract_kind::no_alias)) out += ", overlapping no other";
  if (shown.may_be_value) out += ", or the 8 bytes of a value";
  return out;
}

GANTRY_DETAIL_COLD inline std::string value_help(const parameter& shown) {
  const parameter_description& declared = shown.declared;
  const bool is_host = declared.what == role::host;
  const type_description& type = value_type(declared);
  std::string out = is_number(type.kind) ? dl::format_text(dl::format_for(type))
                                         : std::string(dl::bare_name(type));
  if (is_host) return text({out, " on the host, ", shown.is_written() ? "written" : "read"});
  if (!is_simple(type.kind)) return text({"the ", type.size, " bytes of ", value_name(shown)});
  if (declared.has_range) {
    append(out, {", from ", integer_text(declared.lowest), " to ", integer_text(declared.highest)});
  }
  if (declared.multiple_of != 1) append(out, {", a multiple of ", declared.multiple_of});
  return out;
}

/// A default as Python can read it back from a signature; empty if the parameter is required.
GANTRY_DETAIL_COLD inline std::string default_text(const parameter& shown) {
  PyObject* value = shown.fallback.ptr();
  if (value == nullptr && shown.if_omitted == omission::refused) return {};
  if (value == nullptr) return shown.declared.nullable ? "..." : "None";
  const bool is_literal =
      value == Py_None || PyBool_Check(value) || PyLong_CheckExact(value) ||
      (PyFloat_CheckExact(value) && __builtin_isfinite(PyFloat_AsDouble(value)) != 0);
  return is_literal ? to_text(value) : "...";
}

/// The first line of a built-in function's help, from which Python reads its signature. Its syntax
/// has no default before a required parameter, so only the later lines tell of those.
GANTRY_DETAIL_COLD inline std::string signature_line(const function& shown) {
  const std::size_t count = shown.parameters.size();
  const auto keyword = [&](int which) {
    return to_text(shown.keywords[count + static_cast<std::size_t>(which)]);
  };
  std::string out;
  for (int which = grid_option; which < shown.option_count; ++which) {
    append(out, {", ", keyword(which)});
    if (const char* fallback = shown.fallback_of(which)) append(out, {"=", fallback});
  }
  const auto stream_place = static_cast<std::size_t>(shown.stream_place);
  if (stream_place > count) append(out, {", ", keyword(stream_option), "=None"});
  if (!out.empty()) out = ", *" + out;

  bool is_tail = true;
  const auto prepend = [&](const std::string& name, const std::string& fallback) {
    is_tail = is_tail && !fallback.empty();
    out = text({", ", name, is_tail ? "=" + fallback : "", out});
  };
  for (std::size_t i = count + 1; i-- > 0;) {
    if (i < count) prepend(to_text(shown.keywords[i]), default_text(shown.parameters[i]));
    if (i == stream_place) prepend(keyword(stream_option), "None");
  }
  return text({shown.name, "(", std::string_view(out).substr(2), ")\n--\n\n"});
}

/// A line for each parameter, option and demand.
GANTRY_DETAIL_COLD inline std::string help_text(const function& shown, std::string_view summary) {
  const char* const omissions[] = {"", "; by default from the tensors",
                                   "; by default allocated and returned",
                                   "; by default allocated for the call"};
  std::string lines;
  const std::size_t count = shown.parameters.size();
  for (std::size_t i = 0; i < count; ++i) {
    const parameter& each = shown.parameters[i];
    append(lines,
           {to_text(shown.keywords[i]), ": ",
            is_buffer(each.declared.what) ? buffer_help(each, shown.signature) : value_help(each),
            each.declared.nullable ? ", or None" : "",
            each.fallback.is_valid() ? "; by default " + to_text(each.fallback)
                                     : omissions[static_cast<int>(each.if_omitted)],
            "\n"});
  }
  for (int place = 1; place <= shown.option_count; ++place) {
    const int which = place % shown.option_count;  // The stream comes last.
    append(lines, {to_text(shown.keywords[count + static_cast<std::size_t>(which)]), ": ",
                   option_spellings[which].help, "\n"});
  }
  for (int i = 0; i < shown.signature.demand_count; ++i) {
    const char* const openings[] = {"grid.x is ",
                                    "grid.y is ",
                                    "grid.z is ",
                                    "block.x is ",
                                    "block.y is ",
                                    "block.z is ",
                                    "shared_bytes is at least ",
                                    "expects "};
    const detail::demand& asked = shown.signature.demands[i];
    const std::string_view formula = shown.signature.dimensions[asked.value].name;
    if (formula != "1") append(lines, {openings[asked.of], formula, "\n"});
  }
  return text({summary, summary.empty() ? "" : "\n\n", lines});
}

GANTRY_DETAIL_PYTHON_END
