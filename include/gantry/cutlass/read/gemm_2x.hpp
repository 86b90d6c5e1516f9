// Reads the operands of a CUTLASS 2.x GEMM: a plain, batched, fused or grouped one.
#pragma once

#include <gantry/cutlass/read/kernels_2x.hpp>
#include <gantry/cutlass/read/visitors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A sparse kernel's A has only k / 2 columns.
template <class Kernel>
concept is_sparse = requires { Kernel::kSparse; };

template <class Op>
concept gemm_of_references = basic_gemm<Op> || requires(typename Op::Arguments given) {
  typename Op::GemmKernel::Epilogue::OutputTileIterator;
  given.ref_A, given.ref_D, given.stride_A + 1, given.epilogue, given.batch_count;
};

template <class Op>
concept gemm_of_pointers =
    universal_gemm<Op> && !is_sparse<typename Op::GemmKernel> &&
    requires(typename Op::Arguments given) {
      given.ptr_A, given.ptr_D, given.lda + 1, given.batch_stride_A, given.epilogue;
    };

/// `GemmGrouped`, `GemmArray` and their like.
template <class Op>
concept gemm_of_tables = requires(typename Op::Arguments given) {
  requires std::is_pointer_v<std::remove_reference_t<decltype(*given.ptr_A)>>;
  *given.ptr_B, *given.ptr_C, *given.ptr_D;
} && (requires { &Op::Arguments::problem_count; } || requires { &Op::Arguments::batch_count; });

/// Reads one GEMM as the kernel sees it, which is with a row-major output.
template <class Op>
struct reader_2x {
  using kernel_type = typename Op::GemmKernel;
  using mma = typename kernel_type::Mma;
  using epilogue = typename kernel_type::Epilogue;
  using output = typename epilogue::OutputTileIterator;
  /// A multistage mainloop prefetches its later stages even if there is no first one.
  static constexpr bool stops_at_zero_k = mma::kStages <= 2;

  operator_problem& problem;
  bool has_tables = false;

  template <class Arguments>
  void read_references(const Arguments& given) {
    std::int64_t strides[4] = {};
    problem.allows_zero_k = stops_at_zero_k;
    if constexpr (basic_gemm<Op>) {
      problem.slices = given.split_k_slices;
      problem.allows_zero_k = stops_at_zero_k || kernel_type::kSplitKSerial;
    } else {
      problem.batches = given.batch_count;
      strides[gemm_a] = given.stride_A;
      strides[gemm_b] = given.stride_B;
      strides[gemm_c] = given.stride_C;
      strides[gemm_d] = given.stride_D;
    }
    const auto place = [&](const auto& ref, int index) {
      return matrix_place{ref.data(), ref.stride(0), strides[index]};
    };
    read_inputs(given, place(given.ref_A, gemm_a), place(given.ref_B, gemm_b));
    read_outputs(given.epilogue, place(given.ref_C, gemm_c), place(given.ref_D, gemm_d));
    if constexpr (requires { given.gather_A_indices; }) {
      read_indices(given.gather_A_indices, given.gather_B_indices, given.scatter_D_indices);
    }
    name_as_given();
  }

  void read_pointers(const typename Op::Arguments& given) {
    using mode = cutlass::gemm::GemmUniversalMode;
    has_tables = given.mode == mode::kArray;
    (has_tables || given.mode == mode::kBatched ? problem.batches : problem.slices) =
        given.batch_count;
    problem.allows_zero_k = stops_at_zero_k && !is_stream_k<kernel_type>;
    matrix_place a = {given.ptr_A, given.lda, given.batch_stride_A};
    matrix_place b = {given.ptr_B, given.ldb, given.batch_stride_B};
    matrix_place c = {}, d = {given.ptr_D, given.ldd, given.batch_stride_D};
    if constexpr (requires { given.ptr_C1; }) {
      c = {given.ptr_C1, given.ldc1, given.batch_stride_C1};
    } else {
      c = {given.ptr_C, given.ldc, given.batch_stride_C};
    }
    if constexpr (requires { given.stride_a[0]; }) {
      if (a.leading == 0) a.leading = given.stride_a[0];
      if (b.leading == 0) b.leading = given.stride_b[0];
      if (c.leading == 0) c.leading = given.stride_c[0];
      if (d.leading == 0) d.leading = given.stride_d[0];
    }
    read_inputs(given, a, b);
    if constexpr (requires { typename epilogue::FusionCallbacks; }) {
      problem.usual[gemm_c] = {c.address};
      problem.usual[gemm_d] = {d.address};
      const matrix_shape shape = {integer_list(problem.m), integer_list(problem.n),
                                  integer_list(problem.batches)};
      visitor_reader{shape, problem}.read<typename epilogue::FusionCallbacks>(given.epilogue);
    } else {
      read_outputs(given.epilogue, c, d);
      read_fused(given);
    }
    if constexpr (requires { given.ptr_gather_A_indices; }) {
      read_indices(given.ptr_gather_A_indices, given.ptr_gather_B_indices,
                   given.ptr_scatter_D_indices);
    }
    // Each slice that k is large enough for writes a D of its own.
    if constexpr (!is_stream_k<kernel_type>) {
      if (given.mode == mode::kGemmSplitKParallel && problem.has_valid_sizes()) {
        problem.usual[gemm_d].batches =
            typename kernel_type::Params(given, 1, 1).get_tiled_shape().k();
      }
    }
    name_as_given();
  }

