// The launches that are being held back, from their checks until they are enqueued.
#pragma once

#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/replay/context_graphs.hpp>
#include <gantry/replay/driver_log.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class held_part {
 public:
  bool is_open() const { return graphs_ != nullptr; }

  /// It stays closed if the stream cannot be captured.
  void open(context_graphs& graphs, const graph_target& at) {
    if (!graphs.capture.begin(at)) return;
    graphs_ = &graphs;
    ranges_.clear();
    replaying.ranges = &ranges_;
    log.read(at.graphs);
    log.refused_call.clear();
  }

  void add(const kernel_call& made, const destination& at) {
    launches_.add(made, at.placed->function, at.config);
  }

  /// Enqueues the launches, and behind them whatever other work the hidden capture has caught.
  status close(graph_cache& cache, const graph_target& at, std::source_location where,
               bool& has_caught) {
    hidden_capture& capture = std::exchange(graphs_, nullptr)->capture;
    replaying.ranges = nullptr;
    stream_context context(at.cuda);
    const cuda_result entered = context.enter(at.spare);
    has_caught = capture.end(at);
    log.read(at.graphs);

    const relaxed_capture relaxed(at.cuda);
    status outcome = entered.failed() ? cuda_failure({"replay", where}, entered)
                                      : cache.run(launches_, at, where);
    if (outcome.ok() && is_to_blame(has_caught)) {
      outcome = refuse_foreign(where, text({"CUDA refused ", log.refused_call}));
    }
    if (outcome.ok() && has_caught) outcome = capture.run_caught(at, where);
    if (has_caught) capture.destroy();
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
  range_cache ranges_;
};

}  // namespace detail
GANTRY_DETAIL_END
