// The two CUTLASS 2.x interfaces: that of `device::Gemm`, and that of `device::GemmUniversal`.
// Both keep their `Params` private, so it is built here as their `initialize` builds it.
#pragma once

#include <gantry/cutlass/kernels_2x.hpp>
#include <gantry/cutlass/plan.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A column-major output is computed as the transposed problem, with A and B exchanged.
template <class Gemm>
consteval bool is_transposed() {
  if constexpr (requires { Gemm::kInternalTranspose; }) {
    return Gemm::kInternalTranspose;
  } else {
    return requires { &Gemm::to_underlying_arguments; };
  }
}

template <class Gemm>
struct interface_2x {
  using kernel_type = typename Gemm::GemmKernel;
  using params = typename kernel_type::Params;
  /// `reset` may write the workspace's address into it, so each launch takes a copy.
  using launched_params = params;

  static constexpr bool needs_occupancy = family_of<kernel_type> == kernel_2x::stream_k;
  static constexpr bool needs_sm90a = false;
  /// Of the MMA instruction, because the rest of a kernel has fallbacks.
  static constexpr int least_architecture =
      kernel_type::Mma::Operator::ArchTag::kMinComputeCapability;

  /// A multistage mainloop prefetches its later stages even if there is no first one.
  static constexpr bool stops_at_zero_k = kernel_type::Mma::kStages <= 2;

  static config_data shape() {
    return {{}, {kernel_type::kThreadCount}, {}, sizeof(typename kernel_type::SharedStorage)};
  }

  static auto convert(const typename Gemm::Arguments& given) {
    if constexpr (is_transposed<Gemm>()) {
      return Gemm::to_underlying_arguments(given);
    } else {
      return given;
    }
  }

  /// Messages name the operands as the caller does.
  static gemm_problem as_given(gemm_problem problem) {
    if (is_transposed<Gemm>()) {
      std::swap(problem.m, problem.n);
      std::swap(problem.operands[gemm_a], problem.operands[gemm_b]);
    }
    return problem;
  }
};

template <class Gemm>
struct basic_interface : interface_2x<Gemm> {
  using base = interface_2x<Gemm>;
  using typename base::kernel_type;
  using typename base::params;
  using arguments = decltype(base::convert(std::declval<typename Gemm::Arguments>()));

  static gemm_problem read(const arguments& given) {
    const auto of = [](const auto& ref) { return matrix_reference{ref.data(), ref.stride(0)}; };
    gemm_problem problem = problem_2x<kernel_type>(
        given.problem_size, {of(given.ref_A), of(given.ref_B), of(given.ref_C), of(given.ref_D)},
        given.epilogue);
    problem.slices = given.split_k_slices;
    problem.allows_zero_k = base::stops_at_zero_k || kernel_type::kSplitKSerial;
    return base::as_given(problem);
  }

  static cutlass::Status can_implement(const typename Gemm::Arguments& given) {
    // CUTLASS forgets this one: the first tile takes k's remainder, and misaligns all the others.
    using a = typename kernel_type::Mma::IteratorA;
    using b = typename kernel_type::Mma::IteratorB;
    const int k = given.problem_size.k();
    if ((std::is_same_v<typename a::Layout, cutlass::layout::RowMajor> &&
         k % a::AccessType::kElements != 0) ||
        (std::is_same_v<typename b::Layout, cutlass::layout::ColumnMajor> &&
         k % b::AccessType::kElements != 0)) {
      return cutlass::Status::kErrorMisalignedOperand;
    }
    return Gemm::can_implement(given);
  }

