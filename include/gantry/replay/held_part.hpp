// The launches that are being held back, from their checks until they are enqueued.
#pragma once

#include <gantry/replay/context_graphs.hpp>
#include <gantry/replay/driver_log.hpp>
#include <gantry/replay/stream_users.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Two hidden captures keep other work from overtaking the launches. That of the step's stream is
/// relaxed, as only such a capture can be ended by another thread. The guard is a thread-local one
/// of an idle stream, which makes CUDA refuse this thread's `cudaFree` and its like.
class held_part {
 public:
  held_part(bool overlaps, bool strict) : is_strict(strict), overlaps_(overlaps) {}

  bool is_open() const { return graphs_ != nullptr && graphs_->capture.is_active(); }
  /// The guard outlasts a `close` by another thread, until the body's thread calls `end_guard`.
  bool is_guarded() const { return graphs_ != nullptr && graphs_->guard.is_active(); }

  /// On the body's thread. It stays closed if the stream is in use or is being captured, and if
  /// the thread's capture mode would let it free memory all the same.
  void open(context_graphs& graphs) {
    if (is_thread_relaxed()) return;
    log.begin(is_strict);
    if (!users_of_streams.claim(claim)) return;
    graphs_ = &graphs;
    if (!begin_captures()) {
      if (is_guarded()) graphs.guard.end();
      graphs_ = nullptr;
      return users_of_streams.remove(claim);
    }
    ranges_.clear();
    replaying.ranges = &ranges_;
  }

  void add(const kernel_call& made, const destination& at) {
    launches_.add(made, *at.placed, at.config);
    if (overlaps_) accesses_.add(made);
  }

  GANTRY_DETAIL_INLINE bool is_undisturbed() {
    if (!is_open() || (!is_strict && !graphs_->capture.is_undisturbed())) return false;
    if (!log.may_have_grown()) return true;
    log.read();
    return graphs_->guard.is_undisturbed() && (!is_strict || log.of_body.empty());
  }

  bool rules_out(CUstream stream, std::uintptr_t address) const {
    return is_open() && graphs_->capture.rules_out(stream, address);
  }

  /// On the body's thread.
  status end_guard(std::source_location where) {
    replaying.ranges = nullptr;
    const bool was_closed = !is_open();
    hidden_capture& guard = graphs_->guard;
    guard.end();
    // The graphs may be gone by the next step.
    if (was_closed) graphs_ = nullptr;
    return guard.was_invalidated() ? refuse_call(where) : status();
  }

  /// On any thread. Enqueues the launches, and behind them whatever the stream's capture caught.
  status close(graph_cache& cache, const graph_target& at, std::source_location where,
               bool& has_caught) {
    const unclaim_at_end unclaim = {claim};
    context_graphs& graphs = *graphs_;
    if (!is_guarded()) graphs_ = nullptr;
    hidden_capture& capture = graphs.capture;
    stream_context context(at.cuda);
    const cuda_result entered = context.enter(at.spare);
    if (is_strict) log.read();
    capture.end();
    is_strict ? log.skip() : log.read();
    has_caught = capture.has_caught();
    const bool has_refused = is_strict ? !log.of_body.empty() : capture.was_invalidated();

    const relaxed_capture relaxed(at.cuda);
    if (overlaps_) finder_.update(cache.conflicts, accesses_);
    if (!entered.failed()) graphs.follow_stack_limit();
    status outcome =
        entered.failed() ? cuda_failure({"replay", where}, entered) : cache.run(launches_, at);
    if (outcome.ok() && (has_refused || driver_log::is_free(log.of_body))) {
      outcome = refuse_call(where);
    }
    if (outcome.ok() && has_caught) outcome = capture.run_caught(at, where);
    if (has_caught) capture.destroy();
    launches_.clear();
    accesses_.clear();
    return outcome;
  }

  const bool is_strict;
  held_stream claim;  ///< the step fills it in
  driver_log log;

 private:
  struct unclaim_at_end {
    held_stream& claim;
    ~unclaim_at_end() { users_of_streams.remove(claim); }
  };

  static bool is_thread_relaxed() {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (driver().exchange_capture_mode(&mode).failed()) return true;
    const bool was_relaxed = mode == CU_STREAM_CAPTURE_MODE_RELAXED;
    static_cast<void>(driver().exchange_capture_mode(&mode));
    return was_relaxed;
  }

  bool begin_captures() {
    const auto [is_captured, health] = state_of(claim.stream);
    if (is_captured || health.failed()) return false;
    if (!graphs_->guard.begin(graphs_->idle, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)) return false;
    if (!graphs_->capture.begin(claim.stream, CU_STREAM_CAPTURE_MODE_RELAXED)) return false;
    if (is_strict) {
      // A query invalidates the capture, after which CUDA refuses every use of the stream.
      static_cast<void>(graph_driver().query_stream(claim.stream));
      log.skip();
    }
    return true;
  }

  GANTRY_DETAIL_COLD status refuse_call(std::source_location where) {
    log.read();
    if (!log.of_body.empty()) return refuse_foreign(where, text({"CUDA refused ", log.of_body}));
    if (!log.of_others.empty()) return refuse_other_thread(where, log.of_others);
    return refuse_foreign(where,
                          "CUDA refused a call that waits, allocates or frees, on this thread or "
                          "another,");
  }

  context_graphs* graphs_ = nullptr;  ///< while either capture is active
  launch_list launches_;
  bool overlaps_;
  access_list accesses_;  ///< empty unless launches may overlap
  conflict_finder finder_;
  range_cache ranges_;
};

}  // namespace detail
GANTRY_DETAIL_END
