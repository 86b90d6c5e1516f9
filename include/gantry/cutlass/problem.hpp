// A GEMM's operands in one form, whichever CUTLASS interface gave them, and the checks of their
// layout. Where their memory lies is left to the checks that every launch has.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/signature/describe.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What is checked and recorded in place of the kernel's one `Params`. The buffers are nullable
/// and unaligned here, because only the problem says which are needed, and how.
using gemm_signature = signature<
    in<"A", void, nullable>, in<"B", void, nullable>, in<"C", void, nullable>,
    out<"D", void, nullable>, inout<"workspace", void, nullable, bytes<"workspace_bytes">>,
    in<"alpha_ptr", void, nullable>, in<"beta_ptr", void, nullable>, in<"bias_ptr", void, nullable>,
    scalar<"m", std::int64_t>, scalar<"n", std::int64_t>, scalar<"k", std::int64_t>,
    scalar<"batches", std::int64_t>, scalar<"workspace_bytes", std::int64_t>>;

/// Indices into that signature.
enum gemm_buffer {
  gemm_a,
  gemm_b,
  gemm_c,
  gemm_d,
  gemm_workspace,
  gemm_alpha,
  gemm_beta,
  gemm_bias
};
inline constexpr int gemm_buffer_count = gemm_bias + 1;

enum class operand_use {
  unused,
  optional,  ///< checked unless it is null
  required,
};

/// A batch of matrices, each `height` lines of `width` elements. Strides count elements.
struct gemm_operand {
  const void* address = nullptr;
  operand_use use = operand_use::unused;
  int element_bits = 8;
  int alignment = 1;            ///< the elements in one access
  bool has_tensor_map = false;  ///< which is encoded from every stride, used or not
  std::int64_t width = 1, height = 1, batches = 1;
  std::int64_t step = 1, leading = 0, batch_stride = 0;

  int alignment_bytes() const { return (alignment * element_bits + 7) / 8; }
};

struct gemm_problem {
  std::int64_t m = 0, n = 0, k = 0, batches = 1;
  std::int64_t slices = 1;     ///< of split-K
  bool allows_zero_k = false;  ///< most kernels fault, or divide by it
  gemm_operand operands[gemm_buffer_count] = {};

  bool has_valid_sizes() const { return m >= 0 && n >= 0 && k >= 0 && batches >= 0 && slices >= 1; }
  bool is_empty() const { return m == 0 || n == 0 || batches == 0; }
};

inline status check_sizes(const call& made, const gemm_problem& problem) {
  if (problem.slices < 1) {
    return refuse(made, errc::invalid_value,
                  {"k is split into ", problem.slices, " slices, but needs at least 1"});
  }
  if (!problem.has_valid_sizes()) {
    return refuse(made, errc::invalid_value,
                  {"a size is negative: m = ", problem.m, ", n = ", problem.n, ", k = ", problem.k,
                   ", batches = ", problem.batches});
  }
  if (problem.k != 0 || problem.allows_zero_k || problem.is_empty()) return {};
  return refuse(made, errc::unsupported, {"this kernel cannot run with k = 0"});
}

inline status check_stride(const call& made, int index, const gemm_operand& operand,
                           const char* what, std::int64_t stride, std::int64_t extent) {
  if (extent <= 1 && !operand.has_tensor_map) return {};
  if (stride % operand.alignment != 0) {
    return refuse_argument(made, index, errc::misaligned,
                           {"has a ", what, " of ", stride, ", but needs a multiple of ",
                            operand.alignment, " elements"});
  }
  const std::int64_t most = (std::int64_t{8} << 40) / operand.element_bits - 1;
  if (!operand.has_tensor_map || (stride >= 0 && stride <= most)) return {};
  return refuse_argument(made, index, errc::invalid_value,
                         {"has a ", what, " of ", stride, ", but TMA allows 0 to ", most});
}

/// Inputs may overlap themselves, which is how a bias is broadcast. In an output that is a race.
inline status check_output_is_distinct(const call& made, const gemm_operand& d) {
  if (d.height > 1 && d.step == 1 && d.leading > -d.width && d.leading < d.width) {
    return refuse_argument(made, gemm_d, errc::shape_mismatch,
                           {"has a leading dimension of ", d.leading, ", but needs at least ",
                            d.width, " not to overlap itself"});
  }
  if (d.batches <= 1 || d.batch_stride != 0) return {};
  return refuse_argument(made, gemm_d, errc::shape_mismatch,
                         {"has a batch stride of 0, so its ", d.batches, " batches overlap"});
}

inline status check_layout(const call& made, int index, const gemm_operand& operand) {
  const auto address = reinterpret_cast<std::uintptr_t>(operand.address);
  const bool used = operand.use != operand_use::unused && operand.width != 0 && operand.height != 0;
  if (address == 0 && used && operand.use == operand_use::required) {
    return refuse_argument(made, index, errc::null_pointer,
                           {"is null, but the GEMM ", index == gemm_d ? "writes" : "reads", " it"});
  }
  if ((!used || address == 0) && !operand.has_tensor_map) return {};

  const auto alignment = static_cast<std::uintptr_t>(operand.alignment_bytes());
  if (address % alignment != 0) return refuse_misaligned(made, index, address, alignment);
  status outcome =
      check_stride(made, index, operand, "leading dimension", operand.leading, operand.height);
  if (!outcome.ok()) return outcome;
  outcome =
      check_stride(made, index, operand, "batch stride", operand.batch_stride, operand.batches);
  return outcome.ok() && index == gemm_d ? check_output_is_distinct(made, operand) : outcome;
}

/// CUTLASS gives no reason. The usual one is a line that is not made of whole accesses.
GANTRY_DETAIL_COLD inline status refuse_unimplementable(const call& made,
                                                        const gemm_problem& problem,
                                                        const char* verdict) {
  for (const int index : {gemm_a, gemm_b, gemm_d, gemm_c}) {
    const gemm_operand& operand = problem.operands[index];
    if (operand.width % operand.alignment == 0) continue;
    return refuse_argument(
        made, index, errc::misaligned,
        {"has a contiguous extent of ", operand.width, ", but needs a multiple of ",
         operand.alignment, " elements; pad it, or use a GEMM with a smaller alignment"});
  }
  return refuse(
      made, errc::unsupported,
      {"can_implement refuses m = ", problem.m, ", n = ", problem.n, ", k = ", problem.k,
       problem.slices == 1 ? "" : text({" in ", problem.slices, " slices"}), ": ", verdict});
}

/// The operand as a span of all that the kernel touches; of bytes, if its elements are smaller.
inline buffer_argument buffer_of(const gemm_operand& operand) {
  footprint span = {0};
  if (operand.use != operand_use::unused && operand.width != 0 && operand.height != 0) {
    // The last access of a line is whole, even if the line ends inside it.
    const std::int64_t accesses = (operand.width - 1) / operand.alignment + 1;
    span = {1};
    span.extend(saturated_product(accesses, operand.alignment), operand.step);
    span.extend(operand.height, operand.leading);
    span.extend(operand.batches, operand.batch_stride);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(operand.address);
  const bool forward = span.behind == 0;
  if (operand.element_bits % 8 == 0) return {address, span, operand.element_bits / 8, -1, forward};
  const auto in_bytes = [&](std::int64_t elements) {
    return saturated_sum(saturated_product(elements, operand.element_bits), 7) / 8;
  };
  return {address, {in_bytes(span.ahead), in_bytes(span.behind)}, 1, -1, forward};
}

}  // namespace detail
GANTRY_DETAIL_END