  static gemm_needs build(arguments& given, const gemm_device&, void* workspace, params& made) {
    using tile = typename kernel_type::Mma::Shape;
    const typename kernel_type::ThreadblockSwizzle swizzle;
    const cutlass::gemm::GemmCoord tiles = swizzle.get_tiled_shape(
        given.problem_size, {tile::kM, tile::kN, tile::kK}, given.split_k_slices);
    made = params(given.problem_size, tiles, given.ref_A.non_const_ref(),
                  given.ref_B.non_const_ref(), given.ref_C.non_const_ref(), given.ref_D,
                  given.epilogue, static_cast<int*>(workspace));
    const std::size_t semaphores =
        given.split_k_slices > 1
            ? static_cast<std::size_t>(tiles.m()) * static_cast<std::size_t>(tiles.n())
            : 0;
    return {axes_of(swizzle.get_grid_shape(tiles)), semaphores * sizeof(int), alignof(int)};
  }

  static bool reset(const arguments&, params&, const gemm_plan& plan, cudaStream_t stream) {
    return plan.workspace_size() == 0 ||
           cudaMemsetAsync(plan.workspace(), 0, plan.workspace_size(), stream) == cudaSuccess;
  }
};

template <class Gemm>
struct universal_interface : interface_2x<Gemm> {
  using base = interface_2x<Gemm>;
  using typename base::kernel_type;
  using typename base::params;
  using arguments = typename Gemm::Arguments;
  using mode = cutlass::gemm::GemmUniversalMode;
  static constexpr bool is_stream_k = family_of<kernel_type> == kernel_2x::stream_k;

  static gemm_problem read(const arguments& given) {
    const auto of = [](const void* address, std::int64_t leading, const auto& stride) {
      return matrix_reference{address, leading != 0 ? leading : stride[0]};
    };
    gemm_problem problem = problem_2x<kernel_type>(
        given.problem_size,
        {of(given.ptr_A, given.lda, given.stride_a), of(given.ptr_B, given.ldb, given.stride_b),
         of(given.ptr_C, given.ldc, given.stride_c), of(given.ptr_D, given.ldd, given.stride_d)},
        given.epilogue);
    problem.allows_zero_k = base::stops_at_zero_k && !is_stream_k;
    const bool batched = given.mode == mode::kBatched || given.mode == mode::kArray;
    (batched ? problem.batches : problem.slices) = given.batch_count;

    const std::int64_t strides[] = {given.batch_stride_A, given.batch_stride_B,
                                    given.batch_stride_C, given.batch_stride_D};
    for (int i = gemm_a; i <= gemm_d; ++i) {
      gemm_operand& operand = problem.operands[i];
      operand.batches = problem.batches;
      operand.batch_stride = strides[i];
      if (given.mode != mode::kArray) continue;
      // A table of pointers, which is read even if C is not.
      operand = {operand.address, operand_use::required, 8 * sizeof(void*)};
      operand.width = problem.batches;
    }
    // Each slice that k is large enough for writes a D of its own.
    if (!is_stream_k && given.mode == mode::kGemmSplitKParallel && problem.has_valid_sizes()) {
      problem.operands[gemm_d].batches = params(given, 1, 1).get_tiled_shape().k();
    }
    return base::as_given(problem);
  }

  /// The device-level one adds only a limit on the grid, for which it starts the current device.
  static cutlass::Status can_implement(const arguments& given) {
    if (given.mode > mode::kArray) return cutlass::Status::kErrorNotSupported;
    return kernel_type::can_implement(base::convert(given));
  }

  /// Stream-K's grid and workspace depend on the device. For a recorder the grid is that of one
  /// multiprocessor, and the workspace is not checked.
  static gemm_needs build(arguments& given, const gemm_device& device, void*, params& made) {
    made = params(given, device.facts != nullptr ? device.facts->multiprocessors : 1,
                  device.blocks_per_multiprocessor);
    const bool needed = given.mode == mode::kGemm && (device.facts != nullptr || !is_stream_k);
    return {axes_of(made.get_grid_dims()), needed ? made.get_workspace_size() : 0,
            is_stream_k ? 16 : alignof(int)};
  }

  static bool reset(const arguments&, params& made, const gemm_plan& plan, cudaStream_t stream) {
    return plan.workspace_size() == 0 ||
           made.init_workspace(plan.workspace(), stream) == cutlass::Status::kSuccess;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
