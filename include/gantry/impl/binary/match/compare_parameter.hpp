// Compares one declared type with one compiled parameter, using all that is known of the latter.
#pragma once

#include <gantry/core/vectors.hpp>
#include <gantry/impl/binary/entry.hpp>
#include <gantry/impl/binary/match/spelling.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum class difference : std::uint8_t {
  none,
  count,
  size,
  kind,
  type,
  lost_const,
  memory,
  order,
  field,
  result
};

struct parameter_comparison {
  difference found = difference::none;
  evidence_level evidence = evidence_level::none;
  bool is_exact = false;  ///< the very same type, not just an equivalent one or one with more const
};

/// Kinds that say all there is to say of a type, together with its size.
constexpr bool is_scalar_kind(type_kind kind) {
  return kind == type_kind::none || kind == type_kind::boolean || is_number(kind);
}

/// "float4", "__half2" and their like, which nobody would declare equivalent to a number.
constexpr bool is_cuda_vector(std::string_view name) {
  return name == "__half2" || name == "__nv_bfloat162" || cuda_vector_named(name).lanes != 0;
}

/// "__nv_fp8_e4m3", "__nv_fp4x2_e2m1" and their like, which are formats of their own.
constexpr bool is_cuda_narrow_float(std::string_view name) {
  return name.starts_with("__nv_fp8") || name.starts_with("__nv_fp6") ||
         name.starts_with("__nv_fp4");
}

inline likeness compare_elements(const type_description& declared, const compiled_type& compiled) {
  if (declared.size != 0 && compiled.element_size != 0 && declared.size != compiled.element_size) {
    return likeness::different;
  }
  const std::string_view own = spelled(declared.name);
  const likeness by_name = compare_spellings(own, compiled.element);
  if (by_name == likeness::same) return by_name;
  if (is_scalar_kind(declared.kind) && is_scalar_kind(compiled.kind)) {
    return declared.kind == compiled.kind ? likeness::same : likeness::different;
  }

  const bool has_equivalent = declared.equivalent_name != nullptr;
  const std::string_view canonical = has_equivalent ? spelled(declared.equivalent_name) : own;
  const bool is_recorded = !compiled.equivalent.empty();
  const likeness by_equivalent =
      compare_spellings(canonical, is_recorded ? compiled.equivalent : compiled.element);
  if (by_equivalent == likeness::same) return by_equivalent;
  if (is_scalar_kind(compiled.kind) || declared.kind == type_kind::none) return likeness::different;
  if (by_name == likeness::unsure || by_equivalent == likeness::unsure) {
    return is_scalar_kind(declared.kind) && contains(compiled.element, "(*") ? likeness::different
                                                                             : likeness::unsure;
  }
  // `equivalent_element` cannot be asked about a class that is known only by name, and the class
  // may be a wrapper that it maps to the declared type.
  const bool may_be_wrapper = compiled.kind == type_kind::opaque && !is_recorded &&
                              normal_spelling(compiled.element).has_names &&
                              !is_cuda_vector(compiled.element) &&
                              !is_cuda_narrow_float(compiled.element);
  return may_be_wrapper && (is_number(declared.kind) || has_equivalent) ? likeness::unsure
                                                                        : likeness::different;
}

/// By size and by what PTX or the cubin says of the kind.
inline parameter_comparison compare_machine_kinds(const type_description& declared,
                                                  const compiled_parameter& compiled) {
  if (compiled.size == 0) return {};
  const parameter_comparison sized{difference::none, evidence_level::sizes};
  const parameter_comparison alike{difference::none, evidence_level::kinds};
  const parameter_comparison unlike{difference::kind};
  const type_kind kind = declared.kind;
  const bool is_short_real = is_real(kind) && declared.size == 2;
  const bool is_address = kind == type_kind::pointer ||
                          (kind == type_kind::opaque && spelled(declared.name).ends_with(')'));
  // A struct that wraps a number or a pointer is passed exactly as that is.
  const bool is_struct = kind == type_kind::opaque && !is_address;
  switch (compiled.kind) {
    case machine_kind::unknown:
      return sized;
    case machine_kind::bytes:
      return is_struct || is_short_real ? alike : sized;
    case machine_kind::pointer:
      return is_address ? alike : is_struct ? sized : unlike;
    case machine_kind::floating:
      return kind == type_kind::floating ? alike : is_struct ? sized : unlike;
    case machine_kind::integer:
      // Triton up to 3.1 declares a bfloat16 as `.u16`.
      return is_struct || is_short_real ? sized : is_real(kind) ? unlike : alike;
  }
  return sized;
}

inline parameter_comparison compare_parameter(const type_description& declared,
                                              const compiled_parameter& compiled) {
  if (compiled.size != 0 && declared.size != compiled.size) return {difference::size};
  if (declared.is_untyped) {
    return {difference::none, compiled.size != 0 ? evidence_level::sizes : evidence_level::none};
  }
  const compiled_type& type = compiled.type;
  if (type.spelling.empty()) return compare_machine_kinds(declared, compiled);

  const declared_element element = element_of(declared);
  likeness verdict = likeness::unsure;
  if (type.element.empty()) {
    // An unresolved element may hide more pointers, but never fewer.
    if (element.pointers < type.pointers && element.type->kind != type_kind::opaque) {
      return {difference::type};
    }
  } else if (element.pointers != type.pointers) {
    return {difference::type};
  } else {
    verdict = compare_elements(*element.type, type);
    if (verdict == likeness::different) return {difference::type};
    if ((element.const_levels & ~type.const_levels) != 0) return {difference::lost_const};
  }

  if (verdict == likeness::same && !type.is_reference) {
    const std::string_view own = spelled(element.type->name);
    const bool is_exact = element.const_levels == type.const_levels &&
                          contains(own, "long long") == contains(type.element, "long long") &&
                          compare_spellings(own, type.element) == likeness::same;
    return {difference::none, evidence_level::types, is_exact};
  }
  if (type.pointers != 0 && element.pointers != 0) return {difference::none, evidence_level::kinds};
  return compare_machine_kinds(declared, compiled);
}

}  // namespace detail
GANTRY_DETAIL_END
