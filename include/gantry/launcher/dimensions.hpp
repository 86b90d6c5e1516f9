// The values of a signature's named dimensions in one call, and the extents that follow from them.
#pragma once

#include <gantry/launcher/call.hpp>
#include <gantry/launcher/config.hpp>
#include <gantry/launcher/operations.hpp>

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

/// `of` is as in `demand`, but not `truth`.
GANTRY_DETAIL_INLINE std::int64_t config_value(const config_data& config, int of) {
  if (of == demand::shared_bytes) return config.shared_bytes;
  return of < demand::block_x ? config.grid[of] : config.block[of - demand::block_x];
}

template <const signature_description& Signature>
struct constant_signature {};

/// Requires a call whose fields, if it has any, have been flattened.
class dimension_values {
 public:
  __attribute__((noinline)) explicit dimension_values(const call& made)
      : signature_(made.signature) {
    const int count = signature_.dimension_count;
    for (int i = 0; i < count; ++i) read(signature_, {made.arguments}, made.shape, i);
    if (signature_.has_free_dimensions) bind_free({made.arguments});
    for (int i = 0; signature_.has_formulas && i < count; ++i)
      work_out(signature_.dimensions[i], i);
  }

  /// The same with no loop, for a signature that is a constant.
  template <const signature_description& Signature, int... Index>
  GANTRY_DETAIL_INLINE dimension_values(constant_signature<Signature>, argument_list given,
                                        [[maybe_unused]] const config_data* config,
                                        std::integer_sequence<int, Index...>)
      : signature_(Signature) {
    values_[0] = 0;  // Or g++ 13 warns of reading it where a signature has no dimensions.
    (read(Signature, given, config, Index), ...);
    if constexpr (Signature.has_free_dimensions) bind_free(given);
    if constexpr (Signature.has_formulas) (work_out(Signature.dimensions[Index], Index), ...);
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

  /// Of the dimension with this index: its value, and for a free one the parameter that gave it.
  /// The value of a formula is `unstated` if it cannot be worked out.
  std::int64_t value(int index) const { return values_[index]; }
  int source(int index) const { return sources_[index]; }
  const signature_description& signature() const { return signature_; }

 private:
  GANTRY_DETAIL_INLINE void read(const signature_description& signature, argument_list given,
                                 const config_data* config, int index) {
    const dimension& wanted = signature.dimensions[index];
    values_[index] = wanted.op == operation::number ? wanted.number : unstated;
    if (signature.extension != nullptr) is_beyond_[index] = false;
    if (wanted.op == operation::axis)
      values_[index] = config_value(*config, static_cast<int>(wanted.number));
    if (wanted.parameter < 0) return;

    const parameter_description& parameter = signature.parameters[wanted.parameter];
    const void* address = given.at[wanted.parameter];
    const type_description* type = parameter.type;
    if (is_buffer(parameter.what)) {
      values_[index] = given.buffer(wanted.parameter).address != 0 ? 1 : 0;
      return;
    }
    if (parameter.what == role::host) {
      address = reinterpret_cast<const void*>(given.host(wanted.parameter).address);
      type = type->pointee;
      if (address == nullptr) return;
    }
    const bool is_widened = parameter.what != role::host && is_integer(type->kind);
    const auto value = static_cast<std::int64_t>(is_widened ? given.number(wanted.parameter).bits
                                                            : load_bits(address, *type));
    values_[index] = value;
    if (value >= 0) return;
    values_[index] =
        type->kind == type_kind::signed_integer ? larger(value, -too_large) : too_large;
    if (signature.extension != nullptr) is_beyond_[index] = values_[index] != value;
  }

  /// As in C++, the right of `&&` and `||` matters only if the left does not settle it.
  GANTRY_DETAIL_INLINE void work_out(const dimension& step, int index) {
    if (!has_operands(step.op)) return;
    const std::int64_t a = values_[step.left];
    const std::int64_t b = values_[step.right];
    if (a == unstated) return;
    if (step.op >= operation::both) {
      values_[index] = (a != 0) == (step.op == operation::either) ? a : b;
    } else if (b == unstated) {
      return;
    } else if (!is_beyond_[step.left] && !is_beyond_[step.right]) [[likely]] {
      values_[index] = operate(step.op, a, b);
    } else if (is_beyond_[step.left] != is_beyond_[step.right]) {
      values_[index] = operate_beyond(step.op, a, b, is_beyond_[step.left]);
    }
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
      } else if (signature_.dimensions[index].op != operation::name ||
                 std::exchange(lacking, index) >= 0) {
        return false;
      }
    }
    if (lacking < 0 || rest == 0) return false;
    values_[lacking] = rest == 1 ? actual : actual / rest;
    sources_[lacking] = static_cast<std::uint16_t>(source);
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
  std::uint16_t sources_[max_dimensions];
  bool is_beyond_[max_dimensions];  ///< an argument past `too_large`; kept only where formulas may
                                    ///< be
};

}  // namespace detail
GANTRY_DETAIL_END
