// The launches that are being held back, from their checks until they are enqueued.
#pragma once

#include <gantry/replay/context_graphs.hpp>
#include <gantry/replay/driver_log.hpp>
#include <gantry/replay/known_ranges.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class held_part {
 public:
  bool is_open() const { return graphs_ != nullptr; }

  /// It stays closed if the stream cannot be watched.
  GANTRY_DETAIL_LOCAL void open(context_graphs& graphs, const replay_site& at) {
    if (!graphs.watch.begin(at)) return;
    graphs_ = &graphs;
    remember_ranges(true);
    log.read(at.graphs);
    log.refused_call.clear();
  }

  /// Checks against the spare stream, because unknown pointers pass on one that is capturing.
  status add(const kernel_call& made, const replay_site& at, bool is_current) {
    const placement* placed = made.code().placements.find(graphs_->id);
    if (placed == nullptr || !is_current) {
      admitted_launch ready(at.cuda);
      status outcome = admit(made, at.spare, ready);
      if (outcome.ok()) launches_.add(made, ready.placed->function, ready.config);
      return outcome;
    }
    driver_config config;
    status outcome = fit(made, at.cuda, *placed, at.spare, config);
    const site place = {at.cuda, placed->device, at.spare};
    if (outcome.ok()) outcome = check_arguments(made, &place);
    if (outcome.ok()) launches_.add(made, placed->function, config);
    return outcome;
  }

  /// Enqueues the launches, and behind them whatever other work the watch has caught.
  GANTRY_DETAIL_LOCAL status close(graph_cache& cache, const replay_site& at,
                                   std::source_location where, bool& has_caught) {
    stream_watch& watch = std::exchange(graphs_, nullptr)->watch;
    remember_ranges(false);
    stream_context context(at.cuda);
    const cuda_result entered = context.enter(at.spare);
    has_caught = watch.end(at);
    log.read(at.graphs);

    const relaxed_capture relaxed(at.cuda);
    status outcome = entered.failed() ? cuda_failure({"replay", where}, entered)
                                      : cache.run(launches_, at, where);
    if (outcome.ok() && is_to_blame(has_caught)) {
      outcome = refuse_foreign(where, text({"CUDA refused ", log.refused_call}));
    }
    if (outcome.ok() && has_caught) outcome = watch.run_caught(at, where);
    if (has_caught) watch.destroy();
    launches_.clear();
    return outcome;
  }

  driver_log log;

 private:
  /// The log is the whole process's, so it may also tell of someone else's capture.
  bool is_to_blame(bool has_caught) const {
    return has_caught ? !log.refused_call.empty() : log.refused_call.starts_with("cuMemFreeAsync");
  }

  context_graphs* graphs_ = nullptr;
  launch_list launches_;
};

}  // namespace detail
GANTRY_DETAIL_END
