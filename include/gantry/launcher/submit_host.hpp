// The call of a host function: from converted arguments, through the checks, to the function.
#pragma once

#include <gantry/driver/primary.hpp>
#include <gantry/launcher/host_failure.hpp>
#include <gantry/launcher/submit.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_LOCAL inline constinit per_context<device_facts> known_devices;

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline cuda_result learn_device(const driver_table& cuda,
                                                                       unsigned long long context,
                                                                       const device_facts*& kept) {
  device_facts found;
  const cuda_result outcome = query_device(cuda, found);
  if (outcome.failed()) return outcome;
  kept = known_devices.add(context, found);
  learn_primary(cuda, found.ordinal);
  return outcome;
}

/// A wrong argument is the better news, and lets tests with no GPU see it.
GANTRY_DETAIL_COLD inline status refuse_without_device(const call& made, cuda_result failed) {
  const status checked = check_arguments(made, nullptr);
  return checked.ok() ? cuda_failure(made, failed) : checked;
}

GANTRY_DETAIL_COLD inline status record_host(const host_call& made, launch_sink& sink) {
  const config_data no_config = {{0, 0, 0}, {0, 0, 0}, {}};
  return sink.accept(sink, {made, no_config, const_cast<void**>(made.arguments)}, nullptr);
}

/// Undoes a callee's `cudaSetDevice`, which replaces the current context.
GANTRY_DETAIL_INLINE void reinstate(const driver_table& cuda, CUcontext expected) {
  CUcontext current = nullptr;
  if (cuda.current_context(&current).failed() || current == expected) return;
  if (current != nullptr) static_cast<void>(cuda.pop_context(&current));
  static_cast<void>(cuda.push_context(expected));
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_INLINE status call_in(const driver_table& cuda, CUcontext context,
                                                        const host_call& made, CUstream handle) {
  status outcome = invoke_host(made, handle, made.code().needs_gpu && made.code().shares_runtime);
  reinstate(cuda, context);
  return outcome;
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status call_watched(const host_call& made,
                                                                  CUstream handle,
                                                                  unsigned long long id,
                                                                  CUcontext context) {
  const auto plainly = [&] { return call_in(driver(), context, made, handle); };
  return watch({made, handle, id}, enqueuer(&plainly));
}

/// Every CUDA runtime in the process takes its device from the driver's current context, so
/// entering the stream's also serves a callee with a static runtime of its own.
GANTRY_DETAIL_LOCAL __attribute__((noinline)) inline status submit_host_anywhere(
    const host_call& made, stream on) {
  if (launch_sink* sink = stream_access::sink(on)) return record_host(made, *sink);
  CUstream handle = stream_access::direct(on).native();
  if (!made.code().needs_gpu && is_default_stream(handle)) {
    if (status outcome = check_arguments(made, nullptr); !outcome.ok()) return outcome;
    return invoke_host(made, handle, false);
  }

  const driver_table& cuda = driver();
  stream_context context(cuda);
  cuda_result entered = context.enter(handle);
  if (entered.failed()) return refuse_without_device(made, entered);
  CUcontext expected = context.handle();
  if (expected == nullptr) entered = cuda.current_context(&expected);
  const device_facts* device = known_devices.find(context.id());
  if (device == nullptr && !entered.failed()) entered = learn_device(cuda, context.id(), device);
  if (entered.failed()) return cuda_failure(made, entered);

  const site place = {cuda, *device, handle};
  if (status outcome = check_arguments(made, &place); !outcome.ok()) return outcome;
  if (debugging()) return call_watched(made, handle, context.id(), expected);
  return call_in(cuda, expected, made, handle);
}

/// The usual call has plain arguments, on a stream of the current context, which is a primary one.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_HOT inline status submit_host(const host_call& made, stream on) {
  CUstream handle = stream_access::handle(on);
  if (made.plain_on != not_plain && stream_access::any_sink(on) == nullptr &&
      !is_default_stream(handle) && !debugging()) {
    const driver_table& cuda = driver();
    CUcontext current = nullptr;
    CUcontext wanted = nullptr;
    if (!cuda.current_context(&current).failed() && current != nullptr &&
        (made.plain_on == any_device || is_known_primary(current, made.plain_on)) &&
        !cuda.stream_context(handle, &wanted).failed() && wanted == current) [[likely]] {
      return call_in(cuda, current, made, handle);
    }
  }
  return submit_host_anywhere(made, on);
}

}  // namespace detail
GANTRY_DETAIL_END
