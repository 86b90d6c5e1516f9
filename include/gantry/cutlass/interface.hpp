// Chooses how a GEMM type is read and built, or says that it cannot be.
#pragma once

#include <gantry/cutlass/interface_2x.hpp>
#include <gantry/cutlass/interface_3x.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Gives one compile error. It also lists what an interface has, so that no second error follows.
template <class Gemm>
struct unreadable_interface {
  static_assert(!std::is_same_v<Gemm, Gemm>,
                "gantry: the operands of this GEMM cannot be checked; it must be a device::Gemm, "
                "GemmUniversal or GemmUniversalAdapter of strided matrices, up to sm_90. Otherwise "
                "build its Params and pass them to gantry::launch");

  using arguments = typename Gemm::Arguments;  ///< as the kernel takes them
  struct params {};
  using launched_params = params;

  static constexpr bool needs_occupancy = false;
  static constexpr bool needs_sm90a = false;
  static constexpr int least_architecture = 0;

  /// The config, with a grid of one cluster.
  static config_data shape();
  static arguments convert(const typename Gemm::Arguments& given);
  static gemm_problem read(const arguments& given);
  static cutlass::Status can_implement(const typename Gemm::Arguments& given);
  /// Enqueues nothing.
  static gemm_needs build(arguments& given, const gemm_device& device, void* workspace,
                          params& made);
  /// Readies the workspace before each launch.
  static bool reset(const arguments& given, params& made, const gemm_plan& plan,
                    cudaStream_t stream);
};

template <class Gemm>
consteval auto choose_interface() {
  if constexpr (readable_gemm_3x<Gemm>) {
    return std::type_identity<adapter_interface<Gemm>>{};
  } else if constexpr (!requires { requires readable_kernel_2x<typename Gemm::GemmKernel>; }) {
    return std::type_identity<unreadable_interface<Gemm>>{};
  } else if constexpr (family_of<typename Gemm::GemmKernel> == kernel_2x::basic) {
    return std::type_identity<basic_interface<Gemm>>{};
  } else {
    return std::type_identity<universal_interface<Gemm>>{};
  }
}

template <class Gemm>
using interface_of = typename decltype(choose_interface<Gemm>())::type;

}  // namespace detail
GANTRY_DETAIL_END
