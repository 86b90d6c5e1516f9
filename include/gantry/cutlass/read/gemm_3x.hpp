// Reads the operands of a CUTLASS 3.x GEMM. Each gets extents if it has a form that is known here.
#pragma once

#include <gantry/cutlass/read/scalars.hpp>
#include <gantry/cutlass/read/visitors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A user's own kernel may lack the collective types that CUTLASS's have, so none is required.
template <class Op>
concept gemm_3x = requires(typename Op::Arguments given) {
  typename Op::GemmKernel;
  given.problem_shape, given.mainloop, given.epilogue, given.hw_info;
};

/// A struct with more members than usual may reach its matrices in another way, as by a gather.
/// So may one whose members cannot be counted.
template <class T>
consteval bool has_usual_members(std::size_t count) {
  return !std::is_aggregate_v<T> || (member_count<T>() != 0 && member_count<T>() <= count);
}

/// A, B, C or D: a matrix, or a table with one for each batch or group. `T` is void if the kernel
/// was built without it.
template <class T, class Stride>
operand matrix_3x(const T* address, role what, const matrix_shape& shape, const Stride& stride,
                  int alignment, bool has_tensor_map) {
  if constexpr (std::is_void_v<std::remove_pointer_t<T>>) {
    return {address};
  } else if constexpr (std::is_pointer_v<T>) {
    return shape.batches.is_single() ? array_at(address, operand_use::required, shape.batches.at[0])
                                     : operand_at(address, operand_use::required);
  } else {
    operand made = operand_at(address, operand_use::required, what);
    // On SM120 the adapter gives 8-bit operands the alignment that only narrower ones need.
    made.align_to(made.element_bits == 8 && alignment > 16 ? 16 : alignment);
    return with_strides(made, shape, stride, has_tensor_map);
  }
}

/// A grouped GEMM has a stride or a layout for each group, in device memory.
template <class T>
void read_for_each_group(const T& member, operator_problem& problem) {
  if constexpr (std::is_pointer_v<T>) {
    if constexpr (!std::is_empty_v<std::remove_pointer_t<T>>) {
      problem.add(array_at(member, operand_use::optional, problem.batches));
    }
  }
}

/// A grouped GEMM has a table of them. Scales of under 32 bits are loaded by TMA, which needs 16
/// bytes of alignment; wider ones may be loaded one by one.
template <class T, class Layout>
operand scales_at(const T* address, operand_use use, const Layout& layout, std::int64_t groups) {
  if constexpr (std::is_void_v<T>) {
    return {address};
  } else if constexpr (std::is_pointer_v<T>) {
    return array_at(address, use, groups);
  } else {
    operand made = operand_at(address, use);
    if (made.element_bits < 32) made.align_to(128 / made.element_bits);
    return with_layout(made, layout);
  }
}

template <class Inputs>
void read_side_inputs(const Inputs& inputs, const integer_list& scaled_rows,
                      const integer_list& batches, operator_problem& problem) {
  if constexpr (requires {
                  inputs.ptr_SFA, inputs.layout_SFA, inputs.ptr_SFB, inputs.layout_SFB;
                }) {
    constexpr operand_use use = operand_use::required;
    problem.add(scales_at(inputs.ptr_SFA, use, inputs.layout_SFA, problem.batches), "ptr_SFA");
    problem.add(scales_at(inputs.ptr_SFB, use, inputs.layout_SFB, problem.batches), "ptr_SFB");
    read_for_each_group(inputs.layout_SFA, problem);
    read_for_each_group(inputs.layout_SFB, problem);
  }
  if constexpr (requires { inputs.ptr_S, inputs.ptr_Z, inputs.layout_S; }) {
    problem.add(scales_at(inputs.ptr_S, operand_use::optional, inputs.layout_S, problem.batches));
    problem.add(scales_at(inputs.ptr_Z, operand_use::optional, inputs.layout_S, problem.batches));
    read_for_each_group(inputs.layout_S, problem);
  } else if constexpr (requires { inputs.ptr_S, inputs.ptr_Z, inputs.chunk_size, *inputs.dS; }) {
    read_for_each_group(inputs.ptr_S, problem);
    read_for_each_group(inputs.ptr_Z, problem);
  } else if constexpr (requires { inputs.ptr_S, inputs.ptr_Z, inputs.dS, inputs.group_size; }) {
    // A kernel that was built without scales or without zeros has void pointers for them.
    if (std::is_void_v<std::remove_pointer_t<decltype(inputs.ptr_S)>>) return;
    problem.group_size = inputs.group_size;
    if (inputs.group_size <= 0) return;
    const matrix_shape shape = {scaled_rows, integer_list((problem.k - 1) / inputs.group_size + 1),
                                batches};
    const auto read = [&]<class T>(const T* address, const char* name) {
      if (std::is_void_v<T>) return;
      operand made = operand_at(address, operand_use::required);
      made.align_to(128 / made.element_bits);
      problem.add(with_strides(made, shape, inputs.dS, /*has_tensor_map=*/true), name);
    };
    read(inputs.ptr_S, "ptr_S");
    read(inputs.ptr_Z, "ptr_Z");
  }
}

