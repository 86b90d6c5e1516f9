// One step of a replay: which launches are held back, and when they are released.
#pragma once

#include <sched.h>

#include <gantry/replay/held_part.hpp>
#include <gantry/replay/step_mutex.hpp>
#include <mutex>

GANTRY_DETAIL_BEGIN
namespace detail {

class replay_sink;

/// The step whose body this thread is in, if any.
inline constinit thread_local replay_sink* innermost_step = nullptr;

/// Any thread that uses the step's stream may have to release the launches, so a lock guards the
/// state. No host function runs under it.
class replay_sink final : replaying_sink {
 public:
  replay_sink(bool overlaps, bool is_strict)
      : replaying_sink(give_up_handle), held_(overlaps, is_strict) {
    held_.claim.replay = this;
  }
  replay_sink(const replay_sink&) = delete;
  replay_sink& operator=(const replay_sink&) = delete;
  ~replay_sink() {
    while (held_.claim.visitors.load() != 0) sched_yield();
  }

  /// False if the body's launches are all plain. Otherwise `end` must follow, on this thread.
  bool begin(CUstream handle, std::source_location where) {
    if (!thread_.replace({}, pthread_self())) return false;
    counts.width = 0;
    bool is_blocking = true;
    context_graphs* graphs = find_graphs(handle, is_blocking);
    if (graphs == nullptr) {
      thread_.store({});
      return false;
    }
    const std::scoped_lock guard(mutex_);
    graphs_ = graphs;
    held_.claim.stream = handle;
    held_.claim.context = graphs->context;
    held_.claim.is_blocking = is_blocking;
    held_.claim.thread = pthread_self();
    where_ = where;
    position_ = part_ = 0;
    outer_ = std::exchange(innermost_step, this);
    replaying.release_all = release_all;
    replaying.rules_out = rules_out;
    return true;
  }

  /// In place of `begin`, for a step whose stream or debugging mode rules a graph out.
  void note_plain_step() {
    if (!thread_.replace({}, pthread_self())) return;
    counts.width = 0;
    thread_.store({});
  }

  stream body_stream(CUstream handle) {
    return stream_access::make(reinterpret_cast<std::uintptr_t>(handle), this);
  }

  status end() {
    const std::scoped_lock guard(mutex_);
    end_part();
    innermost_step = outer_;
    if (outer_ == nullptr) replaying = {};
    if (position_ > longest_) longest_ = position_;
    status outcome = std::move(failure_);
    if (has_lost_event() && outcome.ok()) outcome = refuse_lost_event(where_);
    thread_.store({});
    return outcome;
  }

  /// Begins the turn of a call that is not held back. `via` is the replay whose stream it names.
  static status visit(replay_turn& turn, destination& at, const replay_sink* via) {
    if (turn.work == stream_work::none && is_default_stream(at.stream)) return {};
    turn.holds = false;
    turn.stream = at.stream;
    turn.thread = pthread_self();
    turn.locked = nullptr;
    turn.end = end_visit;
    for (held_stream* held = users_of_streams.add(turn); held != nullptr;
         held = users_of_streams.visit(turn)) {
      const visitor_scope visitor = {*held};
      status outcome = static_cast<replay_sink*>(held->replay)->admit(turn, at, via);
      if (!outcome.ok() || turn.locked != nullptr) return outcome;
    }
    if (turn.work == stream_work::anything) end_idle_guards();
    return {};
  }

  replay_counts counts = {};

 private:
  struct visitor_scope {
    held_stream& held;
    ~visitor_scope() { held.visitors.add(-1); }
  };

  /// Lets a call use a stream on which this replay may be holding launches back.
  status admit(replay_turn& turn, destination& at, const replay_sink* via) {
    const bool is_question = turn.work == stream_work::question;
    const bool is_own = is_own_thread();
    // Or two threads could each release the other's launches, and wait for the other's lock.
    if (!is_own && !is_question) release_held_launches();
    std::unique_lock guard(mutex_);
    if (!held_.is_open() || !held_.claim.is_in_way_of(turn)) return {};

    const bool is_same = turn.stream == held_.claim.stream;
    const bool is_launch =
        turn.work == stream_work::bare_launch || turn.work == stream_work::launch;
    if (is_question) {
      at.stream = graphs_->spare;
    } else if (is_same && held_.is_strict && via != this) {
      return refuse_outer_stream(turn);
    } else if (!is_own && is_default_stream(held_.claim.stream)) {
      return refuse_legacy_stream(turn);
    } else if (!is_own || !is_same || !is_launch) {
      end_part();
      // That thread may come again, beside calls of the body's that no lock can order.
      if (!is_own) stay_plain();
      return {};
    }
    // The body's own launch goes into the capture, as `<<<>>>` would, which keeps a fork whole.
    turn.locked = this;
    static_cast<void>(guard.release());
    return {};
  }

  static void end_visit(replay_turn& turn) {
    users_of_streams.remove(turn);
    if (turn.locked != nullptr) static_cast<replay_sink*>(turn.locked)->mutex_.unlock();
  }

  static void give_up_handle(launch_sink& sink) {
    auto& self = static_cast<replay_sink&>(sink);
    if (!self.is_own_thread()) release_held_launches();
    const std::scoped_lock guard(self.mutex_);
    // Only its own thread can end the capture of a per-thread stream, and only it can use that.
    if (self.is_own_thread() || !is_default_stream(self.held_.claim.stream)) self.end_part();
    self.stay_plain();
    // Another thread's use of the handle has no known place in the body.
    if (!self.is_own_thread()) self.plain_from_ = 0;
  }

