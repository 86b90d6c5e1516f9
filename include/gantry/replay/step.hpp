// One step of a replay: which launches are held back, and when they are released.
#pragma once

#include <gantry/replay/held_part.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class replay_sink;

/// The step whose body this thread is in, if any.
inline constinit thread_local replay_sink* innermost_step = nullptr;

class replay_sink final : replaying_sink {
 public:
  replay_sink() : replaying_sink(give_way) {}

  /// False if the body must run on `on` itself. Otherwise `end` must follow, on this thread.
  bool begin(stream on, std::source_location where) {
    CUstream handle = stream_access::handle(on);
    // Work on any blocking stream orders itself with the legacy one, and no capture would see it.
    const bool is_legacy = reinterpret_cast<std::uintptr_t>(handle) <= legacy_handle;
    if (is_legacy || !may_be_replayed(on)) return false;
    if (has_escaped_.load() || !thread_.replace({}, pthread_self())) return false;
    graphs_ = graphs_for(handle, contexts_);
    if (graphs_ == nullptr) {
      thread_.store({});
      return false;
    }
    stream_ = handle;
    where_ = where;
    position_ = part_ = 0;
    outer_ = std::exchange(innermost_step, this);
    replaying.release_all = release_all;
    return true;
  }

  stream body_stream() {
    return stream_access::make(reinterpret_cast<std::uintptr_t>(stream_), this);
  }

  status end() {
    end_part();
    innermost_step = outer_;
    if (outer_ == nullptr) replaying.release_all = nullptr;
    if (position_ > longest_) longest_ = position_;
    status outcome = std::move(failure_);
    if (has_lost_event() && outcome.ok()) outcome = refuse_lost_event(where_);
    thread_.store({});
    return outcome;
  }

  replay_counts counts = {};

 private:
  static void give_way(launch_sink& sink, bool escapes) {
    auto& self = static_cast<replay_sink&>(sink);
    if (!self.is_own_thread()) {
      if (escapes) self.has_escaped_.store(true);
      return;
    }
    self.end_part();
    if (escapes) self.stay_plain();
  }

  static void release_all() {
    for (replay_sink* step = innermost_step; step != nullptr; step = step->outer_) step->end_part();
  }

  bool is_own_thread() const { return pthread_equal(thread_.load(), pthread_self()) != 0; }

  /// Also in later steps, since whoever has the handle may keep it.
  void stay_plain() {
    if (position_ < plain_from_) plain_from_ = position_;
  }

  graph_target target() { return {driver(), graph_driver(), stream_, graphs_->spare, counts}; }

  /// A step is expected to end where the longest did, so the launches are released there, and
  /// whatever follows the last one finds the stream as it would be. The first step is all plain.
  bool may_hold() const { return position_ < longest_ && position_ < plain_from_; }

  GANTRY_DETAIL_HOT status begin_launch(destination& at, replay_decision& decision) override {
    // To the hidden capture, another thread's launch is like any other work on the stream. And a
    // stream that was kept from an earlier step may be another than this step's.
    if (!is_own_thread() || at.stream != stream_) return {};
    CUcontext current = nullptr;
    const bool is_current =
        !at.cuda.current_context(&current).failed() && current == graphs_->context;
    // A per-thread stream follows the current device, which the body may have changed.
    const bool has_moved = !is_current && is_default_stream(stream_);
    if (has_moved || (held_.is_open() && !hidden_capture::is_undisturbed(target()))) end_part();
    if (!failure_.ok()) return failure_;

    if (!has_moved && may_hold() && part_length_++ == 0 &&
        !graphs_->part(part_).is_always_short()) {
      held_.open(*graphs_, target());
    }
    decision = {true, held_.is_open()};
    if (!decision.holds) return {};
    // Unknown pointers would pass on the step's own stream, since that is being captured.
    at.stream = graphs_->spare;
    if (is_current) at.context.assume(current, graphs_->id);
    return {};
  }

  GANTRY_DETAIL_HOT void hold(const kernel_call& made, const destination& at) override {
    held_.add(made, at);
  }

  GANTRY_DETAIL_HOT void end_launch() override {
    ++position_;
    if (!may_hold() || part_length_ == graph_cache::most_launches) end_part();
  }

  void end_part() {
    if (part_length_ == 0) return;
    graph_cache& cache = graphs_->part(part_++);
    cache.note_length(std::exchange(part_length_, 0));
    if (!held_.is_open()) return;
    bool has_caught = false;
    failure_ = held_.close(cache, target(), where_, has_caught);
    if (has_caught && failure_.ok()) stay_plain();
    has_held_ = true;
  }

  /// A capture does not show that an event was recorded. Only the event's use does, by failing.
  bool has_lost_event() {
    if (!has_held_) return false;
    held_.log.read(graph_driver());
    return std::exchange(held_.log.has_lost_event, false);
  }

  std::list<context_graphs> contexts_;
  std::size_t plain_from_ = SIZE_MAX;  ///< the first launch of a body that is never held back
  std::size_t longest_ = 0;            ///< launches in a step
  bool has_held_ = false;
  atomic<bool> has_escaped_;  ///< the handle was taken at no known place of the body
  atomic<pthread_t> thread_;  ///< the one that is in a step

  // Of the current step.
  context_graphs* graphs_ = nullptr;
  CUstream stream_ = nullptr;
  std::source_location where_;
  replay_sink* outer_ = nullptr;
  std::size_t position_ = 0;  ///< launches so far
  std::size_t part_ = 0;
  std::size_t part_length_ = 0;
  held_part held_;
  status failure_;  ///< once there is one, every launch returns it
};

/// Ends its step however the body ends, so that launches which succeeded do run.
class step_scope {
 public:
  step_scope(replay_sink* sink, stream on, std::source_location where)
      : sink_(sink != nullptr && sink->begin(on, where) ? sink : nullptr),
        stream_(sink_ != nullptr ? sink_->body_stream() : on) {}
  step_scope(const step_scope&) = delete;
  step_scope& operator=(const step_scope&) = delete;
  ~step_scope() { static_cast<void>(end()); }

  stream body_stream() const { return stream_; }
  status end() { return sink_ != nullptr ? std::exchange(sink_, nullptr)->end() : status(); }

 private:
  replay_sink* sink_;
  stream stream_;
};

}  // namespace detail
GANTRY_DETAIL_END
