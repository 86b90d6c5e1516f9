// Recognises the CUTLASS 2.x kernels whose operands are strided matrices, and reads those operands.
#pragma once

#include <cutlass/cutlass.h>
#include <cutlass/epilogue/thread/scale_type.h>
#include <cutlass/epilogue/threadblock/predicated_tile_iterator.h>
#include <cutlass/gemm/kernel/gemm.h>
#include <cutlass/gemm/kernel/gemm_universal_decl.h>
#include <cutlass/transform/threadblock/predicated_tile_iterator.h>

#include <gantry/cutlass/epilogue.hpp>

// Declared, not included: its header would add all of CuTe to a program that has no other use for
// it.
namespace cutlass::gemm::kernel {
template <typename Mma, typename Epilogue, typename ThreadblockSwizzle>
struct GemmUniversalStreamk;
}

GANTRY_DETAIL_BEGIN
namespace detail {

enum class kernel_2x { other, basic, universal, stream_k };

template <kernel_2x Family, class Base>
struct kernel_base {
  static constexpr kernel_2x family = Family;
  using params = typename Base::Params;
};

// CUTLASS's own device-level GEMMs use classes derived from these. The functions are never called.
template <class Mma, class Epilogue, class Swizzle, bool SplitK>
auto base_of(cutlass::gemm::kernel::Gemm<Mma, Epilogue, Swizzle, SplitK>& base)
    -> kernel_base<kernel_2x::basic, std::remove_reference_t<decltype(base)>>;
template <class Mma, class Epilogue, class Swizzle>
auto base_of(cutlass::gemm::kernel::GemmUniversal<Mma, Epilogue, Swizzle>& base)
    -> kernel_base<kernel_2x::universal, std::remove_reference_t<decltype(base)>>;
template <class Mma, class Epilogue, class Swizzle>
auto base_of(cutlass::gemm::kernel::GemmUniversalStreamk<Mma, Epilogue, Swizzle>& base)
    -> kernel_base<kernel_2x::stream_k, std::remove_reference_t<decltype(base)>>;

/// A derived kernel with `Params` of its own has more operands.
template <class Kernel>
consteval kernel_2x find_family() {
  if constexpr (requires(Kernel& given) { detail::base_of(given); }) {
    using base = decltype(detail::base_of(std::declval<Kernel&>()));
    if (std::is_same_v<typename base::params, typename Kernel::Params>) return base::family;
  }
  return kernel_2x::other;
}

template <class Kernel>
inline constexpr kernel_2x family_of = find_family<Kernel>();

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

template <class Kernel>
concept readable_kernel_2x =
    family_of<Kernel> != kernel_2x::other && walks_matrix<typename Kernel::Mma::IteratorA> &&
    walks_matrix<typename Kernel::Mma::IteratorB> &&
    walks_matrix<typename Kernel::Epilogue::OutputTileIterator>;

template <class Iterator>
gemm_operand matrix_2x(const void* address, std::int64_t rows, std::int64_t columns,
                       std::int64_t leading) {
  constexpr bool by_rows = std::is_same_v<typename Iterator::Layout, cutlass::layout::RowMajor>;
  gemm_operand made = {address, operand_use::required,
                       cutlass::sizeof_bits<typename Iterator::Element>::value};
  if constexpr (requires { Iterator::kElementsPerAccess; }) {
    made.alignment = Iterator::kElementsPerAccess;
  } else {
    made.alignment = Iterator::AccessType::kElements;
  }
  made.width = by_rows ? columns : rows;
  made.height = by_rows ? rows : columns;
  made.leading = leading;
  return made;
}

template <class OutputOp>
operand_use use_of_source_2x(const typename OutputOp::Params& scalars) {
  using scale = cutlass::epilogue::thread::ScaleType;
  if constexpr (requires { OutputOp::kScale; }) {
    if (OutputOp::kScale == scale::OnlyAlphaScaling || OutputOp::kScale == scale::Nothing) {
      return operand_use::unused;
    }
    // These ignore beta, and take a null C for zeros.
    if (OutputOp::kScale != scale::Default) return operand_use::optional;
  }
  return use_of_source(scalars);
}

struct matrix_reference {
  const void* address;
  std::int64_t leading;
};

/// One GEMM as the kernel sees it, which is with a row-major output.
template <class Kernel, class Scalars>
gemm_problem problem_2x(cutlass::gemm::GemmCoord size, const matrix_reference (&given)[4],
                        const Scalars& scalars) {
  using output = typename Kernel::Epilogue::OutputTileIterator;
  const auto& [a, b, c, d] = given;
  const int m = size.m(), n = size.n(), k = size.k();
  gemm_problem problem = {m, n, k};
  gemm_operand* operands = problem.operands;
  operands[gemm_a] = matrix_2x<typename Kernel::Mma::IteratorA>(a.address, m, k, a.leading);
  operands[gemm_b] = matrix_2x<typename Kernel::Mma::IteratorB>(b.address, k, n, b.leading);
  operands[gemm_c] = matrix_2x<output>(c.address, m, n, c.leading);
  operands[gemm_d] = matrix_2x<output>(d.address, m, n, d.leading);
  operands[gemm_c].use = use_of_source_2x<typename Kernel::Epilogue::OutputOp>(scalars);
  read_scalar_pointers(scalars, problem);
  return problem;
}

}  // namespace detail
GANTRY_DETAIL_END
