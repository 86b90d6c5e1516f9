// CUTLASS's device-level operators, launched through gantry with the checks that CUTLASS leaves
// out.
#pragma once

#if !defined(__CUDACC__)
#error "gantry: <gantry/cutlass.hpp> compiles kernels, so it needs a CUDA compiler"
#endif

#include <cutlass/numeric_types.h>
#include <cutlass/version.h>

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

// In each of these, `arguments` is the operator's `Arguments`, or those in `with_buffers`. The
// workspace is any writable buffer, or null if `get_workspace_size` is 0.

/// `prepare_operator`, returning a refusal instead of throwing it.
template <class Op, class Given = typename Op::Arguments>
static result<prepared_operator<Op>> try_prepare_operator(
    stream on, const Given& arguments, const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return detail::operator_access::prepare<Op>(detail::operator_kernel_of<Op>, on, arguments,
                                              workspace, where);
}

/// Checks an operator and builds its `Params` for the stream's device, enqueuing nothing.
template <class Op, class Given = typename Op::Arguments>
static prepared_operator<Op> prepare_operator(
    stream on, const Given& arguments, const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return try_prepare_operator<Op>(on, arguments, workspace, where).value();
}

/// `launch_operator`, returning a refusal instead of throwing it.
template <class Op, class Given = typename Op::Arguments>
static status try_launch_operator(stream on, const Given& arguments,
                                  const detail::workspace_slot& workspace = nullptr,
                                  std::source_location where = std::source_location::current()) {
  const auto made = try_prepare_operator<Op>(on, arguments, workspace, where);
  return made.ok() ? made.detail_value().try_call(on, where) : status(made);
}

/// Prepares an operator and launches it once. Throws `gantry::error`.
template <class Op, class Given = typename Op::Arguments>
static void launch_operator(stream on, const Given& arguments,
                            const detail::workspace_slot& workspace = nullptr,
                            std::source_location where = std::source_location::current()) {
  detail::require(try_launch_operator<Op>(on, arguments, workspace, where));
}

// The same four, by their names for GEMMs.

template <class Gemm, class Given = typename Gemm::Arguments>
static result<prepared_gemm<Gemm>> try_prepare_gemm(
    stream on, const Given& arguments, const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return try_prepare_operator<Gemm>(on, arguments, workspace, where);
}

template <class Gemm, class Given = typename Gemm::Arguments>
static prepared_gemm<Gemm> prepare_gemm(
    stream on, const Given& arguments, const detail::workspace_slot& workspace = nullptr,
    std::source_location where = std::source_location::current()) {
  return prepare_operator<Gemm>(on, arguments, workspace, where);
}

template <class Gemm, class Given = typename Gemm::Arguments>
static status try_launch_gemm(stream on, const Given& arguments,
                              const detail::workspace_slot& workspace = nullptr,
                              std::source_location where = std::source_location::current()) {
  return try_launch_operator<Gemm>(on, arguments, workspace, where);
}

template <class Gemm, class Given = typename Gemm::Arguments>
static void launch_gemm(stream on, const Given& arguments,
                        const detail::workspace_slot& workspace = nullptr,
                        std::source_location where = std::source_location::current()) {
  launch_operator<Gemm>(on, arguments, workspace, where);
}

GANTRY_DETAIL_END
