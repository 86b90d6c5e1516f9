// Finds a GEMM's `__global__` entry.
//
// CUTLASS's entries are `static`, so each file has its own, built with that file's flags. Whatever
// leads to one is `static` too, or the linker could give one file's GEMM another file's code.
#pragma once

#include <cutlass/cutlass.h>
#include <cutlass/device_kernel.h>

#include <gantry/cutlass/interface.hpp>

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
#define GANTRY_DETAIL_PROBE_THREADS sm90a_probe_threads
#else
#define GANTRY_DETAIL_PROBE_THREADS (sm90a_probe_threads / 2)
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

/// Never launched. A launch bound, unlike a signature, may differ between architectures.
template <class Gemm>
static __global__ void __launch_bounds__(GANTRY_DETAIL_PROBE_THREADS) sm90a_probe_kernel() {}

template <class Gemm>
static const void* sm90a_probe_of() {
  if constexpr (interface_of<Gemm>::needs_sm90a) {
    return reinterpret_cast<const void*>(sm90a_probe_kernel<Gemm>);
  } else {
    return nullptr;
  }
}

template <class Gemm>
static const void* gemm_entry(const linked_kernel&) {
  using kernel_type = typename Gemm::GemmKernel;
  if constexpr (readable_gemm_3x<Gemm>) {
    return reinterpret_cast<const void*>(cutlass::device_kernel<kernel_type>);
  } else if constexpr (!readable_kernel_2x<kernel_type>) {
    return nullptr;
  } else if constexpr (family_of<kernel_type> == kernel_2x::basic) {
    return reinterpret_cast<const void*>(cutlass::Kernel<kernel_type>);
  } else {
    return reinterpret_cast<const void*>(cutlass::Kernel2<kernel_type>);
  }
}

/// Without its template arguments, which run to thousands of characters.
template <class Gemm>
std::string gemm_name(const callee&) {
  const std::string_view name = spelled(spell_type<Gemm>);
  return std::string(name.substr(0, name.find('<')));
}

template <class Gemm>
using gemm_prototype = void(untyped_bytes<sizeof(typename interface_of<Gemm>::params)>);

template <class Gemm>
static constinit gemm_kernel gemm_kernel_of = {{{{gemm_name<Gemm>, nullptr, &gemm_launching},
                                                 find_gemm,
                                                 &description_of<gemm_prototype<Gemm>>},
                                                gemm_entry<Gemm>},
                                               interface_of<Gemm>::least_architecture,
                                               sm90a_probe_of<Gemm>};

}  // namespace detail
GANTRY_DETAIL_END

#undef GANTRY_DETAIL_PROBE_THREADS
