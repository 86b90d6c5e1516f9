// What an operator's `Arguments` say: its sizes and its operands.
#pragma once

#include <gantry/cutlass/operand.hpp>
#include <gantry/signature/describe.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What is checked and recorded in place of the kernel's `Params`; any further operands follow. The
/// buffers are nullable and unaligned here, because only the problem says which are needed, and
/// how.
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
inline constexpr int gemm_parameter_count = gemm_buffer_count + 5;
inline constexpr int max_further_operands = 64;

struct further_operand : operand {
  std::string name;  ///< its path in the `Arguments`; empty until the search for pointers finds it
};

struct operator_problem {
  std::int64_t m = 0, n = 0, k = 0, batches = 1;
  std::int64_t slices = 1;      ///< of split-K
  std::int64_t group_size = 1;  ///< how many elements along k share a scale, with mixed inputs
  bool has_sizes = false;       ///< m, n and k are known
  bool allows_zero_k = false;   ///< most kernels fault, or divide by it
  operand usual[gemm_buffer_count] = {};
  std::vector<further_operand> further = {};

  void set_sizes(std::int64_t rows, std::int64_t columns, std::int64_t depth) {
    m = rows;
    n = columns;
    k = depth;
    has_sizes = true;
  }
  bool has_valid_sizes() const { return m >= 0 && n >= 0 && k >= 0 && batches >= 0 && slices >= 1; }
  bool is_empty() const { return batches == 0 || (has_sizes && (m == 0 || n == 0)); }

  /// The search for pointers names the operand later. It skips null ones, so an operand that is
  /// required brings a name for that refusal.
  void add(const operand& found, const char* name_if_null = "") {
    if (found.address == nullptr) {
      if (found.use != operand_use::required) return;
      further.push_back({{nullptr, found.use, found.what}, name_if_null});
      return;
    }
    // A visitor tree gives the extents of alpha, beta and the bias, which were read without them.
    for (const int index : {gemm_alpha, gemm_beta, gemm_bias}) {
      operand& scalar = usual[index];
      if (scalar.address != found.address || scalar.has_extents || found.what != role::in) continue;
      scalar = found;
      return;
    }
    further.push_back({found, {}});
  }

  /// Calls `visit(index in the signature, operand)` until one gives a refusal.
  template <class Visit>
  status for_each(const Visit& visit) const {
    for (int i = 0; i < gemm_buffer_count; ++i) {
      if (i == gemm_workspace) continue;
      if (status outcome = visit(i, usual[i]); !outcome.ok()) return outcome;
    }
    int index = gemm_parameter_count;
    for (const operand& each : further) {
      if (status outcome = visit(index++, each); !outcome.ok()) return outcome;
    }
    return {};
  }
};

inline status check_sizes(const call& made, const operator_problem& problem) {
  if (problem.slices < 1) {
    return refuse(made, errc::invalid_value,
                  {"k is split into ", problem.slices, " slices, but needs at least 1"});
  }
  // `can_implement` divides by it before it compares it with 0.
  if (problem.group_size < 1) {
    return refuse(made, errc::invalid_value,
                  {"group_size is ", problem.group_size, ", but needs to be at least 1"});
  }
  if (!problem.has_valid_sizes()) {
    return refuse(made, errc::invalid_value,
                  {"a size is negative: m = ", problem.m, ", n = ", problem.n, ", k = ", problem.k,
                   ", batches = ", problem.batches});
  }
  if (problem.further.size() > max_further_operands) {
    return refuse(made, errc::unsupported,
                  {"its Arguments hold more than ", max_further_operands, " further pointers"});
  }
  if (problem.k != 0 || !problem.has_sizes || problem.allows_zero_k || problem.is_empty())
    return {};
  return refuse(made, errc::unsupported, {"this kernel cannot run with k = 0"});
}

/// CUTLASS gives no reason. The usual one is a line that is not made of whole accesses.
GANTRY_DETAIL_COLD inline status refuse_unimplementable(const call& made,
                                                        const operator_problem& problem,
                                                        const char* verdict) {
  status odd_line = problem.for_each([&](int index, const operand& each) {
    if (!each.has_extents || !each.is_touched() || each.width % each.alignment == 0)
      return status();
    return refuse_argument(
        made, index, errc::misaligned,
        {"has a contiguous extent of ", each.width, ", but needs a multiple of ", each.alignment,
         " elements; pad it, or use a kernel with a smaller alignment"});
  });
  if (!odd_line.ok()) return odd_line;
  const std::string sizes =
      problem.has_sizes ? text({"m = ", problem.m, ", n = ", problem.n, ", k = ", problem.k})
                        : "these arguments";
  return refuse(
      made, errc::unsupported,
      {"can_implement refuses ", sizes,
       problem.slices == 1 ? "" : text({" in ", problem.slices, " slices"}), ": ", verdict});
}

}  // namespace detail
GANTRY_DETAIL_END
