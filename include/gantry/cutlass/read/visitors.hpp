// Reads the extents of the pointers in an epilogue visitor tree, of CUTLASS 2.x or 3.x. A
// predefined fusion converts its own `Arguments` to those of its tree, and so needs no reader.
#pragma once

#include <gantry/cutlass/read/tensors.hpp>

// The base of every node that has children. It is declared, as its header would add all of CuTe.
namespace cutlass::epilogue::fusion::detail {
template <class... Ops>
struct Sm90VisitorImplBase;
}

GANTRY_DETAIL_BEGIN
namespace detail {

template <class... Nodes>
using visitor_base = cutlass::epilogue::fusion::detail::Sm90VisitorImplBase<Nodes...>;

struct visitor_reader {
  const matrix_shape& shape;  ///< of the output
  operator_problem& problem;

  template <class Node, class Given>
  void read(const Given& given) const {
    const Node* node = nullptr;
    if constexpr (requires { read_children(node, given); }) {
      read_children(node, given);
    } else if constexpr (requires { given.ptr_aux, given.dAux; }) {
      constexpr role what = requires { given.null_default; } ? role::in : role::out;
      // The nodes of 3.x skip a null matrix. Those of 2.x, which have a `VecLength`, do not.
      if (requires { Node::VecLength; } && given.ptr_aux == nullptr) {
        problem.add({nullptr, operand_use::required, what}, "ptr_aux");
      }
      read_matrix<Node>(given.ptr_aux, given.dAux, what);
    } else if constexpr (requires { given.ptr_row, given.dRow, given.null_default; }) {
      read_matrix<Node>(given.ptr_row, given.dRow, role::in);
    } else if constexpr (requires { given.ptr_col, given.dCol, given.null_default; }) {
      read_matrix<Node>(given.ptr_col, given.dCol, role::in);
    } else if constexpr (requires { given.ptr_row, given.dRow, given.row_broadcast; }) {
      read_vector_or_scalar<Node>(given.ptr_row, given.dRow, given.row_broadcast);
    } else if constexpr (requires { given.ptr_col, given.dCol, given.col_broadcast; }) {
      read_vector_or_scalar<Node>(given.ptr_col, given.dCol, given.col_broadcast);
    } else if constexpr (requires { given.scalar_ptrs[0], given.dScalar; }) {
      for (std::size_t i = 0; i < std::size(given.scalar_ptrs); ++i) {
        // In 2.x, one stride serves them all.
        if constexpr (std::is_array_v<decltype(given.dScalar)>) {
          read_matrix<Node>(given.scalar_ptrs[i], given.dScalar[i], role::in);
        } else {
          read_matrix<Node>(given.scalar_ptrs[i], given.dScalar, role::in);
        }
      }
    }
  }

 private:
  template <class First, class... Rest, class Given>
    requires std::is_convertible_v<const Given&, typename visitor_base<First, Rest...>::Arguments>
  void read_children(const visitor_base<First, Rest...>*, const Given& given) const {
    const typename visitor_base<First, Rest...>::Arguments children = given;
    if constexpr (has_parts<std::remove_const_t<decltype(children)>>) {
      with_parts(children, [&](const auto& first, const auto&... rest) {
        read<First>(first);
        (read<Rest>(rest), ...);
      });
    }
  }

  template <class Node, class T, class Stride>
  void read_matrix(const T* address, const Stride& stride, role what) const {
    constexpr operand_use use = operand_use::optional;
    if constexpr (std::is_pointer_v<T>) {  // A grouped GEMM has a vector for each group.
      if (shape.batches.is_single()) problem.add(array_at(address, use, shape.batches.at[0]));
    } else {
      using params = typename Node::Params;
      constexpr bool has_tensor_map =
          requires { &params::tma_load_aux; } || requires { &params::tma_store_aux; };
      operand made = operand_at(address, use, what);
      if constexpr (has_tensor_map) made.align_to(128 / made.element_bits);
      if constexpr (requires { Node::VecLength; }) made.align_to(Node::VecLength);
      problem.add(with_strides(made, shape, stride, has_tensor_map));
    }
  }

  /// The nodes of vLLM and its relatives, which take one value in place of a vector.
  template <class Node, class T, class Stride>
  void read_vector_or_scalar(const T* address, const Stride& stride, bool is_vector) const {
    if (is_vector) return read_matrix<Node>(address, stride, role::in);
    problem.add(array_at(address, operand_use::optional, 1));
  }
};

}  // namespace detail
GANTRY_DETAIL_END
