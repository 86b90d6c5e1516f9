// The names that CUTLASS gives to pointers, and to the structs that hold them. They are the only
// way into a struct that is no aggregate, as those of CUTLASS 2.x are not. Elsewhere they only make
// messages readable.
#pragma once

#include <gantry/core/platform.hpp>
#include <type_traits>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Calls `visit(name, member)` for each public member that has one of the names.
template <class T, class Visit>
void for_each_named([[maybe_unused]] const T& whole, [[maybe_unused]] const Visit& visit) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define GANTRY_DETAIL_NAME(name)                                                            \
  if constexpr (requires { requires std::is_member_object_pointer_v<decltype(&T::name)>; }) \
    visit(#name, whole.name);
#define GANTRY_DETAIL_NAMES(a, b, c, d) \
  GANTRY_DETAIL_NAME(a) GANTRY_DETAIL_NAME(b) GANTRY_DETAIL_NAME(c) GANTRY_DETAIL_NAME(d)
  // NOLINTEND(bugprone-macro-parentheses)
  // clang-format off
  // Nested structs.
  GANTRY_DETAIL_NAMES(problem_shape, mainloop, epilogue, thread)
  GANTRY_DETAIL_NAMES(thread_params, output_op, output_op_0, output_op_1)
  GANTRY_DETAIL_NAMES(epilogue0, epilogue1, epilogue2, epilogue_visitor)
  GANTRY_DETAIL_NAMES(activation, elementwise, transform, load)
  GANTRY_DETAIL_NAMES(gather_A, gather_B, gather_C, scatter_D)
  GANTRY_DETAIL_NAMES(op_0, op_1, op_2, op_3)
  // Matrices and tensors.
  GANTRY_DETAIL_NAMES(ptr_A, ptr_B, ptr_C, ptr_D)
  GANTRY_DETAIL_NAMES(ref_A, ref_B, ref_C, ref_D)
  GANTRY_DETAIL_NAMES(ptr_A_real, ptr_B_real, ptr_C_real, ptr_D_real)
  GANTRY_DETAIL_NAMES(ptr_A_imag, ptr_B_imag, ptr_C_imag, ptr_D_imag)
  GANTRY_DETAIL_NAMES(ref_A0, ref_B0, ref_C0, ref_D0)
  GANTRY_DETAIL_NAMES(ref_B1, ref_C1, ref_D1, ref_D2)
  GANTRY_DETAIL_NAMES(ptr_C0, ptr_C1, ptr_C2, ref_reordered_B)
  GANTRY_DETAIL_NAMES(ptr_Q, ptr_K, ptr_V, ptr_O)
  GANTRY_DETAIL_NAMES(ptr_dQ, ptr_dK, ptr_dV, ptr_dO)
  GANTRY_DETAIL_NAMES(ptr_P, ptr_LSE, ptr_O_accum, ptr_gemm_k_reduction)
  GANTRY_DETAIL_NAMES(source, destination, workspace, ref_Aux)
  // Groups, indices and sparsity.
  GANTRY_DETAIL_NAMES(problem_sizes, host_problem_sizes, problem_shapes, host_problem_shapes)
  GANTRY_DETAIL_NAMES(problem_sizes0, problem_sizes1, ptr_M, ptr_N)
  GANTRY_DETAIL_NAMES(tokens_per_expert, tokens_per_expert_host, max_problem_shape, dS)
  GANTRY_DETAIL_NAMES(lda, ldb, ldc, ldd)
  GANTRY_DETAIL_NAMES(ldq, ldk, ldv, ldo)
  GANTRY_DETAIL_NAMES(dA, dB, dC, dD)
  GANTRY_DETAIL_NAMES(gather_A_indices, gather_B_indices, scatter_D_indices, ell_idx)
  GANTRY_DETAIL_NAMES(ptr_gather_A_indices, ptr_gather_B_indices, ptr_scatter_D_indices, indices_)
  // Scales.
  GANTRY_DETAIL_NAMES(ptr_SFA, ptr_SFB, layout_SFA, layout_SFB)
  GANTRY_DETAIL_NAMES(ptr_S, ptr_Z, ptr_E, ref_E)
  GANTRY_DETAIL_NAMES(ref_scale, ref_bias, ref_Scale0, ref_Bias0)
  GANTRY_DETAIL_NAMES(ptr_var, ptr_mean, ptr_gamma, ptr_beta)
  // Epilogues.
  GANTRY_DETAIL_NAMES(alpha_ptr, beta_ptr, alpha_ptr_array, beta_ptr_array)
  GANTRY_DETAIL_NAMES(scale_a_ptr, scale_b_ptr, scale_c_ptr, scale_d_ptr)
  GANTRY_DETAIL_NAMES(bias_ptr, dbias_ptr, aux_ptr, scale_aux_ptr)
  GANTRY_DETAIL_NAMES(amax_D_ptr, amax_aux_ptr, abs_max_D_ptr, abs_max_aux_ptr)
  GANTRY_DETAIL_NAMES(ptr_Vector, ptr_Tensor, ptr_Aux, ptr_Bias)
  GANTRY_DETAIL_NAMES(ptr_row, ptr_col, ptr_aux, ptr_scalar)
  GANTRY_DETAIL_NAMES(scalar_ptrs, scalar_ptr_arrays, block_scale_factor_ptr, norm_constant_ptr)
  // clang-format on
#undef GANTRY_DETAIL_NAMES
#undef GANTRY_DETAIL_NAME
}

}  // namespace detail
GANTRY_DETAIL_END
