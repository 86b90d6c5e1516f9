// Chooses how an operator is set up, and finds its `__global__` entry and its architecture.
//
// CUTLASS's entries are `static`, so each file has its own, built with that file's flags. Whatever
// leads to one is `static` too, or the linker could give one file's GEMM another file's code.
#pragma once

#include <cutlass/cutlass.h>
#include <cutlass/device_kernel.h>

#include <gantry/cutlass/read/read.hpp>
#include <gantry/cutlass/setup/captured.hpp>
#include <gantry/cutlass/setup/gemm_2x.hpp>
#include <gantry/cutlass/setup/gemm_3x.hpp>

#if defined(__CUDA_ARCH_FAMILY_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) ||   \
    defined(__CUDA_ARCH_FEAT_SM120_ALL)
#define GANTRY_DETAIL_PROBE_THREADS specific_probe_threads
#else
#define GANTRY_DETAIL_PROBE_THREADS (specific_probe_threads / 2)
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Op>
consteval auto choose_setup() {
  if constexpr (adapted_gemm<Op>) {
    return std::type_identity<direct_setup<adapter_interface<Op>>>{};
  } else if constexpr (basic_gemm<Op>) {
    return std::type_identity<direct_setup<basic_interface<Op>>>{};
  } else if constexpr (universal_gemm<Op>) {
    return std::type_identity<direct_setup<universal_interface<Op>>>{};
  } else {
    return std::type_identity<captured_setup<Op>>{};
  }
}

template <class Op>
using setup_of = typename decltype(choose_setup<Op>())::type;

/// From Hopper on, a 3.x kernel has instructions that later architectures lack.
template <class Op>
concept is_architecture_specific = !requires { typename kernel_type_of<Op>::Mma; } && requires {
  requires kernel_type_of<Op>::ArchTag::kMinComputeCapability >= 90;
};

/// Of a 2.x kernel, that of the MMA instruction, because the rest has fallbacks. An older 3.x
/// kernel's tag does not say which instructions it has.
template <class Op>
consteval int architecture_of() {
  using kernel_type = kernel_type_of<Op>;
  if constexpr (is_architecture_specific<Op>) {
    return kernel_type::ArchTag::kMinComputeCapability;
  } else if constexpr (requires { typename kernel_type::Mma::Operator::ArchTag; }) {
    return kernel_type::Mma::Operator::ArchTag::kMinComputeCapability;
  } else {
    return 0;
  }
}

/// Never launched. A launch bound, unlike a signature, may differ between architectures.
template <class Op>
static __global__ void __launch_bounds__(GANTRY_DETAIL_PROBE_THREADS) probe_kernel() {}

template <class Op>
static const void* probe_of() {
  if constexpr (is_architecture_specific<Op>) {
    return reinterpret_cast<const void*>(probe_kernel<Op>);
  } else {
    return nullptr;
  }
}

template <class Op>
static const void* operator_entry(const linked_kernel&) {
  if constexpr (adapted_gemm<Op>) {
    return reinterpret_cast<const void*>(cutlass::device_kernel<typename Op::GemmKernel>);
  } else if constexpr (basic_gemm<Op>) {
    return reinterpret_cast<const void*>(cutlass::Kernel<typename Op::GemmKernel>);
  } else if constexpr (universal_gemm<Op>) {
    return reinterpret_cast<const void*>(cutlass::Kernel2<typename Op::GemmKernel>);
  } else {
    return nullptr;
  }
}

/// Without its template arguments, which run to thousands of characters.
template <class Op>
std::string operator_name(const callee&) {
  const std::string_view name = spelled(spell_type<Op>);
  return std::string(name.substr(0, name.find('<')));
}

template <class Op>
consteval const signature_description* received_by() {
  using params = typename setup_of<Op>::params;
  if constexpr (std::is_void_v<params>) {
    return nullptr;
  } else {
    return &description_of<void(untyped_bytes<sizeof(params)>)>;
  }
}

template <class Op>
static constinit operator_kernel operator_kernel_of = {
    {{{operator_name<Op>, nullptr, &operator_launching}, find_operator, received_by<Op>()},
     operator_entry<Op>},
    architecture_of<Op>(),
    probe_of<Op>};

}  // namespace detail
GANTRY_DETAIL_END

#undef GANTRY_DETAIL_PROBE_THREADS
