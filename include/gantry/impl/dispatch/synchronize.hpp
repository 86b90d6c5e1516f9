// A wait for a stream, which names the launch if the GPU has faulted.
#pragma once

#include <gantry/core/stream.hpp>
#include <gantry/impl/debug/run.hpp>
#include <gantry/impl/dispatch/sinks.hpp>

GANTRY_DETAIL_BEGIN

GANTRY_DETAIL_BODY status try_synchronize(stream on, std::source_location where) {
  detail::launch_sink* sink = detail::stream_access::sink(on);
  if (sink != nullptr && sink->is_recorder()) return {};
  const detail::subject about = {"synchronize", where};
  const detail::callee named = {[](const detail::callee&) { return std::string("synchronize"); }};
  cudaStream_t handle = detail::stream_access::handle(on);
  detail::replay_turn turn;
  detail::destination at(handle);
  status outcome = turn.begin(sink, detail::stream_work::anything, &named, &where, at);
  if (!outcome.ok()) return outcome;
  const detail::cuda_result entered = at.context.enter(handle);
  if (detail::is_sticky(entered.code)) return detail::report_fault(entered.code, &handle);
  if (entered.failed()) return detail::cuda_failure(about, entered);
  if (detail::state_of(handle).is_captured) {
    return detail::fail(errc::unsupported, about,
                        {"cannot wait for a stream while it is captured; end the capture first"});
  }
  outcome = detail::wait_for(handle, about);
  const detail::bounds_checker* bounds = detail::installed_bounds.load();
  if (!outcome.ok() || bounds == nullptr || at.context.identify().failed()) return outcome;
  return bounds->collect(at, about);
}

GANTRY_DETAIL_END
