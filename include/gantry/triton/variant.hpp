// One specialisation, bound to a signature: what it demands of a call, and what it takes from it.
#pragma once

#include <gantry/impl/load/module_code.hpp>
#include <gantry/triton/abi.hpp>
#include <gantry/triton/folding.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A condition on the first eight bytes of an argument, which hold its value or its address.
struct triton_guard {
  std::uint64_t mask, expected;
  int argument;

  bool is_fold() const { return mask == UINT64_MAX; }
  GANTRY_DETAIL_INLINE std::uint64_t wrong_bits(void* const* arguments) const {
    return (*static_cast<const std::uint64_t*>(arguments[argument]) & mask) ^ expected;
  }
};

inline constexpr std::uint64_t zero_parameter = 0;

struct triton_variant final : bound_kernel {
  std::vector<triton_guard> guards;
  /// The caller's signature, with this code's hints added to its contracts.
  signature_description tightened;
  /// The grid is that of one program.
  config_data shape;
  /// For each of the driver's parameters, the caller's argument; -1 for anything else.
  std::vector<int> passed;
  /// They are the arguments and then zeros, so nothing needs gathering.
  bool takes_in_order = true;
  bool has_tensors = false;
  bool has_scratch = false;
  /// The buffers that the signature lets be null, but that this code takes and so uses.
  std::vector<int> required;

  triton::description described;
  triton_abi abi;
  std::vector<int> argument_of;  ///< by the description's parameter
  std::vector<parameter_description> contracts;
  architecture target;

  /// Fills the driver's parameters with the arguments, and all the others with zero.
  GANTRY_DETAIL_INLINE void** gather(void* const* arguments, void** parameters) const {
    void** next = parameters;
    for (const int argument : passed) {
      *next++ = argument >= 0 ? arguments[argument] : const_cast<std::uint64_t*>(&zero_parameter);
    }
    return parameters;
  }

  /// Whether a call that is usual by the caller's signature and that passes the guards also keeps
  /// the `tightened` contracts.
  GANTRY_DETAIL_INLINE bool keeps_usual(void* const* arguments) const {
    for (const int argument : required) {
      if (static_cast<const buffer_argument*>(arguments[argument])->address == 0) return false;
    }
    return !has_tensors;
  }

  /// Stricter guards always give a higher count.
  int specialised_bits() const {
    int total = 0;
    for (const triton_guard& guard : guards) total += __builtin_popcountll(guard.mask);
    return total;
  }
};

inline constexpr extent any_extents[max_rank] = {{1, true}, {1, true}, {1, true}, {1, true},
                                                 {1, true}, {1, true}, {1, true}, {1, true}};

/// Adds what the code assumes of an argument to its contracts and to the guards.
inline void tighten(triton_variant& variant, const triton::parameter& taken, int argument) {
  parameter_description& contract = variant.contracts[static_cast<std::size_t>(argument)];
  std::uint32_t divisor = taken.divisibility;
  if (taken.tensor.rank != 0) {
    variant.has_tensors = true;
    contract.nullable = false;
    if (divisor < tensor_alignment(taken.tensor)) divisor = tensor_alignment(taken.tensor);
    if (contract.rank < 0) {  // Unlike other buffers, a descriptor carries its strides.
      contract.rank = static_cast<int>(taken.tensor.rank);
      contract.shape = contract.strides = any_extents;
      contract.has_volume = false;
    }
  }
  if (is_buffer(contract.what)) {
    if (contract.may_be_folded) {
      contract.nullable = false;
      variant.required.push_back(argument);
    }
    // A buffer of `void` does not bring its elements' alignment.
    const std::uint32_t element_size = element_type(taken)->passed->size;
    if (element_size > contract.alignment && element_size > divisor) divisor = element_size;
    if (divisor > contract.alignment) contract.alignment = divisor;
  } else if (is_integer(contract.type->kind)) {
    while (contract.multiple_of % divisor != 0) contract.multiple_of *= 2;
  } else {
    return;
  }
  if (divisor != 1) variant.guards.push_back({divisor - 1, 0, argument});
}

inline void plan_launch(triton_variant& variant, const signature_description& signature) {
  const triton::description& kernel = variant.described;
  variant.contracts.assign(signature.parameters,
                           signature.parameters + signature.flattened().parameter_count);
  variant.tightened = signature;
  variant.tightened.parameters = variant.contracts.data();
  std::size_t next = 0;
  for (int i = 0; i < signature.parameter_count; ++i) {
    if (next < kernel.parameters.size() && variant.argument_of[next] == i) {
      tighten(variant, kernel.parameters[next++], i);
    } else {
      variant.guards.push_back({UINT64_MAX, signature.parameters[i].folded_bits, i});
    }
  }
  for (const triton_source& source : variant.abi.sources) {
    const bool is_argument = source.from == triton_source::argument;
    variant.passed.push_back(is_argument ? variant.argument_of[source.index] : -1);
    if (source.from == triton_source::scratch) variant.has_scratch = true;
  }
  int position = 0;
  for (const int argument : variant.passed) {
    const int in_order = position < signature.parameter_count ? position : -1;
    if (argument != in_order || position++ >= signature.parameter_count + hidden_pointers) {
      variant.takes_in_order = false;
    }
  }
  if (variant.has_tensors || variant.has_scratch || signature.field_count != 0)
    variant.takes_in_order = false;

  config_data& shape = variant.shape;
  shape.grid = shape.cluster = {kernel.cluster[0], kernel.cluster[1], kernel.cluster[2]};
  shape.has_cluster = shape.cluster.volume() != 1;
  shape.block = {std::int64_t{32} * kernel.warps};
  shape.shared_bytes = kernel.shared_bytes;
  shape.cooperative = kernel.cooperative;
  // A launch that began early could be given scratch that the one before it is still using.
  shape.dependent = kernel.dependent && !variant.has_scratch;
}

/// Messages call the specialisation `label`.
inline status bind_variant(const triton::specialisation& given, std::string_view label,
                           const signature_description& signature, std::source_location where,
                           triton_variant& variant) {
  const triton::description& kernel = variant.described = given.kernel;
  const subject about = {kernel.name, where};
  if (given.seal != triton_seal(kernel, given.cubin)) {
    return fail(errc::invalid_file, about,
                {"the code and the description of '", label,
                 "' are not those that were sealed together; generate them again"});
  }
  if (const defect found = check_description(kernel); !found.empty()) {
    return fail(errc::invalid_file, about, {"'", label, "' ", found});
  }
  shared<resource> module;
  status outcome = open_module(given.cubin, label, where, module);
  if (!outcome.ok()) return outcome;
  module_code& code = code_of(module);
  code.compiler = text({"Triton", given.version.empty() ? "" : " ", given.version});
  variant.abi.lay_out(kernel);
  if (const std::string why = contradiction(kernel, variant.abi, code.file); !why.empty()) {
    return fail(errc::invalid_file, about, {"'", label, "' contradicts its description: ", why});
  }
  evidence_level evidence = evidence_level::none;
  outcome = match_signature(signature, kernel, label, about, variant.argument_of, evidence);
  if (!outcome.ok()) return outcome;
  outcome =
      bind_kernel(code, kernel.name, variant.abi.signature, evidence_level::sizes, where, variant);
  if (!outcome.ok()) return outcome;
  variant.is_private = true;
  variant.evidence = evidence;
  variant.target = variant.entry.target;
  plan_launch(variant, signature);
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
