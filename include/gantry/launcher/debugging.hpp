// Finding the launch that faulted. Each executable and shared library has its own modes, and knows
// only the launches that it made itself.
#pragma once

#include <gantry/core/error.hpp>
#include <gantry/launcher/debug/watch.hpp>
#include <gantry/launcher/stream.hpp>

GANTRY_DETAIL_BEGIN

/// Replaces the modes, which `GANTRY_DEBUG` gives at first, with a list of "marks", "sync",
/// "pointers", "streams" and "log". An empty list turns all off; a misspelt one changes nothing.
GANTRY_DETAIL_LOCAL inline status try_set_debug(
    std::string_view modes, std::source_location where = std::source_location::current()) {
  unsigned chosen = 0;
  const std::string_view unknown = detail::parse_modes(modes, chosen);
  if (!unknown.empty()) return detail::refuse_mode({"set_debug", where}, unknown);
  detail::debug_state.store(chosen);
  return {};
}

GANTRY_DETAIL_LOCAL inline void set_debug(
    std::string_view modes, std::source_location where = std::source_location::current()) {
  detail::require(try_set_debug(modes, where));
}

/// Waits for a stream. If the GPU has faulted, this fails with `errc::kernel_fault` and the report
/// that `explain` gives.
GANTRY_DETAIL_LOCAL inline status try_synchronize(
    stream on, std::source_location where = std::source_location::current()) {
  if (detail::stream_access::sink(on) != nullptr) return {};
  const detail::subject about = {"synchronize", where};
  cudaStream_t handle = detail::stream_access::direct(on).native();
  detail::stream_context context(detail::driver());
  const detail::cuda_result entered = context.enter(handle);
  if (detail::is_sticky(entered.code)) return detail::report_fault(entered.code, &handle);
  if (entered.failed()) return detail::cuda_failure(about, entered);
  if (!detail::state_of(handle).is_captured) return detail::wait_for(handle, about);
  return detail::fail(errc::unsupported, about,
                      {"cannot wait for a stream while it is captured; end the capture first"});
}

GANTRY_DETAIL_LOCAL inline void synchronize(
    stream on, std::source_location where = std::source_location::current()) {
  detail::require(try_synchronize(on, where));
}

/// What is known of an error that some CUDA call returned: for a fault, the launch that caused it,
/// if the mode "marks" or "sync" was on.
GANTRY_DETAIL_LOCAL inline std::string explain(cudaError_t code) {
  if (detail::is_sticky(code)) return detail::report_fault(code).message();
  if (code == cudaSuccess) return "gantry: no error";
  return detail::text({"gantry: ", detail::error_text(code),
                       "; this is no fault inside a kernel, so no launch is to blame"});
}

GANTRY_DETAIL_END
