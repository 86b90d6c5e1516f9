// Reads any operator's `Arguments`: first with the reader that knows its kind, if one does, and
// then with the search for pointers.
#pragma once

#include <gantry/cutlass/read/attention.hpp>
#include <gantry/cutlass/read/convolution.hpp>
#include <gantry/cutlass/read/gemm_2x.hpp>
#include <gantry/cutlass/read/pointers.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Operators differ in what they call their kernel. It is void if this is none of those names.
template <class Op>
consteval auto find_kernel_type() {
  if constexpr (requires { typename Op::GemmKernel; }) {
    return std::type_identity<typename Op::GemmKernel>{};
  } else if constexpr (requires { typename Op::ConvKernel; }) {
    return std::type_identity<typename Op::ConvKernel>{};
  } else if constexpr (requires { typename Op::UnderlyingKernel; }) {
    return std::type_identity<typename Op::UnderlyingKernel>{};
  } else if constexpr (requires { typename Op::ImplicitGemmFusionKernel; }) {
    return std::type_identity<typename Op::ImplicitGemmFusionKernel>{};
  } else if constexpr (requires { typename Op::BaseKernel; }) {
    return std::type_identity<typename Op::BaseKernel>{};
  } else if constexpr (requires { typename Op::Kernel; }) {
    return std::type_identity<typename Op::Kernel>{};
  } else {
    return std::type_identity<void>{};
  }
}

template <class Op>
using kernel_type_of = typename decltype(find_kernel_type<Op>())::type;

template <class Op>
operator_problem read_problem(const typename Op::Arguments& given) {
  operator_problem problem;
  if constexpr (gemm_3x<Op>) {
    read_gemm_3x<Op>(given, problem);
  } else if constexpr (gemm_of_references<Op>) {
    reader_2x<Op>{problem}.read_references(kernels_arguments<Op>(given));
  } else if constexpr (gemm_of_pointers<Op>) {
    reader_2x<Op>{problem}.read_pointers(kernels_arguments<Op>(given));
  } else if constexpr (gemm_of_tables<Op>) {
    read_tables_2x(given, problem);
  } else if constexpr (convolution_2x<Op> && !std::is_void_v<kernel_type_of<Op>>) {
    read_convolution_2x<Op, kernel_type_of<Op>>(given, problem);
  } else if constexpr (convolution_3x<Op>) {
    read_convolution_3x<Op>(given, problem);
  } else if constexpr (hopper_attention<Op>) {
    const auto& size = given.problem_size;
    read_attention({integer_list(get<2>(size)), integer_list(get<3>(size)),
                    integer_list(get<4>(size)), integer_list(get<0>(size), get<1>(size))},
                   given.mainloop, given.epilogue, problem);
  } else if constexpr (blackwell_attention<Op>) {
    const auto& size = given.problem_shape;
    read_attention({integer_list(get<0>(size)), integer_list(get<1>(size)),
                    integer_list(get<2>(size)), integer_list(get<3>(size))},
                   given.mainloop.load, given.epilogue, problem);
  }
  pointer_search search(problem);
  search.visit(given, {});
  search.name_the_rest();
  return problem;
}

}  // namespace detail
GANTRY_DETAIL_END
