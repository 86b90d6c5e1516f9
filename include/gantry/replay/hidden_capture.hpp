// A capture that the program does not know of. Whatever is put on its stream waits in a graph, and
// CUDA refuses whatever cannot wait.
#pragma once

#include <gantry/replay/foreign_work.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Its graph is used again while it stays empty, so that the driver allocates nothing. As with
/// every graph, only `destroy` frees it.
class hidden_capture {
 public:
  bool begin(CUstream stream, CUstreamCaptureMode mode) {
    const graph_table& graphs = graph_driver();
    if (graph_ == nullptr && graphs.create_graph(&graph_, 0).failed()) return false;
    if (graphs.capture_into(stream, graph_, nullptr, nullptr, 0, mode).failed()) return false;
    stream_ = stream;
    return true;
  }

  bool is_active() const { return stream_ != nullptr; }

  GANTRY_DETAIL_INLINE bool is_undisturbed() const {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    std::size_t count = 0;
    const cuda_result outcome =
        driver().capture_info(stream_, &state, nullptr, nullptr, nullptr, nullptr, &count);
    return !outcome.failed() && state == CU_STREAM_CAPTURE_STATUS_ACTIVE && count == 0;
  }

  /// Whether the stream is in this capture, also by a fork, and nothing there allocates `address`.
  GANTRY_DETAIL_COLD bool rules_out(CUstream stream, std::uintptr_t address) const {
    CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = nullptr;
    const cuda_result outcome =
        driver().capture_info(stream, &state, nullptr, &graph, nullptr, nullptr, nullptr);
    if (outcome.failed() || state != CU_STREAM_CAPTURE_STATUS_ACTIVE) return false;
    return graph == graph_ && !may_allocate(graph_, address);
  }

  void end() {
    CUgraph ended = nullptr;
    outcome_ = driver().end_capture(std::exchange(stream_, nullptr), &ended);
    if (outcome_.failed()) {
      graph_ = nullptr;  // The driver has destroyed it.
    } else {
      outcome_ = driver().graph_nodes(graph_, nullptr, &caught_);
    }
  }

  /// After `end`: whether CUDA refused a call because of it.
  bool was_invalidated() const { return outcome_.code == cudaErrorStreamCaptureInvalidated; }
  /// After `end`: whether there is anything else, which `run_caught` must then settle.
  bool has_caught() const { return outcome_.failed() ? !was_invalidated() : caught_ != 0; }

  GANTRY_DETAIL_COLD status run_caught(const graph_target& at, std::source_location where) const {
    switch (outcome_.code) {
      case cudaSuccess:
        return run_foreign(graph_, caught_, at, where);
      case cudaErrorStreamCaptureUnjoined:
        return refuse_foreign(where, "the body made another stream wait for this one");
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
  CUstream stream_ = nullptr;
  CUgraph graph_ = nullptr;
  cuda_result outcome_;
  std::size_t caught_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