template <class Op>
struct output_op_of : std::type_identity<void> {};
template <class Op>
  requires requires { typename Op::EpilogueOutputOp; }
struct output_op_of<Op> : std::type_identity<typename Op::EpilogueOutputOp> {};

/// C, D and the epilogue's own pointers, of a GEMM or a convolution.
template <class Op, class Outputs>
void read_epilogue_3x(const Outputs& outputs, const matrix_shape& shape,
                      operator_problem& problem) {
  if constexpr (requires {
                  outputs.thread, outputs.ptr_C, outputs.dC, outputs.ptr_D, outputs.dD;
                }) {
    if constexpr (has_usual_members<Outputs>(5)) {
      operand& c = problem.usual[gemm_c] = matrix_3x(
          outputs.ptr_C, role::in, shape, outputs.dC, Op::kAlignmentC,
          requires { &Op::CollectiveEpilogue::Params::tma_load_c; });
      problem.usual[gemm_d] = matrix_3x(
          outputs.ptr_D, role::out, shape, outputs.dD, Op::kAlignmentD,
          requires { &Op::CollectiveEpilogue::Params::tma_store_d; });
      if (c.use != operand_use::unused)
        c.use = use_of_source<typename output_op_of<Op>::type>(outputs.thread);
      // A null table stands for zeros.
      if (c.is_table && c.use == operand_use::required) c.use = operand_use::optional;
      if (c.is_touched()) read_for_each_group(outputs.dC, problem);
      read_for_each_group(outputs.dD, problem);
      read_scalar_pointers(outputs.thread, problem);
      if constexpr (requires { typename Op::CollectiveEpilogue::FusionCallbacks; }) {
        using tree = typename Op::CollectiveEpilogue::FusionCallbacks;
        visitor_reader{shape, problem}.read<tree>(outputs.thread);
      }
    }
  }
}

/// m, n, k and the batches. In a grouped GEMM the first three are in device memory.
template <class Shape>
void read_sizes_3x(const Shape& given, integer_list (&sizes)[4], operator_problem& problem) {
  if constexpr (tuple_like<Shape>) {
    with_parts(given, [&](const auto&... modes) {
      int next = 0;
      ((sizes[next++] = integer_list(modes)), ...);
      if (next == 3) sizes[3] = integer_list(1);
    });
  } else if constexpr (requires { given.num_groups, given.problem_shapes + 1; }) {
    sizes[3] = integer_list(problem.batches = given.num_groups);
    problem.add(array_at(given.problem_shapes, operand_use::required, problem.batches),
                "problem_shapes");
  } else if constexpr (requires { given.host_problem_shapes(); }) {  // An `ArrayProblemShape`.
    return read_sizes_3x(given.get_host_problem_shape(0), sizes, problem);
  }
  if (sizes[3].is_known) problem.batches = sizes[3].product();
  if (sizes[0].is_known && sizes[1].is_known && sizes[2].is_known) {
    problem.set_sizes(sizes[0].product(), sizes[1].product(), sizes[2].product());
  }
}

template <gemm_3x Op>
void read_gemm_3x(const typename Op::Arguments& given, operator_problem& problem) {
  const integer_list unknown(nullptr);
  integer_list sizes[] = {unknown, unknown, unknown, unknown};
  read_sizes_3x(given.problem_shape, sizes, problem);
  const auto& [m, n, k, batches] = sizes;
  if constexpr (requires { given.scheduler.splits; }) problem.slices = given.scheduler.splits;
  if (!batches.is_known) return;

  using code = typename Op::GemmKernel;
  // With mixed inputs, the scales belong to whichever operand the mainloop takes for A.
  constexpr bool is_swapped = requires { requires code::CollectiveMainloop::SwapAB; };
  const auto& inputs = given.mainloop;
  if constexpr (has_usual_members<typename Op::Arguments>(6)) {
    if constexpr (requires { inputs.ptr_A, inputs.dA; }) {
      problem.usual[gemm_a] = matrix_3x(
          inputs.ptr_A, role::in, {m, k, batches}, inputs.dA, Op::kAlignmentA,
          requires { &code::CollectiveMainloop::Params::tma_load_a; });
      read_for_each_group(inputs.dA, problem);
    }
    if constexpr (requires { inputs.ptr_B, inputs.dB; }) {
      problem.usual[gemm_b] = matrix_3x(
          inputs.ptr_B, role::in, {n, k, batches}, inputs.dB, Op::kAlignmentB,
          requires { &code::CollectiveMainloop::Params::tma_load_b; });
      read_for_each_group(inputs.dB, problem);
    }
    read_side_inputs(inputs, is_swapped ? n : m, batches, problem);
  }
  read_epilogue_3x<Op>(given.epilogue, {m, n, batches}, problem);
}

}  // namespace detail
GANTRY_DETAIL_END
