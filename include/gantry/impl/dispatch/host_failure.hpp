// Turns what a host function returns or throws into a status.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/check/refusal.hpp>
#include <gantry/launcher/host_callee.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status callee_failure(const call& made, errc code,
                                                            pieces reason, cudaError_t cuda_code) {
  return with_fault_report(fail(code, {made.name(), made.where}, reason, cuda_code));
}

/// What a call did, as far as the status is concerned.
struct host_outcome {
  cudaError_t pending_before = cudaSuccess;
  cudaError_t returned = cudaSuccess;
  status failure;  ///< thrown, or kept by an export
};

/// A callee that shares this runtime shares its pending error too, and nothing can put one back.
/// So if the callee took the caller's, the status reports it as the caller's.
GANTRY_DETAIL_COLD inline status settle(const host_call& made, const host_outcome& outcome) {
  const cudaError_t before = outcome.pending_before;
  const cudaError_t returned = outcome.returned;
  const bool taken = before != cudaSuccess && !driver().pending_error().failed();
  const bool has_failure = !outcome.failure.ok() || returned != cudaSuccess;
  const cudaError_t cuda_code = outcome.failure.ok() ? returned : outcome.failure.cuda_code();
  // The status reports this failure, so it must not stay pending too.
  if (before == cudaSuccess && made.code().needs_gpu && made.code().shares_runtime &&
      driver().pending_error().code == cuda_code) {
    static_cast<void>(driver().take_error());
  }

  if (outcome.failure.code() == errc::earlier_error) return outcome.failure;
  if (!has_failure && !taken) return {};
  const std::string reason = outcome.failure.ok() ? text({"returned ", error_text(returned)})
                                                  : status_access::of(outcome.failure).reason;
  if (taken) {
    const bool has_more = has_failure && cuda_code != before;
    return callee_failure(made, errc::earlier_error,
                          {"took ", error_text(before), ", which earlier work had left pending",
                           has_more ? ", and " : "", has_more ? reason : std::string(),
                           "; it may not have finished its own work"},
                          before);
  }
  if (!outcome.failure.ok()) return outcome.failure;
  const char* doubt = returned == before    ? "; the same error was pending before the call"
                      : is_sticky(returned) ? "; this call or earlier work on this GPU faulted"
                                            : "";
  return callee_failure(made, errc::cuda_failure, {reason, doubt}, returned);
}

/// The call itself, with no check and in the current context. Asking for the pending error costs
/// as much as finding the stream's context, so it is done only with `asks_pending`.
GANTRY_DETAIL_INLINE status invoke_host(const host_call& made, cudaStream_t handle,
                                        bool asks_pending) {
  host_outcome outcome;
  if (asks_pending) outcome.pending_before = driver().pending_error().code;
  outcome.returned = made.code().invoke(made, handle, outcome.failure);
  if (made.code().kept_failure != nullptr && outcome.failure.ok()) {
    outcome.failure = made.code().kept_failure(made);
  }
  const bool is_clean = outcome.pending_before == cudaSuccess && outcome.returned == cudaSuccess;
  return is_clean && outcome.failure.ok() ? status() : settle(made, outcome);
}

}  // namespace detail
GANTRY_DETAIL_END
