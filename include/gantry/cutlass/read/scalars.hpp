// Reads what an epilogue's scalars say about memory. Epilogues share no interface but the names of
// these members, and their own code cannot be asked: on the host it would read device pointers.
#pragma once

#include <cutlass/epilogue/thread/linear_combination_clamp.h>

#include <gantry/cutlass/read/tensors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

using scale_kind = cutlass::epilogue::thread::ScaleType::Kind;

/// The clamping output operators have their kind only as a template argument.
template <class OutputOp>
inline constexpr scale_kind scale_of = scale_kind::Default;
template <class OutputOp>
  requires requires { OutputOp::kScale; }
inline constexpr scale_kind scale_of<OutputOp> = OutputOp::kScale;
// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes a template argument for one
template <class T, int Count, class Sum, class Compute, scale_kind Kind,
          cutlass::FloatRoundStyle Round>
inline constexpr scale_kind scale_of<
    cutlass::epilogue::thread::LinearCombinationClamp<T, Count, Sum, Compute, Kind, Round>> = Kind;
template <class T, int Count, scale_kind Kind, cutlass::FloatRoundStyle Round>
inline constexpr scale_kind
    scale_of<cutlass::epilogue::thread::FastLinearCombinationClamp<T, Count, Kind, Round>> = Kind;
// NOLINTEND(modernize-avoid-c-style-cast)

/// Whether the kernel reads C. It may, if beta lies in device memory or goes by another name.
template <class OutputOp, class Scalars>
operand_use use_of_source(const Scalars& scalars) {
  constexpr scale_kind kind = scale_of<OutputOp>;
  if (kind == scale_kind::OnlyAlphaScaling || kind == scale_kind::Nothing)
    return operand_use::unused;
  // The other kinds ignore beta, as a residual block does, and take a null C for zeros.
  if (kind != scale_kind::Default || requires { typename OutputOp::UnaryOp; })
    return operand_use::optional;
  if constexpr (requires { scalars.beta_ptr != nullptr; }) {
    if (scalars.beta_ptr != nullptr) return operand_use::optional;
  }
  if constexpr (requires { scalars.beta_ptr_array != nullptr; }) {
    if (scalars.beta_ptr_array != nullptr) return operand_use::optional;
  }
  if constexpr (requires { scalars.beta == decltype(scalars.beta)(0); }) {
    return scalars.beta == decltype(scalars.beta)(0) ? operand_use::unused : operand_use::required;
  } else {
    return operand_use::optional;
  }
}

/// Alpha, beta and the bias get no extents here: some epilogues read one value, and others one for
/// each row or column.
template <class Scalars>
void read_scalar_pointers(const Scalars& scalars, operator_problem& problem) {
  constexpr operand_use use = operand_use::optional;
  if constexpr (requires { operand_at(scalars.alpha_ptr, use); }) {
    problem.usual[gemm_alpha] = operand_at(scalars.alpha_ptr, use);
  }
  if constexpr (requires { operand_at(scalars.beta_ptr, use); }) {
    problem.usual[gemm_beta] = operand_at(scalars.beta_ptr, use);
  }
  if constexpr (requires { operand_at(scalars.bias_ptr, use); }) {
    problem.usual[gemm_bias] = operand_at(scalars.bias_ptr, use);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
