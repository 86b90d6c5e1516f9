// The one route from a launcher to the driver. Every call takes it, so a check that is added here
// reaches them all, and nothing else decides between a recorder, a replay and a debugging mode.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/debug/bounds_hook.hpp>
#include <gantry/impl/dispatch/host.hpp>
#include <gantry/impl/dispatch/kernel.hpp>
#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/launcher/recorder.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status record_call(const kernel_call& made, recording_sink& sink) {
  sink.keep(sink, made, made.config, made.owner);
  return {};
}

/// It keeps the callee's own signature, which unlike the call's is always static.
GANTRY_DETAIL_COLD inline status record_call(const host_call& made, recording_sink& sink) {
  const config_data no_config = {{0, 0, 0}, {0, 0, 0}, {}};
  sink.keep(sink, {made.target, *made.code().signature, made.arguments, {}}, no_config, nullptr);
  return {};
}

inline stream_work work_of(const kernel_call& made) {
  const added_steps* steps = made.target.steps;
  // A graph would ignore some attributes, such as a priority, and record the events of others.
  const bool is_bare =
      made.config.attribute_count == 0 && (steps == nullptr || !steps->enqueues_more(made));
  return is_bare ? stream_work::bare_launch : stream_work::launch;
}

inline stream_work work_of(const host_call& made) {
  return made.code().needs_gpu ? stream_work::anything : stream_work::none;
}

/// The end of the route for a call with added steps, or under a debugging mode.
__attribute__((noinline)) inline status enqueue_wrapped(const call& made, destination& at,
                                                        const config_data* config, bool is_held,
                                                        const enqueue_step& launch) {
  const added_steps* steps = made.target.steps;
  const unsigned modes = is_held || at.device == nullptr ? 0 : debug_modes();
  const bounds_checker* bounds = (modes & bounds_mode) != 0 ? installed_bounds.load() : nullptr;
  // It comes after the added steps, which may supply some of the kernel's parameters.
  const auto bounded = [&] { return bounds->launch(made, at, launch); };
  const enqueue_step last = bounds != nullptr ? enqueue_step(&bounded) : launch;
  const auto whole = [&] { return steps != nullptr ? steps->enqueue(made, at, last) : last(); };
  if (modes == 0) return whole();
  if (const cuda_result asked = at.context.identify(); asked.failed()) {
    return cuda_failure(made, asked);
  }
  const auto run =
      made.signature.field_count != 0 ? made.signature.extension().run_debugged : run_debugged;
  return run({made, at.stream, at.context.id(), config}, enqueue_step(&whole));
}

/// Finds out whether a recorder or a replay takes the call.
template <class Call>
GANTRY_DETAIL_INLINE status begin_indirect(const Call& made, launch_sink* sink, replay_turn& turn,
                                           destination& at) {
  at.is_recorded = sink != nullptr && sink->is_recorder();
  return at.is_recorded ? status() : turn.begin(sink, work_of(made), &made.target, &made.where, at);
}

template <class Call>
GANTRY_DETAIL_INLINE status enqueue_indirect(const Call& made, destination& at,
                                             const config_data* config, const replay_turn& turn) {
  const auto launch = [&]() __attribute__((always_inline)) {
    if constexpr (std::is_same_v<Call, kernel_call>) {
      if (turn.is_held()) return turn.locked->hold(made, at), status();
    }
    return enqueue(made, at);
  };
  if (made.target.steps == nullptr && !debugging()) return launch();
  return enqueue_wrapped(made, at, config, turn.is_held(), enqueue_step(&launch));
}

/// `Call` is a `kernel_call` or a `host_call`; kernel.hpp and host.hpp have what differs.
template <class Call>
GANTRY_DETAIL_INLINE status dispatch(const Call& made, stream on) {
  constexpr bool is_kernel = std::is_same_v<Call, kernel_call>;
  const config_data* config = nullptr;
  if constexpr (is_kernel) {
    config = &made.config;
    if (!is_usual_config(made)) [[unlikely]] {
      if (config->is_declared) return submit_declared(made, on);
      if (is_empty(config->grid)) return check_empty(made);
      if (status outcome = check_config(made); !outcome.ok()) return outcome;
    }
  }

  replay_turn turn;
  destination at(stream_access::handle(on));
  launch_sink* sink = stream_access::sink(on);
  const bool is_direct = sink == nullptr && all_streams.load() == nullptr && !debugging();
  if (!is_direct) [[unlikely]] {
    if (status outcome = begin_indirect(made, sink, turn, at); !outcome.ok()) return outcome;
  }
  if (!at.is_recorded) {
    if (status outcome = reach_device(made, at); !outcome.ok()) return outcome;
  }
  bool has_work = true;
  if (status outcome = check_call(made, at, has_work); !outcome.ok() || !has_work) return outcome;

  if (is_direct && made.target.steps == nullptr) [[likely]]
    return enqueue(made, at);
  if (at.is_recorded) return record_call(made, static_cast<recording_sink&>(*sink));
  return enqueue_indirect(made, at, config, turn);
}

GANTRY_DETAIL_HOT GANTRY_DETAIL_BODY status submit(const kernel_call& made, stream on) {
  return dispatch(made, on);
}

GANTRY_DETAIL_HOT GANTRY_DETAIL_BODY status submit(const host_call& made, stream on) {
  return dispatch(made, on);
}

}  // namespace detail
GANTRY_DETAIL_END
