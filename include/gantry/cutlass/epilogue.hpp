// Reads what an epilogue's scalars say about memory. Epilogues share no interface but the names of
// these members, and their own code cannot be asked: on the host it would read device pointers.
#pragma once

#include <gantry/cutlass/problem.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Whether the kernel reads C. It may, if beta lies in device memory or goes by another name.
template <class Scalars>
operand_use use_of_source(const Scalars& scalars) {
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

/// Its first element: some epilogues read one for each row, column or batch, and do not say so.
template <class T>
gemm_operand scalar_operand(T* address) {
  return {address, operand_use::optional, 8 * static_cast<int>(alignment_of<T>())};
}

template <class Scalars>
void read_scalar_pointers(const Scalars& scalars, gemm_problem& problem) {
  if constexpr (requires { scalar_operand(scalars.alpha_ptr); }) {
    problem.operands[gemm_alpha] = scalar_operand(scalars.alpha_ptr);
  }
  if constexpr (requires { scalar_operand(scalars.beta_ptr); }) {
    problem.operands[gemm_beta] = scalar_operand(scalars.beta_ptr);
  }
  if constexpr (requires { scalar_operand(scalars.bias_ptr); }) {
    problem.operands[gemm_bias] = scalar_operand(scalars.bias_ptr);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