  static void release_all() {
    for (replay_sink* step = innermost_step; step != nullptr; step = step->outer_) {
      const std::scoped_lock guard(step->mutex_);
      step->end_part();
    }
  }

  /// Another thread that releases the launches cannot end this thread's guard, which would go on
  /// refusing a host function's `cudaMalloc`.
  static void end_idle_guards() {
    for (replay_sink* step = innermost_step; step != nullptr; step = step->outer_) {
      const std::scoped_lock guard(step->mutex_);
      if (step->held_.is_guarded() && !step->held_.is_open()) step->end_part();
    }
  }

  static bool rules_out(CUstream captured, std::uintptr_t address) {
    for (replay_sink* step = innermost_step; step != nullptr; step = step->outer_) {
      const std::scoped_lock guard(step->mutex_);
      if (step->held_.rules_out(captured, address)) return true;
    }
    return false;
  }

  /// Null after a failure, which a plain launch will report.
  context_graphs* find_graphs(CUstream handle, bool& is_blocking) {
    destination at(handle);
    replay_turn turn;
    turn.work = stream_work::question;
    static_cast<void>(visit(turn, at, this));
    context_graphs* graphs = graphs_for(at.stream, contexts_);
    // Asking for the flags would invalidate a capture.
    if (unsigned flags = 0; graphs != nullptr && !state_of(handle).is_captured &&
                            !graph_driver().stream_flags(handle, &flags).failed()) {
      is_blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    }
    return graphs;
  }

  bool is_own_thread() const { return pthread_equal(thread_.load(), pthread_self()) != 0; }

  /// Also in later steps, since whoever has the handle may keep it.
  void stay_plain() {
    if (position_ < plain_from_) plain_from_ = position_;
  }

  /// A step is expected to end where the longest did, so the launches are released there, and
  /// whatever follows the last one finds the stream as it would be. The first step is all plain.
  bool may_hold() const { return position_ < longest_ && position_ < plain_from_; }

  GANTRY_DETAIL_HOT status begin_turn(replay_turn& turn, destination& at) override {
    // A stream that was kept from an earlier step may be another than this step's.
    if (turn.work != stream_work::question && is_own_thread() && at.stream == held_.claim.stream) {
      std::unique_lock guard(mutex_);
      if (turn.work != stream_work::bare_launch) {
        end_part();
      } else if (begin_launch(at)) {
        turn.holds = true;
        turn.locked = this;
        turn.end = end_held_launch;
        static_cast<void>(guard.release());
        return {};
      } else if (failure_.ok()) {
        count_launch();
      } else {
        return failure_;
      }
    }
    return visit(turn, at, this);
  }

  /// Whether the launch will be held back. If so, `at` says where to check it.
  GANTRY_DETAIL_INLINE bool begin_launch(destination& at) {
    CUcontext current = nullptr;
    const bool is_current =
        !at.cuda.current_context(&current).failed() && current == graphs_->context;
    // A per-thread stream follows the current device, which the body may have changed.
    const bool has_moved = !is_current && is_default_stream(at.stream);
    if (has_moved || (held_.is_guarded() && !held_.is_undisturbed())) end_part();
    if (!failure_.ok()) return false;

    if (!has_moved && may_hold() && part_length_++ == 0 &&
        !graphs_->part(part_).is_always_short()) {
      held_.open(*graphs_);
    }
    if (!held_.is_open()) return false;
    // The step's own stream is being captured, which changes what CUDA says of it.
    at.stream = graphs_->spare;
    if (is_current) at.context.assume(current, graphs_->id);
    return true;
  }

  GANTRY_DETAIL_HOT void hold(const kernel_call& made, const destination& at) override {
    held_.add(made, at);
  }

  GANTRY_DETAIL_HOT static void end_held_launch(replay_turn& turn) {
    auto& self = *static_cast<replay_sink*>(turn.locked);
    const std::scoped_lock guard(std::adopt_lock, self.mutex_);
    self.count_launch();
  }

  void count_launch() {
    ++position_;
    if (!may_hold() || part_length_ == most_graph_launches) end_part();
  }

  void end_part() {
    if (held_.is_guarded() && is_own_thread()) keep(held_.end_guard(where_));
    if (part_length_ == 0) return;
    graph_cache& cache = graphs_->part(part_++);
    cache.note_length(std::exchange(part_length_, 0));
    if (!held_.is_open()) return;
    const graph_target target = {driver(), graph_driver(), held_.claim.stream, graphs_->spare,
                                 counts};
    bool has_caught = false;
    keep(held_.close(cache, target, where_, has_caught));
    if (has_caught && failure_.ok()) stay_plain();
    has_held_ = true;
  }

  void keep(status outcome) {
    if (!outcome.ok()) failure_ = std::move(outcome);
  }

  /// A capture does not show that an event was recorded. Only the event's use does, by failing.
  bool has_lost_event() {
    if (!has_held_) return false;
    held_.log.read();
    return std::exchange(held_.log.has_lost_event, false);
  }

  step_mutex mutex_;          ///< releasing launches may unload a module, which releases them
  atomic<pthread_t> thread_;  ///< the one that is in a step
  std::list<context_graphs> contexts_;
  std::size_t plain_from_ = SIZE_MAX;  ///< the first launch of a body that is never held back
  std::size_t longest_ = 0;            ///< launches in a step
  bool has_held_ = false;

  // Of the current step.
  context_graphs* graphs_ = nullptr;
  std::source_location where_;
  replay_sink* outer_ = nullptr;
  std::size_t position_ = 0;  ///< launches so far
  std::size_t part_ = 0;
  std::size_t part_length_ = 0;
  held_part held_;
  status failure_;  ///< once there is one, every launch returns it
};

}  // namespace detail
GANTRY_DETAIL_END
