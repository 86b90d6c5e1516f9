// The dispatch's steps for a kernel.
#pragma once

#include <gantry/impl/check/arguments.hpp>
#include <gantry/impl/check/fit.hpp>
#include <gantry/impl/debug/interface.hpp>
#include <gantry/impl/dispatch/placement.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// All that is checked of a launch with an empty grid.
GANTRY_DETAIL_COLD inline status check_empty(const call& made) {
  status outcome = check_conversions(made);
  if (!outcome.ok() || made.signature.demand_count == 0) return outcome;
  return made.signature.extension().check_empty(made);
}

GANTRY_DETAIL_COLD inline status refuse_undeclared(const call& made, bool lacks_grid) {
  if (status outcome = check_conversions(made); !outcome.ok()) return outcome;
  return refuse(made, lacks_grid ? errc::invalid_grid : errc::invalid_block,
                {"as_declared needs a descriptor whose ", lacks_grid ? "grid_is" : "block_is",
                 " gives every axis"});
}

/// Makes an ordinary config of one from `as_declared`. A block that the code was compiled for needs
/// no `block_is`.
inline status declare(call made, const axes& required_block, config_data& config) {
  made.shape = &config;
  if (required_block.x != 0 && config.block.x == unstated) config.block = required_block;
  if (made.signature.demand_count != 0) {
    if (status outcome = made.signature.extension().declare(made, config); !outcome.ok())
      return outcome;
  }
  config.is_declared = false;
  return is_open(config.grid) || is_open(config.block)
             ? refuse_undeclared(made, is_open(config.grid))
             : status();
}

GANTRY_DETAIL_SELDOM __attribute__((noinline)) inline status submit_declared(
    const kernel_call& made, stream on) {
  config_data config = made.config;
  if (status outcome = declare(made, made.code().required_block, config); !outcome.ok())
    return outcome;
  kernel_call declared = {made, config, made.parameters, made.owner, made.attributes};
  declared.shape = &config;
  declared.usual_on = unusual;
  return submit(declared, on);
}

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