 private:
  struct matrix_place {
    const void* address;
    std::int64_t leading, batch_stride;
  };

  /// A table is read even if the matrices that it points to are not.
  static operand table(const void* address, std::int64_t length) {
    return array_at(static_cast<void* const*>(address), operand_use::required, length);
  }

  template <class Iterator>
  operand matrix(const matrix_place& at, role what, std::int64_t rows, std::int64_t columns) const {
    if (has_tables) return table(at.address, problem.batches);
    operand made = operand_2x<Iterator>(at.address, what);
    if constexpr (walks_matrix<Iterator>) {
      constexpr bool by_rows = std::is_same_v<typename Iterator::Layout, cutlass::layout::RowMajor>;
      made.has_extents = true;
      made.width = by_rows ? columns : rows;
      made.height = by_rows ? rows : columns;
      made.leading = at.leading;
      made.batches = problem.batches;
      made.batch_stride = at.batch_stride;
    }
    return made;
  }

  template <class Arguments>
  void read_inputs(const Arguments& given, const matrix_place& a, const matrix_place& b) {
    const cutlass::gemm::GemmCoord size = given.problem_size;
    problem.set_sizes(size.m(), size.n(), size.k());
    problem.usual[gemm_a] = matrix<typename mma::IteratorA>(a, role::in, size.m(), size.k());
    problem.usual[gemm_b] = matrix<typename mma::IteratorB>(b, role::in, size.k(), size.n());
  }

  template <class Scalars>
  void read_outputs(const Scalars& scalars, const matrix_place& c, const matrix_place& d) {
    using output_op = typename epilogue::OutputOp;
    problem.usual[gemm_c] = matrix<output>(c, role::in, problem.m, problem.n);
    problem.usual[gemm_d] = matrix<output>(d, role::out, problem.m, problem.n);
    read_scalar_pointers(scalars, problem);
    if (has_tables) return;
    problem.usual[gemm_c].use = use_of_source<output_op>(scalars);
    if constexpr (requires { requires !output_op::kStoreZ; }) {
      problem.usual[gemm_d].use = operand_use::unused;
    }
  }

  /// The second residual, the vector and the second output of a fused epilogue.
  void read_fused(const typename Op::Arguments& given) {
    const auto add_optional = [&](operand made, bool is_used = true) {
      made.use = is_used ? operand_use::optional : operand_use::unused;
      problem.add(made);
    };
    if constexpr (requires { given.ptr_C2; }) {
      add_optional(matrix<output>({given.ptr_C2, given.ldc2, given.batch_stride_C2}, role::in,
                                  problem.m, problem.n));
    }
    if constexpr (requires {
                    typename epilogue::BroadcastDetail;
                    given.ptr_Vector;
                  }) {
      // Each tile of rows moves on by `ldr`, which is 0 for a bias.
      using vector = typename epilogue::ElementVector;
      operand made = array_at(static_cast<const vector*>(given.ptr_Vector), {}, problem.n);
      made.align_to(epilogue::kElementsPerAccess);
      made.height = (problem.m - 1) / mma::Shape::kM + 1;
      made.leading = given.ldr;
      made.batches = problem.batches;
      made.batch_stride = given.batch_stride_Vector;
      add_optional(has_tables ? table(given.ptr_Vector, problem.batches) : made);
    }
    if constexpr (requires { epilogue::OutputOp::kStoreT, given.ptr_Tensor; }) {
      add_optional(matrix<typename epilogue::TensorTileIterator>(
                       {given.ptr_Tensor, given.ldt, given.batch_stride_Tensor}, role::out,
                       problem.m, problem.n),
                   epilogue::OutputOp::kStoreT);
    }
  }

  /// Marks the indices as unused if the kernel does not gather, since they may be uninitialised.
  void read_indices(const int* a, const int* b, const int* d) {
    if (walks_matrix<typename mma::IteratorA>) problem.add({a});
    if (walks_matrix<typename mma::IteratorB>) problem.add({b});
    if (walks_matrix<output>) problem.add({d});
  }

  /// Messages name the operands as the caller does.
  void name_as_given() {
    if (!is_transposed<Op>()) return;
    std::swap(problem.m, problem.n);
    std::swap(problem.usual[gemm_a], problem.usual[gemm_b]);
  }
};

/// The sizes and the matrices are in device memory, so only the tables' lengths are known.
template <class Arguments>
void read_tables_2x(const Arguments& given, operator_problem& problem) {
  const auto table = [&](const auto* address) {
    return array_at(address, operand_use::required, problem.batches);
  };
  if constexpr (requires { given.problem_count; }) {
    problem.batches = given.problem_count;
  } else {
    problem.batches = given.batch_count;
  }
  problem.usual[gemm_a] = table(given.ptr_A);
  problem.usual[gemm_b] = table(given.ptr_B);
  problem.usual[gemm_c] = table(given.ptr_C);
  problem.usual[gemm_d] = table(given.ptr_D);
  if constexpr (requires {
                  *given.problem_sizes, *given.lda, *given.ldb, *given.ldc, *given.ldd;
                }) {
    problem.add(table(given.problem_sizes), "problem_sizes");
    problem.add(table(given.lda), "lda");
    problem.add(table(given.ldb), "ldb");
    problem.add(table(given.ldc), "ldc");
    problem.add(table(given.ldd), "ldd");
  }
}

}  // namespace detail
GANTRY_DETAIL_END
