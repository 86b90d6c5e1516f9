// The launch itself: from a call whose arguments are converted, through the checks, to the driver.
#pragma once

#include <gantry/launcher/check_arguments.hpp>
#include <gantry/launcher/debug/watch.hpp>
#include <gantry/launcher/fit.hpp>
#include <gantry/launcher/stream.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A launch that passed its checks. The stream's context stays current while this lives.
struct admitted_launch {
  explicit admitted_launch(const driver_table& table) : cuda(table), context(table) {}

  const driver_table& cuda;
  stream_context context;
  const placement* placed = nullptr;
  driver_config config;
};

/// Runs every check that needs the driver. Requires a config that passed `check_config`.
GANTRY_DETAIL_INLINE status admit(const kernel_call& made, CUstream stream, admitted_launch& out) {
  const cuda_result entered = out.context.enter(stream);
  if (entered.failed()) return cuda_failure(made, entered);

  out.placed = made.code().placements.find(out.context.id());
  if (out.placed == nullptr) {
    status outcome = place_kernel(made, out.cuda, out.context.id(), out.placed);
    if (!outcome.ok()) return outcome;
  }
  status fitted = fit(made, out.cuda, *out.placed, stream, out.config);
  if (!fitted.ok()) return fitted;
  const site place = {out.cuda, out.placed->device, stream};
  return check_arguments(made, &place);
}

/// Goes to the driver, not the runtime, so the caller's pending error is neither read nor reset.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_INLINE status enqueue(const kernel_call& made,
                                                        const admitted_launch& ready) {
  const cuda_result launched =
      ready.cuda.launch(&ready.config, ready.placed->function, made.parameters, nullptr);
  return launched.failed() ? cuda_failure(made, launched) : status();
}

inline watched_work to_watch(const kernel_call& made, const admitted_launch& ready) {
  return {made, ready.config.hStream, ready.context.id(), &made.config};
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status enqueue_watched(const kernel_call& made,
                                                                     const admitted_launch& ready) {
  const auto plainly = [&] { return enqueue(made, ready); };
  return watch(to_watch(made, ready), enqueuer(&plainly));
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_HOT inline status submit(const kernel_call& made, stream on) {
  if (is_empty(made.config.grid)) return check_conversions(made);
  if (status outcome = check_config(made); !outcome.ok()) return outcome;
  if (launch_sink* sink = stream_access::any_sink(on))
    return sink->accept(*sink, made, stream_access::handle(on));

  admitted_launch ready(driver());
  if (status outcome = admit(made, stream_access::handle(on), ready); !outcome.ok()) return outcome;
  return debugging() ? enqueue_watched(made, ready) : enqueue(made, ready);
}

}  // namespace detail
GANTRY_DETAIL_END
