// Keeps other work from overtaking the launches that a replay holds back. The stream is captured
// meanwhile: whatever is put on it waits in a graph, and CUDA refuses whatever cannot wait.
#pragma once

#include <gantry/replay/foreign_work.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Its graph is used again while it stays empty, so that the driver allocates nothing. As with
/// every graph, only `destroy` frees it.
class hidden_capture {
 public:
  /// False if the stream cannot be captured, as when someone else is capturing it. The mode makes
  /// CUDA refuse this thread's `cudaFree`, which would take memory from under the launches.
  bool begin(const graph_target& at) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    if (at.cuda.stream_capture(at.stream, &state).failed()) return false;
    if (state != CU_STREAM_CAPTURE_STATUS_NONE) return false;
    if (graph_ == nullptr && at.graphs.create_graph(&graph_, 0).failed()) return false;
    constexpr auto mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    return !at.graphs.capture_into(at.stream, graph_, nullptr, nullptr, 0, mode).failed();
  }

  static bool is_undisturbed(const graph_target& at) {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    std::size_t count = 0;
    const cuda_result outcome =
        at.graphs.capture_info(at.stream, &state, nullptr, nullptr, nullptr, nullptr, &count);
    return !outcome.failed() && state == CU_STREAM_CAPTURE_STATUS_ACTIVE && count == 0;
  }

  /// Whether it caught anything, which `run_caught` must then settle.
  bool end(const graph_target& at) {
    CUgraph ended = nullptr;
    outcome_ = at.cuda.end_capture(at.stream, &ended);
    if (outcome_.failed()) {
      graph_ = nullptr;  // The driver has destroyed it.
    } else {
      outcome_ = at.cuda.graph_nodes(graph_, nullptr, &caught_);
    }
    return outcome_.failed() || caught_ != 0;
  }

  GANTRY_DETAIL_COLD status run_caught(const graph_target& at, std::source_location where) const {
    switch (outcome_.code) {
      case cudaSuccess:
        return run_foreign(graph_, caught_, at, where);
      case cudaErrorStreamCaptureUnjoined:
        return refuse_foreign(where, "the body made another stream wait for this one");
      case cudaErrorStreamCaptureInvalidated:
        return refuse_foreign(where, "CUDA refused a call that waits, allocates or frees");
      case cudaErrorIllegalState:
        return refuse_foreign(where, "the body captured the stream");
      default:
        return cuda_failure({"replay", where}, outcome_);
    }
  }

  void destroy() {
    if (graph_ != nullptr)
      static_cast<void>(driver().destroy_graph(std::exchange(graph_, nullptr)));
  }

 private:
  CUgraph graph_ = nullptr;
  cuda_result outcome_;
  std::size_t caught_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
