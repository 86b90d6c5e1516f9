// Writes the parameters of a kernel in a cubin, a fatbin or PTX: as much as is known, and no more.
#pragma once

#include "header.hpp"

namespace gantry_tool {

using gantry::evidence_level;

/// Whether the header can spell the type. A user's class or enum is known only by its name.
inline bool is_spellable(const compiled_type& type) {
  if (type.is_reference || (type.pointers > 1 && contains(type.spelling, "volatile"))) return false;
  if (!header_of(type.element).empty()) return true;
  return is_scalar_kind(type.kind) && !type.element.empty() && !type.element.starts_with('_') &&
         !contains(type.element, "::") && type.pointers < 32;
}

inline std::string typed_parameter(const std::string& name, const compiled_type& type,
                                   header_parts& header) {
  std::string element =
      header_of(type.element).empty() ? type.element : use_cuda_type(type.element, header);
  if (type.pointers == 0) return text({"gantry::scalar<", name, ", ", element, ">"});
  if (contains(type.spelling, "volatile")) element = "volatile " + element;
  for (std::uint32_t level = type.pointers - 1; level > 0; --level) {
    element += (type.const_levels >> level & 1) != 0 ? " const*" : "*";
  }
  return text({(type.const_levels & 1) != 0 ? "gantry::in<" : "gantry::inout<", name, ", ", element,
               ", gantry::nullable>"});
}

/// Adds a parameter to the descriptor, and returns how much of it a call is then held to.
inline evidence_level write_parameter(const compiled_parameter& parameter, written_kernel& kernel,
                                      header_parts& header) {
  const std::string name = literal(text({"arg", kernel.parameters.size() + 1}));
  const compiled_type& type = parameter.type;
  std::string& entry = kernel.parameters.emplace_back();
  std::string& remark = kernel.remarks.emplace_back();
  if (is_spellable(type)) {
    entry = typed_parameter(name, type, header);
    return evidence_level::types;
  }
  if (!type.spelling.empty()) remark = literal(shortened(type.spelling, 160));
  if (parameter.kind == machine_kind::floating && type.spelling.empty() &&
      (parameter.size == 4 || parameter.size == 8)) {
    entry = text({"gantry::scalar<", name, parameter.size == 4 ? ", float>" : ", double>"});
    return evidence_level::kinds;
  }
  // A function pointer may be marked as a pointer, but it is no buffer.
  const bool is_pointer =
      type.spelling.empty() ? parameter.kind == machine_kind::pointer : type.pointers != 0;
  const char* kind = parameter.kind == machine_kind::integer ? "integer" : "";
  if (is_pointer && parameter.size == sizeof(void*)) kind = "pointer";
  entry = text({"gantry::embedded::untyped<", name, ", ", parameter.size,
                *kind != '\0' ? ", gantry::embedded::kind::" : "", kind, ">"});
  return *kind != '\0' ? evidence_level::kinds : evidence_level::sizes;
}

}  // namespace gantry_tool
