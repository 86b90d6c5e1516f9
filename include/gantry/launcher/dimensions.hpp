// The values of a signature's named dimensions in one call, and the extents that follow from them.
#pragma once

#include <gantry/launcher/call.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The call's tensor view at `index`, if there is one to compare with the declared extents.
inline const tensor_argument* shaped_tensor(const call& made, int index) {
  const parameter_description& parameter = made.signature.parameters[index];
  if (parameter.rank < 0) return nullptr;
  const buffer_argument& buffer = made.buffer(index);
  const bool absent = buffer.address == 0 && parameter.nullable;
  if (absent || buffer.rank != parameter.rank || buffer.span.ahead < 0) return nullptr;
  return static_cast<const tensor_argument*>(&buffer);
}

class dimension_values {
 public:
  GANTRY_DETAIL_INLINE explicit dimension_values(const call& made) : call_(made) {
    const signature_description& signature = made.signature;
    values_[0] = 0;  // Or g++ 13 warns of reading it where a signature has no dimensions.
    for (int i = 0; i < signature.dimension_count; ++i) {
      const int source = signature.dimensions[i].parameter;
      values_[i] = source < 0 ? unstated : read(source);
      sources_[i] = source;
    }
    if (signature.has_free_dimensions) bind_free();
  }

  /// `unstated` for "_" and for a name that no argument gives, unless another factor is 0.
  std::int64_t stride(const extent& declared) const { return product<false>(declared); }

  /// The same, but a negative factor is returned as it is, so that two cannot cancel.
  std::int64_t size(const extent& declared) const { return product<true>(declared); }

  /// `scale` times a size whose factors are all known and small; for any other, `too_large`.
  GANTRY_DETAIL_INLINE std::int64_t plain_size(const extent& declared, std::int64_t scale) const {
    // Unsigned, so that what wraps is only discarded. Two operands below 2^31 cannot wrap.
    auto total = static_cast<std::uint64_t>(declared.coefficient);
    std::uint64_t operands = 0;
    const auto multiply = [&](std::int64_t factor) {
      operands |= total | static_cast<std::uint64_t>(factor);
      total *= static_cast<std::uint64_t>(factor);
    };
    for (int i = 0; i < declared.factor_count; ++i) multiply(values_[declared.factors[i]]);
    multiply(scale);
    return operands >> 31 == 0 ? static_cast<std::int64_t>(total) : too_large;
  }

  /// "8*n", or "_".
  GANTRY_DETAIL_COLD std::string formula(const extent& declared) const {
    if (declared.any) return "_";
    std::string out;
    if (declared.coefficient != 1 || declared.factor_count == 0) {
      append(out, {declared.coefficient});
    }
    for (int i = 0; i < declared.factor_count; ++i) {
      append(out, {out.empty() ? "" : "*", call_.signature.dimensions[declared.factors[i]].name});
    }
    return out;
  }

  /// "m = 2, n = 3 (from 'x')" for the names in some extents. Returns how many it added.
  GANTRY_DETAIL_COLD int explain(const extent* declared, int count, std::string& out) const {
    std::uint64_t used = 0;
    for (const extent* at = declared; at != declared + count; ++at) {
      for (int i = 0; i < at->factor_count; ++i) used |= std::uint64_t{1} << at->factors[i];
    }
    int added = 0;
    for (int i = 0; i < call_.signature.dimension_count; ++i) {
      if ((used >> i & 1) == 0 || values_[i] == unstated) continue;
      const dimension& named = call_.signature.dimensions[i];
      append(out, {added++ == 0 ? "" : ", ", named.name, " = ", size_text(values_[i])});
      if (named.parameter >= 0) continue;
      append(out, {" (from '", call_.signature.parameters[sources_[i]].name, "')"});
    }
    return added;
  }

 private:
  GANTRY_DETAIL_INLINE std::int64_t read(int index) const {
    const type_description& type = *call_.signature.parameters[index].type;
    if (type.pointee == nullptr) return as_dimension(call_.number(index).bits, type.kind);
    const auto* address = reinterpret_cast<const void*>(call_.host(index).address);
    if (address == nullptr) return unstated;
    return as_dimension(load_bits(address, *type.pointee), type.pointee->kind);
  }

  GANTRY_DETAIL_INLINE static std::int64_t as_dimension(std::uint64_t bits, type_kind kind) {
    const auto value = static_cast<std::int64_t>(bits);
    if (value >= 0) return value;
    return kind == type_kind::signed_integer ? larger(value, -too_large) : too_large;
  }

  template <bool IsSize>
  std::int64_t product(const extent& declared) const {
    std::int64_t total = declared.coefficient;
    bool known = !declared.any;
    for (int i = 0; i < declared.factor_count; ++i) {
      const std::int64_t factor = values_[declared.factors[i]];
      if (factor == unstated) {
        known = false;
      } else if (IsSize && factor < 0) {
        return factor;
      } else {
        total = saturated_product(total, factor);
      }
    }
    return known || total == 0 ? total : unstated;
  }

  /// If `declared` lacks exactly one name, gives that name the value that `actual` implies.
  /// A remainder is left for the comparison of shapes to find.
  bool solve(const extent& declared, std::int64_t actual, int source) {
    int lacking = -1;
    std::int64_t rest = declared.coefficient;
    for (int i = 0; i < declared.factor_count; ++i) {
      const int index = declared.factors[i];
      if (values_[index] != unstated) {
        rest = saturated_product(rest, values_[index]);
      } else if (std::exchange(lacking, index) >= 0) {
        return false;
      }
    }
    if (lacking < 0 || rest == 0) return false;
    values_[lacking] = rest == 1 ? actual : actual / rest;
    sources_[lacking] = source;
    return true;
  }

  /// Only tensor views bind a name: any other buffer may be longer than its shape.
  __attribute__((noinline)) void bind_free() {
    for (bool progress = true; std::exchange(progress, false);) {
      for (int i = 0; i < call_.signature.parameter_count; ++i) {
        const parameter_description& parameter = call_.signature.parameters[i];
        const tensor_argument* tensor = shaped_tensor(call_, i);
        for (int axis = 0; tensor != nullptr && axis < parameter.rank; ++axis) {
          if (solve(parameter.shape[axis], tensor->extents[axis], i)) progress = true;
          if (parameter.strides == nullptr || !stride_matters(*tensor, axis)) continue;
          if (solve(parameter.strides[axis], tensor->strides[axis], i)) progress = true;
        }
      }
    }
  }

  const call& call_;
  std::int64_t values_[max_dimensions];
  int sources_[max_dimensions];
};

}  // namespace detail
GANTRY_DETAIL_END
