// The one route from a launcher to the driver. Every call takes it, so a check that is added here
// reaches them all, and nothing else decides between a recorder, a replay and a debugging mode.
#pragma once

#include <gantry/impl/body.hpp>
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

/// One call's dealings with the replay that its stream leads to, if there is one.
class replay_turn : public replay_decision {
 public:
  replay_turn() = default;
  replay_turn(const replay_turn&) = delete;
  replay_turn& operator=(const replay_turn&) = delete;
  GANTRY_DETAIL_INLINE ~replay_turn() noexcept(false) {
    if (is_in_step) replay_->end_launch();
  }

  /// Only a bare kernel launch can be held back. Any other call first releases those that are.
  status begin(const call& made, bool is_kernel, launch_sink& sink, destination& at) {
    replay_ = static_cast<replaying_sink*>(&sink);
    const added_steps* steps = made.target.steps;
    if (is_kernel && (steps == nullptr || !steps->enqueues_more(made))) {
      return replay_->begin_launch(at, *this);
    }
    sink.release(sink, false);
    return {};
  }

  status hold(const kernel_call& made, const destination& at) const {
    replay_->hold(made, at);
    return {};
  }

 private:
  replaying_sink* replay_;
};

/// The end of the route for a call with added steps, or under a debugging mode.
__attribute__((noinline)) inline status enqueue_wrapped(const call& made, destination& at,
                                                        const config_data* config, bool is_held,
                                                        const enqueue_step& launch) {
  const added_steps* steps = made.target.steps;
  const auto whole = [&] { return steps != nullptr ? steps->enqueue(made, at, launch) : launch(); };
  if (!debugging() || is_held || at.device == nullptr) return whole();
  if (const cuda_result asked = at.context.identify(); asked.failed()) {
    return cuda_failure(made, asked);
  }
  const auto run =
      made.signature.field_count != 0 ? made.signature.extension().run_debugged : run_debugged;
  return run({made, at.stream, at.context.id(), config}, enqueue_step(&whole));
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
  if (sink != nullptr) [[unlikely]] {
    at.is_recorded = sink->is_recorder();
    if (!at.is_recorded) {
      if (status outcome = turn.begin(made, is_kernel, *sink, at); !outcome.ok()) return outcome;
    }
  }
  if (!at.is_recorded) {
    if (status outcome = reach_device(made, at); !outcome.ok()) return outcome;
  }
  bool has_work = true;
  if (status outcome = check_call(made, at, has_work); !outcome.ok() || !has_work) return outcome;
  if (at.is_recorded) return record_call(made, static_cast<recording_sink&>(*sink));

  const auto launch = [&]() __attribute__((always_inline)) {
    if constexpr (is_kernel) {
      if (turn.holds) return turn.hold(made, at);
    }
    return enqueue(made, at);
  };
  if (made.target.steps == nullptr && !debugging()) [[likely]]
    return launch();
  return enqueue_wrapped(made, at, config, turn.holds, enqueue_step(&launch));
}

GANTRY_DETAIL_HOT GANTRY_DETAIL_BODY status submit(const kernel_call& made, stream on) {
  return dispatch(made, on);
}

GANTRY_DETAIL_HOT GANTRY_DETAIL_BODY status submit(const host_call& made, stream on) {
  return dispatch(made, on);
}

}  // namespace detail
GANTRY_DETAIL_END
