// The dispatch's steps for a host function.
#pragma once

#include <gantry/impl/dispatch/host_failure.hpp>
#include <gantry/impl/dispatch/steps.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A wrong argument is reported in preference to the missing device, so that a test on a machine
/// with no GPU still sees it.
GANTRY_DETAIL_COLD inline status refuse_without_device(const call& made, destination& at,
                                                       cuda_result failed) {
  bool has_work = true;
  const status checked = check_call(made, at, has_work);
  return checked.ok() ? cuda_failure(made, failed) : checked;
}

/// Every CUDA runtime in the process takes its device from the driver's current context, so
/// entering the stream's also serves a callee with a static runtime of its own. A function that
/// needs no GPU, on a default stream, does not start one.
GANTRY_DETAIL_INLINE status reach_device(const host_call& made, destination& at) {
  if (!made.code().needs_gpu && is_default_stream(at.stream)) return {};
  cuda_result outcome = at.context.enter(at.stream);
  if (outcome.failed()) return refuse_without_device(made, at, outcome);
  outcome = find_device(at.cuda, at.context.handle(), at.device);
  return outcome.failed() ? cuda_failure(made, outcome) : status();
}

/// Undoes a callee's `cudaSetDevice`, which replaces the current context.
GANTRY_DETAIL_INLINE void reinstate(const driver_table& cuda, CUcontext expected) {
  CUcontext current = nullptr;
  if (cuda.current_context(&current).failed() || current == expected) return;
  if (current != nullptr) static_cast<void>(cuda.pop_context(&current));
  static_cast<void>(cuda.push_context(expected));
}

GANTRY_DETAIL_INLINE status enqueue(const host_call& made, const destination& at) {
  status outcome =
      invoke_host(made, at.stream, made.code().needs_gpu && made.code().shares_runtime);
  if (at.device != nullptr) reinstate(at.cuda, at.context.handle());
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
