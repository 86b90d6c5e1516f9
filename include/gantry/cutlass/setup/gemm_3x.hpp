// How the CUTLASS 3.x interface, that of `GemmUniversalAdapter`, builds its `Params`.
#pragma once

#include <cutlass/cutlass.h>

#include <gantry/cutlass/read/gemm_3x.hpp>
#include <gantry/cutlass/setup/captured.hpp>
#include <gantry/cutlass/setup/direct.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An operator that holds more than one kernel's `Params` may launch more in its `run`, as a
/// distributed GEMM does.
template <class Op>
concept adapted_gemm = gemm_3x<Op> && requires {
  requires std::is_same_v<typename Op::Arguments, typename Op::GemmKernel::Arguments>;
  requires sizeof(Op) == sizeof(typename Op::GemmKernel::Params) || !device_operator<Op>;
  Op::ClusterShape::kM;
};

template <class Gemm>
struct adapter_interface {
  using kernel_type = typename Gemm::GemmKernel;
  using given_arguments = typename Gemm::Arguments;
  using arguments = given_arguments;
  using params = typename kernel_type::Params;
  using launched_params = const params&;

  static constexpr bool needs_occupancy = false;

  static arguments convert(const arguments& given) { return given; }

  /// With a grid of one cluster. On Blackwell, the arguments give a cluster that the type does not.
  static operator_config shape(const arguments& given) {
    using blocks = typename Gemm::ClusterShape;
    operator_config made = {
        {{}, axes_of(kernel_type::get_block_shape()), {}, kernel_type::SharedStorageSize}};
    if constexpr (Gemm::ArchTag::kMinComputeCapability >= 90) {
      made.cluster = {blocks::kM, blocks::kN, blocks::kK};
      if constexpr (blocks::kM * blocks::kN * blocks::kK == 0) {
        const bool has_fallback = axes_of(given.hw_info.cluster_shape_fallback).volume() != 0;
        made.cluster = axes_of(has_fallback ? given.hw_info.cluster_shape_fallback
                                            : given.hw_info.cluster_shape);
        if (has_fallback) made.prefer_cluster(given.hw_info.cluster_shape);
      }
      made.has_cluster = made.cluster.volume() != 1 || made.attribute_count != 0;
      if (made.cluster.volume() != 0) made.grid = made.cluster;
    }
    return made;
  }

  static cutlass::Status can_implement(const arguments& given) {
    return Gemm::can_implement(given);
  }

  /// Tensor maps need a driver, so a recorder gets no `Params`, and a grid of one cluster.
  static gemm_needs build(arguments& given, const gemm_device& device, void* workspace,
                          params& made) {
    if (device.facts == nullptr) {
      return {shape(given).grid,
              {given.hw_info.sm_count > 0 ? Gemm::get_workspace_size(given) : 0}};
    }
    given.hw_info.device_id = device.facts->ordinal;
    if (given.hw_info.sm_count <= 0) given.hw_info.sm_count = device.facts->multiprocessors;
    made = kernel_type::to_underlying_arguments(given, workspace);
    return {axes_of(kernel_type::get_grid_shape(made)), {Gemm::get_workspace_size(given)}};
  }

  /// An epilogue that reduces, as to a maximum, must reset its output before each launch. No reader
  /// knows such outputs, so any pointer that only the search found is taken for one.
  static bool resets_outputs(const operator_plan& plan) {
    const signature_description& signature = plan.signature();
    for (int i = gemm_parameter_count; i < signature.parameter_count; ++i) {
      const bool is_touched = plan[i].buffer.span.ahead != 0;
      if (signature.parameters[i].what == role::pointer && is_touched) return true;
    }
    return false;
  }

  /// Stream-K leaves its barriers set, so a second run without this would hang.
  static bool reset(const arguments& given, const params&, const operator_plan& plan,
                    cudaStream_t stream) {
    return kernel_type::initialize_workspace(given, plan.workspace(), stream) ==
           cutlass::Status::kSuccess;
  }
};

}  // namespace detail
GANTRY_DETAIL_END
