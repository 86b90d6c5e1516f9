// The CUTLASS 3.x interface, that of `GemmUniversalAdapter`. CuTe is not included: its `get` and
// `rank` are found through their arguments.
#pragma once

#include <cutlass/cutlass.h>
#include <cutlass/numeric_size.h>

#include <gantry/cutlass/epilogue.hpp>
#include <gantry/cutlass/plan.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Tuple>
concept three_integers = requires(const Tuple& given) {
  static_cast<std::int64_t>(get<0>(given));
  static_cast<std::int64_t>(get<1>(given));
  static_cast<std::int64_t>(get<2>(given));
};

template <class Pointer, class Stride>
concept strided_matrix =
    std::is_pointer_v<Pointer> && !std::is_pointer_v<std::remove_pointer_t<Pointer>> &&
    three_integers<Stride>;

/// Scales, zero points and sparsity metadata, in layouts that differ from one mainloop to the next.
template <class Mainloop>
concept has_side_inputs = requires { &Mainloop::ptr_S; } || requires { &Mainloop::ptr_SFA; } ||
                          requires { &Mainloop::ptr_E; };

template <class Gemm>
concept readable_gemm_3x = requires(typename Gemm::Arguments given) {
  requires three_integers<decltype(given.problem_shape)>;
  requires strided_matrix<decltype(given.mainloop.ptr_A), decltype(given.mainloop.dA)>;
  requires strided_matrix<decltype(given.mainloop.ptr_B), decltype(given.mainloop.dB)>;
  requires strided_matrix<decltype(given.epilogue.ptr_C), decltype(given.epilogue.dC)>;
  requires strided_matrix<decltype(given.epilogue.ptr_D), decltype(given.epilogue.dD)>;
  requires !has_side_inputs<decltype(given.mainloop)>;
  requires Gemm::ArchTag::kMinComputeCapability <= 90;
};

/// `T` is void for an operand that the kernel was built without.
template <class T, class Stride>
gemm_operand matrix_3x(const T* address, const Stride& stride, axes extents, int alignment,
                       bool has_tensor_map) {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    gemm_operand made = {address, operand_use::required, cutlass::sizeof_bits<T>::value, alignment,
                         has_tensor_map};
    made.width = extents.y;
    made.height = extents.x;
    made.batches = extents.z;
    made.step = static_cast<std::int64_t>(get<1>(stride));
    made.leading = static_cast<std::int64_t>(get<0>(stride));
    made.batch_stride = static_cast<std::int64_t>(get<2>(stride));
    // The contiguous axis has a constant stride of 1, though the other's may be 1 as well.
    constexpr bool fixed_step = std::is_empty_v<std::remove_cvref_t<decltype(get<1>(stride))>>;
    if (made.leading == 1 && (!fixed_step || made.step != 1)) {
      std::swap(made.width, made.height);
      std::swap(made.step, made.leading);
    }
    return made;
  }
}

template <class Gemm>
struct adapter_interface {
  using kernel_type = typename Gemm::GemmKernel;
  using arguments = typename Gemm::Arguments;
  using params = typename kernel_type::Params;
  using launched_params = const params&;

  static constexpr bool needs_occupancy = false;
  static constexpr bool needs_sm90a = Gemm::ArchTag::kMinComputeCapability == 90;
  /// An older tag does not say which instructions the kernel has.
  static constexpr int least_architecture = needs_sm90a ? 90 : 0;

  static config_data shape() {
    using blocks = typename Gemm::ClusterShape;
    const axes cluster = needs_sm90a ? axes{blocks::kM, blocks::kN, blocks::kK} : axes{};
    return {cluster, axes_of(kernel_type::get_block_shape()), cluster,
            kernel_type::SharedStorageSize, cluster.volume() != 1};
  }

  static arguments convert(const arguments& given) { return given; }

  static gemm_problem read(const arguments& given) {
    const auto& size = given.problem_shape;
    const std::int64_t m = get<0>(size), n = get<1>(size), k = get<2>(size);
    std::int64_t batches = 1;
    if constexpr (decltype(rank(size))::value == 4) batches = get<3>(size);

    constexpr bool maps_a = requires(params made) { made.mainloop.tma_load_a; };
    constexpr bool maps_b = requires(params made) { made.mainloop.tma_load_b; };
    constexpr bool maps_c = requires(params made) { made.epilogue.tma_load_c; };
    constexpr bool maps_d = requires(params made) { made.epilogue.tma_store_d; };
    const auto& inputs = given.mainloop;
    const auto& outputs = given.epilogue;
    gemm_problem problem = {m, n, k, batches};
    gemm_operand* operands = problem.operands;
    operands[gemm_a] =
        matrix_3x(inputs.ptr_A, inputs.dA, {m, k, batches}, Gemm::kAlignmentA, maps_a);
    operands[gemm_b] =
        matrix_3x(inputs.ptr_B, inputs.dB, {n, k, batches}, Gemm::kAlignmentB, maps_b);
    operands[gemm_c] =
        matrix_3x(outputs.ptr_C, outputs.dC, {m, n, batches}, Gemm::kAlignmentC, maps_c);
    operands[gemm_d] =
        matrix_3x(outputs.ptr_D, outputs.dD, {m, n, batches}, Gemm::kAlignmentD, maps_d);
    if (operands[gemm_c].use != operand_use::unused) {
      operands[gemm_c].use = use_of_source(outputs.thread);
    }
    read_scalar_pointers(outputs.thread, problem);
    if constexpr (requires { given.scheduler.splits; }) problem.slices = given.scheduler.splits;
    return problem;
  }

  static cutlass::Status can_implement(const arguments& given) {
    return Gemm::can_implement(given);
  }

  /// Tensor maps need a driver, so a recorder gets no `Params`, and a grid of one cluster.
  static gemm_needs build(arguments& given, const gemm_device& device, void* workspace,
                          params& made) {
    if (device.facts == nullptr) {
      return {shape().grid, given.hw_info.sm_count > 0 ? Gemm::get_workspace_size(given) : 0};
    }
    given.hw_info.device_id = device.facts->ordinal;
    if (given.hw_info.sm_count <= 0) given.hw_info.sm_count = device.facts->multiprocessors;
    made = kernel_type::to_underlying_arguments(given, workspace);
    return {axes_of(kernel_type::get_grid_shape(made)), Gemm::get_workspace_size(given)};
  }

  /// Stream-K leaves its barriers set, so a second run without this would hang.
  static bool reset(const arguments& given, const params&, const gemm_plan& plan,
                    cudaStream_t stream) {
    return kernel_type::initialize_workspace(given, plan.workspace(), stream) ==
           cutlass::Status::kSuccess;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
