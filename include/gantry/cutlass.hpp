// CUTLASS GEMMs, launched through gantry with the checks that CUTLASS leaves out.
#pragma once

#if !defined(__CUDACC__)
#error "gantry: <gantry/cutlass.hpp> compiles kernels, so it needs a CUDA compiler"
#endif

#include <cutlass/numeric_types.h>
#include <cutlass/version.h>

#include <gantry/cutlass/entry.hpp>
#include <gantry/cutlass/prepared.hpp>
#include <launch.hpp>

#if CUTLASS_VERSION >= 430 && !defined(CUTLASS_ENABLE_DIRECT_CUDA_DRIVER_CALL)
// CuTe finds the driver at run time, but for this one call, which would make a program link
// libcuda. The runtime has the same answer. Being weak and hidden, this yields to a program's own
// definition, and no other library sees it.
// NOLINTNEXTLINE(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
extern "C" __attribute__((weak)) GANTRY_DETAIL_HIDDEN CUresult cuDriverGetVersion(int* version) {
  return static_cast<CUresult>(cudaDriverGetVersion(version));
}
#endif

GANTRY_DETAIL_BEGIN

template <>
struct equivalent_element<cutlass::half_t> {
  using type = __half;
};
template <>
struct equivalent_element<cutlass::bfloat16_t> {
  using type = __nv_bfloat16;
};

/// `prepare_gemm`, returning a refusal instead of throwing it.
template <class Gemm>
static result<prepared_gemm<Gemm>> try_prepare_gemm(
    stream on, const typename Gemm::Arguments& arguments,
    const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return detail::gemm_access::prepare<Gemm>(detail::gemm_kernel_of<Gemm>, on, arguments, workspace,
                                            where);
}

/// Checks a GEMM and builds its `Params` for the stream's device, enqueuing nothing.
/// The workspace is any writable buffer, or null if `Gemm::get_workspace_size` is 0.
template <class Gemm>
static prepared_gemm<Gemm> prepare_gemm(
    stream on, const typename Gemm::Arguments& arguments,
    const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return try_prepare_gemm<Gemm>(on, arguments, workspace, where).value();
}

/// `launch_gemm`, returning a refusal instead of throwing it.
template <class Gemm>
static status try_launch_gemm(stream on, const typename Gemm::Arguments& arguments,
                              const detail::workspace_slot& workspace = nullptr,
                              std::source_location where = std::source_location::current()) {
  const auto gemm = try_prepare_gemm<Gemm>(on, arguments, workspace, where);
  return gemm.ok() ? gemm.detail_value().try_call(on, where) : status(gemm);
}

/// Prepares a GEMM and launches it once. Throws `gantry::error`.
template <class Gemm>
static void launch_gemm(stream on, const typename Gemm::Arguments& arguments,
                        const detail::workspace_slot& workspace = nullptr,
                        std::source_location where = std::source_location::current()) {
  detail::require(try_launch_gemm<Gemm>(on, arguments, workspace, where));
}

GANTRY_DETAIL_END
