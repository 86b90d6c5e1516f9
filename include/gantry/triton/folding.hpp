// Compares a signature with a Triton kernel that may have folded some of its arguments away.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/signature/contracts.hpp>
#include <gantry/triton/types.hpp>

GANTRY_DETAIL_BEGIN
namespace triton {

/// A contract: Triton may have compiled this integer in as `Value`, or this buffer as `nullptr`
/// (None). Code that did so is not given the argument, and runs for no other value.
template <auto Value>
  requires(std::is_integral_v<decltype(Value)> || std::is_null_pointer_v<decltype(Value)>)
struct GANTRY_DETAIL_VISIBLE folded {
  static consteval detail::contract detail_contract() {
    if constexpr (std::is_null_pointer_v<decltype(Value)>) {
      return {detail::contract_kind::folded_null};
    } else {
      return {detail::contract_kind::folded_integer, Value};
    }
  }
};

}  // namespace triton

namespace detail {

/// Triton 2 ends a symbol with each argument's index, and a "c" after one that it folded, as in
/// "strided_0d1d2c34". Empty unless the symbol lists exactly `count` arguments.
inline std::vector<bool> folds_in_symbol(std::string_view symbol, int count) {
  std::string_view rest = symbol.substr(symbol.rfind('_') + 1);
  std::vector<bool> folds;
  for (int i = 0; i < count; ++i) {
    if (!consume(rest, text({i}))) return {};
    folds.push_back(contains(consume_while(rest, is_lower), "c"));
  }
  return rest.empty() ? folds : std::vector<bool>();
}

/// Whether the parameter is declared as foldable, and nothing shows that the code takes it.
inline bool seems_folded(const signature_description& signature, int index,
                         const triton::description& kernel) {
  const parameter_description& declared = signature.parameters[index];
  if (!declared.may_be_folded) return false;
  for (const triton::parameter& taken : kernel.parameters) {
    if (taken.name == declared.name) return false;
  }
  const std::vector<bool> folds = folds_in_symbol(kernel.name, signature.parameter_count);
  return folds.empty() || is_buffer(declared.what) || folds[static_cast<std::size_t>(index)];
}

/// Sets `arguments` to the index in the signature of each parameter that the kernel takes.
inline status match_signature(const signature_description& signature,
                              const triton::description& kernel, std::string_view label,
                              subject about, std::vector<int>& arguments,
                              evidence_level& evidence) {
  const int missing = signature.parameter_count - static_cast<int>(kernel.parameters.size());
  const compiled_entry taken = compiled_form(kernel);
  // The folded arguments stand in the code's list too, so that messages count as the caller does.
  compiled_entry whole = taken;
  whole.parameters.clear();
  int folds = 0;
  std::size_t next = 0;
  for (int i = 0; i < signature.parameter_count; ++i) {
    const parameter_description& declared = signature.parameters[i];
    if (missing > 0 && seems_folded(signature, i, kernel)) {
      ++folds;
      compiled_parameter& stand_in = whole.parameters.emplace_back();
      const declared_element element = element_of(*declared.passed_as);
      stand_in.size = declared.type->size;
      stand_in.type = {"folded",
                       std::string(spelled(element.type->name)),
                       "",
                       element.type->kind,
                       element.type->size,
                       element.pointers,
                       element.const_levels};
    } else if (next < taken.parameters.size()) {
      // The parts of a tuple all have the tuple's name.
      const std::string& name = kernel.parameters[next].name;
      if (missing == 0 && declared.may_be_folded && !declared.name.starts_with(name)) {
        return fail(errc::signature_mismatch, {about.kernel, about.where, i + 1, declared.name},
                    {"is declared folded<>, but '", label, "' takes '", name,
                     "' in its place; list every argument, by its Python name"});
      }
      arguments.push_back(i);
      compiled_type& type = (whole.parameters.emplace_back() = taken.parameters[next++]).type;
      const type_kind wanted = element_of(*declared.passed_as).type->kind;
      if (type.kind == type_kind::signed_integer && is_integer(wanted)) type.kind = wanted;
    }
  }
  while (next < taken.parameters.size()) whole.parameters.emplace_back() = taken.parameters[next++];
  if (missing > 0 && folds > missing) {
    return fail(errc::signature_mismatch, about,
                {"'", label, "' folded ", missing, " of the ", folds,
                 " arguments that are declared folded<>, and does not show which; declare only ",
                 "those, or compile it with Triton 3.5 or newer and use the Python names"});
  }

  status compared = verify(signature, whole, label, about, evidence);
  if (compared.ok() || missing <= folds) return compared;
  return restated(compared, about.where, about.kernel,
                  {"\n  Triton drops constexpr arguments, None, and integers that were 1; ",
                   "leave those out, or declare them gantry::triton::folded<>"});
}

}  // namespace detail
GANTRY_DETAIL_END
