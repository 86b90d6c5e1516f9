// How the two CUTLASS 2.x interfaces build their `Params`, which both keep private: that of
// `device::Gemm`, and that of `device::GemmUniversal` and its relatives.
#pragma once

#include <gantry/cutlass/read/kernels_2x.hpp>
#include <gantry/cutlass/setup/direct.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Gemm>
struct interface_2x {
  using kernel_type = typename Gemm::GemmKernel;
  using given_arguments = typename Gemm::Arguments;
  using arguments = decltype(kernels_arguments<Gemm>(std::declval<given_arguments>()));
  using params = typename kernel_type::Params;
  /// `reset` may write the workspace's address into it, so each launch takes a copy.
  using launched_params = params;

  static constexpr bool needs_occupancy = is_stream_k<kernel_type>;

  static arguments convert(const given_arguments& given) { return kernels_arguments<Gemm>(given); }
  static operator_config shape(const given_arguments&) {
    return {{{}, {kernel_type::kThreadCount}, {}, sizeof(typename kernel_type::SharedStorage)}};
  }
  static bool resets_outputs(const operator_plan&) { return false; }
};

template <class Gemm>
struct basic_interface : interface_2x<Gemm> {
  using base = interface_2x<Gemm>;
  using typename base::arguments;
  using typename base::kernel_type;
  using typename base::params;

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
    if constexpr (requires { given.gather_A_indices; }) {
      made.gather_A_indices = given.gather_A_indices;
      made.gather_B_indices = given.gather_B_indices;
      made.scatter_D_indices = given.scatter_D_indices;
    }
    const std::size_t semaphores =
        given.split_k_slices > 1
            ? static_cast<std::size_t>(tiles.m()) * static_cast<std::size_t>(tiles.n())
            : 0;
    return {axes_of(swizzle.get_grid_shape(tiles)), {semaphores * sizeof(int), alignof(int)}};
  }

  static bool reset(const arguments&, params&, const operator_plan& plan, cudaStream_t stream) {
    return cudaMemsetAsync(plan.workspace(), 0, plan.workspace_size(), stream) == cudaSuccess;
  }
};

template <class Gemm>
struct universal_interface : interface_2x<Gemm> {
  using base = interface_2x<Gemm>;
  using typename base::arguments;
  using typename base::kernel_type;
  using typename base::params;
  using mode = cutlass::gemm::GemmUniversalMode;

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
    const bool needed =
        given.mode == mode::kGemm && (device.facts != nullptr || !is_stream_k<kernel_type>);
    return {axes_of(made.get_grid_dims()),
            {needed ? made.get_workspace_size() : 0, is_stream_k<kernel_type> ? 16 : alignof(int)}};
  }

  static bool reset(const arguments&, params& made, const operator_plan& plan,
                    cudaStream_t stream) {
    return made.init_workspace(plan.workspace(), stream) == cutlass::Status::kSuccess;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
