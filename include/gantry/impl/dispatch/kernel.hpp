// The dispatch's steps for a kernel.
#pragma once

#include <gantry/impl/check/fit.hpp>
#include <gantry/impl/debug/interface.hpp>
#include <gantry/impl/dispatch/placement.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Enters the stream's context, finds the kernel there, and fits the config to both.
GANTRY_DETAIL_INLINE status reach_device(const kernel_call& made, destination& at) {
  cuda_result entered;
  if (at.context.handle() == nullptr) [[likely]]
    entered = at.context.enter(at.stream);
  if (!entered.failed()) entered = at.context.identify();
  if (entered.failed()) return cuda_failure(made, entered);

  at.placed = made.code().placements.find(at.context.id());
  if (at.placed == nullptr) {
    status outcome = place_kernel(made, at.cuda, at.context.id(), at.placed);
    if (!outcome.ok()) return outcome;
  }
  at.device = at.placed->device;
  return fit(made, at);
}

/// Goes to the driver, not the runtime, so the caller's pending error is neither read nor reset.
GANTRY_DETAIL_INLINE status enqueue(const kernel_call& made, const destination& at) {
  const cuda_result launched =
      at.cuda.launch(&at.config, at.placed->function, made.parameters, nullptr);
  return launched.failed() ? cuda_failure(made, launched) : status();
}

}  // namespace detail
GANTRY_DETAIL_END
