// The values of a signature's named dimensions in one call, and the extents that follow from them.
#pragma once

#include <gantry/launcher/call.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The call's tensor view at `index`, if there is one to compare with the declared extents.
inline const tensor_argument* shaped_tensor(const signature_description& signature,
                                            argument_list given, int index) {
  const parameter_description& parameter = signature.parameters[index];
  if (parameter.rank < 0) return nullptr;
  const buffer_argument& buffer = given.buffer(index);
  const bool absent = buffer.address == 0 && parameter.nullable;
  if (absent || buffer.rank != parameter.rank || buffer.span.ahead < 0) return nullptr;
  return static_cast<const tensor_argument*>(&buffer);
}

class dimension_values {
 public:
  GANTRY_DETAIL_INLINE explicit dimension_values(const call& made) : signature_(made.signature) {
    values_[0] = 0;  // Or g++ 13 warns of reading it where a signature has no dimensions.
    for (int i = 0; i < signature_.dimension_count; ++i) read(signature_, {made.arguments}, i);
    if (signature_.has_free_dimensions) bind_free({made.arguments});
  }

  /// The same with no loop, for a signature that is a constant.
  template <int... Index>
  GANTRY_DETAIL_INLINE dimension_values(const signature_description& signature, argument_list given,
                                        std::integer_sequence<int, Index...>)
      : signature_(signature) {
    values_[0] = 0;
    (read(signature, given, Index), ...);
    if (signature.has_free_dimensions) bind_free(given);
  }

  /// `unstated` for "_" and for a name that no argument gives, unless another factor is 0.
  std::int64_t stride(const extent& declared) const { return product<false>(declared); }

  /// The same, but a negative factor is returned as it is, so that two cannot cancel.
  std::int64_t size(const extent& declared) const { return product<true>(declared); }

  /// `scale` times a size whose factors are all known and small; for any other, `too_large`.
  GANTRY_DETAIL_INLINE std::int64_t small_size(const extent& declared, std::int64_t scale) const {
    // Unsigned, so that what wraps is only discarded. Two operands below 2^31 cannot wrap.
    auto total = static_cast<std::uint64_t>(declared.coefficient);
    std::uint64_t operands = 0;
    const auto multiply = [&](std::int64_t factor) {
      operands |= total | static_cast<std::uint64_t>(factor);
      total *= static_cast<std::uint64_t>(factor);
    };
    for (int i = 0; i < declared.factor_count; ++i) multiply(values_[declared.factors[i]]);
    multiply(scale);
    const std::uint64_t overflow = 0 - static_cast<std::uint64_t>(operands >> 31 != 0);
    return static_cast<std::int64_t>(total | overflow) & too_large;
  }

  /// Of the dimension with this index: its value, and the parameter that gave it.
  std::int64_t value(int index) const { return values_[index]; }
  int source(int index) const { return sources_[index]; }
  const signature_description& signature() const { return signature_; }

 private:
  GANTRY_DETAIL_INLINE void read(const signature_description& signature, argument_list given,
                                 int index) {
    const int source = sources_[index] = signature.dimensions[index].parameter;
    values_[index] = unstated;
    if (source < 0) return;
    const type_description& type = *signature.parameters[source].type;
    if (type.pointee == nullptr) {
      values_[index] = as_dimension(given.number(source).bits, type.kind);
    } else if (const auto* address = reinterpret_cast<const void*>(given.host(source).address)) {
      values_[index] = as_dimension(load_bits(address, *type.pointee), type.pointee->kind);
    }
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
  __attribute__((noinline)) void bind_free(argument_list given) {
    for (bool progress = true; std::exchange(progress, false);) {
      for (int i = 0; i < signature_.parameter_count; ++i) {
        const parameter_description& parameter = signature_.parameters[i];
        const tensor_argument* tensor = shaped_tensor(signature_, given, i);
        for (int axis = 0; tensor != nullptr && axis < parameter.rank; ++axis) {
          if (solve(parameter.shape[axis], tensor->extents[axis], i)) progress = true;
          if (parameter.strides == nullptr || !stride_matters(*tensor, axis)) continue;
          if (solve(parameter.strides[axis], tensor->strides[axis], i)) progress = true;
        }
      }
    }
  }

  const signature_description& signature_;
  std::int64_t values_[max_dimensions];
  int sources_[max_dimensions];
};

}  // namespace detail
GANTRY_DETAIL_END
