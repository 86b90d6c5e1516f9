// What the type of a CUTLASS 2.x kernel says of its operands.
#pragma once

#include <cutlass/cutlass.h>
#include <cutlass/epilogue/threadblock/predicated_tile_iterator.h>
#include <cutlass/gemm/kernel/gemm.h>
#include <cutlass/transform/threadblock/predicated_tile_iterator.h>

#include <gantry/cutlass/read/scalars.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Never called. It matches `kernel::Gemm` and, unlike a specialisation, classes derived from it.
template <class Mma, class Epilogue, class Swizzle, bool SplitK>
auto basic_params(cutlass::gemm::kernel::Gemm<Mma, Epilogue, Swizzle, SplitK>&) ->
    typename cutlass::gemm::kernel::Gemm<Mma, Epilogue, Swizzle, SplitK>::Params;

/// `device::Gemm`, and the others that have its kernel and its arguments.
template <class Op>
concept basic_gemm = requires(typename Op::GemmKernel& code, typename Op::Arguments given) {
  requires std::is_same_v<decltype(detail::basic_params(code)), typename Op::GemmKernel::Params>;
  given.ref_A, given.ref_D, given.epilogue, given.split_k_slices;
};

/// The operators that are built on `GemmUniversalBase`.
template <class Op>
concept universal_gemm = requires(typename Op::GemmKernel::Params made, cudaStream_t stream) {
  requires std::is_same_v<typename Op::Arguments, typename Op::GemmKernel::Arguments>;
  requires std::is_constructible_v<typename Op::GemmKernel::Params, typename Op::Arguments, int,
                                   int>;
  made.init_workspace(nullptr, stream);
};

/// A column-major output is computed as the transposed problem, with A and B exchanged.
template <class Op>
consteval bool is_transposed() {
  if constexpr (requires { Op::kInternalTranspose; }) {
    return Op::kInternalTranspose;
  } else {
    return requires { &Op::to_underlying_arguments; };
  }
}

template <class Op>
auto kernels_arguments(const typename Op::Arguments& given) {
  if constexpr (is_transposed<Op>()) {
    return Op::to_underlying_arguments(given);
  } else {
    return given;
  }
}

template <class Kernel>
concept is_stream_k = requires { typename Kernel::ThreadblockSwizzle::StreamkFeature; };

template <class Layout>
concept matrix_layout = std::is_same_v<Layout, cutlass::layout::RowMajor> ||
                        std::is_same_v<Layout, cutlass::layout::ColumnMajor>;

/// Whether an iterator has its default last arguments: no gather, scatter or permutation.
template <class Iterator>
inline constexpr bool walks_matrix = false;
template <class Shape, class T, class Layout, int Rank, class Map, class Access>
inline constexpr bool walks_matrix<cutlass::transform::threadblock::PredicatedTileAccessIterator<
    Shape, T, Layout, Rank, Map, Access>> = matrix_layout<Layout>;
template <class Shape, class T, class Layout, int Rank, class Map, int Access>
inline constexpr bool walks_matrix<
    cutlass::transform::threadblock::PredicatedTileIterator<Shape, T, Layout, Rank, Map, Access>> =
    matrix_layout<Layout>;
template <class Map, class T, bool CudaStore>
inline constexpr bool walks_matrix<cutlass::epilogue::threadblock::PredicatedTileIterator<
    Map, T, false, cutlass::layout::NoPermute, CudaStore>> = true;

/// What an iterator reaches, without its extents.
template <class Iterator>
operand operand_2x(const void* address, role what) {
  using element = std::remove_const_t<typename Iterator::Element>;
  operand made = operand_at(static_cast<const element*>(address), operand_use::required, what);
  if constexpr (requires { Iterator::kElementsPerAccess; }) {
    made.align_to(Iterator::kElementsPerAccess);
  } else if constexpr (requires { Iterator::AccessType::kElements; }) {
    made.align_to(Iterator::AccessType::kElements);
  }
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END
