// Reads the operands of a convolution or one of its gradients, of CUTLASS 2.x or 3.x.
#pragma once

#include <cutlass/layout/tensor.h>

#include <gantry/cutlass/read/gemm_3x.hpp>
#include <gantry/cutlass/read/kernels_2x.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// CUTLASS's functions for extents are found by argument-dependent lookup, so need no header here.
template <class Op>
concept convolution_2x = requires(typename Op::Arguments given) {
  implicit_gemm_tensor_a_extent(Op::kConvolutionalOperator, given.problem_size);
  given.ref_A, given.ref_B, given.ref_C, given.ref_D, given.output_op, given.split_k_mode;
};

template <class Op>
concept convolution_3x = requires(typename Op::Arguments given) {
  typename Op::ConvKernel;
  given.problem_shape.shape_A, given.mainloop.ptr_A, given.mainloop.ptr_B, given.epilogue;
};

/// `extent` ends with the channels. A layout's strides begin with the axis before those.
template <class Reference, class Extent>
operand with_channels_last(operand made, const Reference& ref, const Extent& extent) {
  using layout = typename Reference::Layout;
  if constexpr (std::is_same_v<layout, cutlass::layout::TensorNHWC> ||
                std::is_same_v<layout, cutlass::layout::TensorNDHWC>) {
    constexpr int channels = Extent::kRank - 1;
    made.has_extents = true;
    made.width = extent[channels];
    for (int i = 0; i < channels; ++i) made.add_axis(extent[channels - 1 - i], ref.stride()[i]);
  }
  return made;
}

template <class Op, class Kernel>
void read_convolution_2x(const typename Op::Arguments& given, operator_problem& problem) {
  constexpr auto kind = Op::kConvolutionalOperator;
  const auto& size = given.problem_size;
  const auto implicit = implicit_gemm_problem_size(kind, size);
  problem.set_sizes(implicit.m(), implicit.n(), implicit.k());
  problem.slices = size.split_k_slices;

  // A depthwise kernel's accesses run across filters, and not along the channels of one.
  const auto input = [&]<class Iterator>(Iterator*, const auto& ref, const auto& extent) {
    operand made = operand_2x<Iterator>(ref.data(), role::in);
    if (size.groups != 1 && size.groups == size.C) made.align_to(1);
    return with_channels_last(made, ref, extent);
  };
  problem.usual[gemm_a] = input(static_cast<typename Kernel::Mma::IteratorA*>(nullptr), given.ref_A,
                                implicit_gemm_tensor_a_extent(kind, size));
  problem.usual[gemm_b] = input(static_cast<typename Kernel::Mma::IteratorB*>(nullptr), given.ref_B,
                                implicit_gemm_tensor_b_extent(kind, size));

  // Most epilogues take an output for a matrix, and use only its one stride. Some use all of them.
  const auto extent = implicit_gemm_tensor_c_extent(kind, size);
  const auto output = [&](const auto& ref, role what) {
    using iterator = typename Kernel::Epilogue::OutputTileIterator;
    const operand bare = operand_2x<iterator>(ref.data(), what);
    operand made = with_channels_last(bare, ref, extent);
    if (!walks_matrix<iterator> || !made.has_extents) return made;
    constexpr bool is_filter = kind == decltype(kind)::kWgrad;
    made = bare;
    made.has_extents = true;
    made.width = problem.n;
    made.height = problem.m;
    made.leading = ref.stride()[is_filter ? decltype(extent)::kRank - 2 : 0];
    return made;
  };
  using output_op = typename Kernel::EpilogueOutputOp;
  operand& c = problem.usual[gemm_c] = output(given.ref_C, role::in);
  operand& d = problem.usual[gemm_d] = output(given.ref_D, role::out);
  c.use = use_of_source<output_op>(given.output_op);
  if constexpr (requires { requires !output_op::kStoreZ; }) d.use = operand_use::unused;
  if (given.split_k_mode == decltype(given.split_k_mode)::kParallel) {
    d.add_axis(problem.slices, implicit_gemm_tensor_c_size(kind, size));
  }
  read_scalar_pointers(given.output_op, problem);
}

template <convolution_3x Op>
void read_convolution_3x(const typename Op::Arguments& given, operator_problem& problem) {
  const auto& size = given.problem_shape;
  const auto input = [](const auto* address, int alignment, const auto& shape, const auto& stride) {
    operand made = operand_at(address, operand_use::required);
    made.align_to(alignment);
    return with_axes(made, integer_list(shape), integer_list(stride));
  };
  problem.usual[gemm_a] = input(given.mainloop.ptr_A, Op::kAlignmentA, size.shape_A, size.stride_A);
  problem.usual[gemm_b] = input(given.mainloop.ptr_B, Op::kAlignmentB, size.shape_B, size.stride_B);

  // The epilogue's modes list their axes from the fastest. A filter has one axis of rows, and any
  // other output one of columns.
  const integer_list extents(size.shape_C);
  constexpr auto kind = std::remove_cvref_t<decltype(size)>::ConvOp;
  const int first_column = kind == decltype(kind)::kWgrad ? 1 : extents.count - 1;
  matrix_shape shape = {integer_list(), integer_list(), integer_list(1)};
  for (int i = extents.count - 1; i >= 0; --i) {
    (i < first_column ? shape.rows : shape.columns).add(extents.at[i]);
  }
  read_epilogue_3x<Op>(given.epilogue, shape, problem);
}

}  // namespace detail
GANTRY_DETAIL_END
