// Reads the operands of the forward fused attention in CUTLASS's examples for Hopper and Blackwell.
#pragma once

#include <gantry/cutlass/read/tensors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Inputs, class Outputs>
concept attention_operands = requires(Inputs inputs, Outputs outputs) {
  inputs.ptr_Q, inputs.dQ, inputs.ptr_K, inputs.dK, inputs.ptr_V, inputs.dV;
  outputs.ptr_O, outputs.dO, outputs.ptr_LSE, outputs.dLSE;
};

/// Its size is (batches, heads, queries, keys, depth).
template <class Op>
concept hopper_attention = requires(typename Op::Arguments given) {
  requires tuple_of<decltype(given.problem_size), 5>;
  requires attention_operands<decltype(given.mainloop), decltype(given.epilogue)>;
};

/// Its size is (queries, keys, depth, (heads, batches)).
template <class Op>
concept blackwell_attention = requires(typename Op::Arguments given) {
  requires tuple_of<decltype(given.problem_shape), 4>;
  requires attention_operands<decltype(given.mainloop.load), decltype(given.epilogue)>;
};

struct attention_shape {
  integer_list queries, keys, depth, heads;
};

/// Sequences of variable length, and depths that differ between operands, leave them to the search
/// for pointers.
template <class Inputs, class Outputs>
void read_attention(const attention_shape& shape, const Inputs& inputs, const Outputs& outputs,
                    operator_problem& problem) {
  const auto& [queries, keys, depth, heads] = shape;
  if (!queries.is_single() || !keys.is_single() || !depth.is_single() || !heads.is_known) return;
  problem.set_sizes(queries.at[0], depth.at[0], keys.at[0]);
  problem.batches = heads.product();
  const auto tensor = [&](const auto* address, role what, const integer_list& rows,
                          const auto& stride) {
    operand made = operand_at(address, operand_use::required, what);
    made.align_to(128 / made.element_bits);
    return with_axes(made, integer_list(rows, shape.depth, shape.heads), integer_list(stride));
  };
  problem.add(tensor(inputs.ptr_Q, role::in, queries, inputs.dQ), "ptr_Q");
  problem.add(tensor(inputs.ptr_K, role::in, keys, inputs.dK), "ptr_K");
  problem.add(tensor(inputs.ptr_V, role::in, keys, inputs.dV), "ptr_V");
  problem.add(tensor(outputs.ptr_O, role::out, queries, outputs.dO), "ptr_O");
  problem.add(with_axes(operand_at(outputs.ptr_LSE, operand_use::optional, role::out),
                        integer_list(queries, heads), integer_list(outputs.dLSE)));
}

}  // namespace detail
GANTRY_DETAIL_END
