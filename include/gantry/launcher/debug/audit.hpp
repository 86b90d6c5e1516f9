// The `streams` mode: finds a host function that works on a default stream instead of its own.
// For the length of the call, the thread's default stream is captured. Work that is put there
// lands in the graph, and work for the legacy stream, which would have to wait for it, breaks the
// capture. Neither depends on timing.
#pragma once

#include <gantry/launcher/debug/work.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Requires a created stream that is not being captured.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status audit(const watched_work& work,
                                                           const enqueuer& enqueue) {
  const driver_table& cuda = driver();
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  cuda_result asked = cuda.stream_capture(cudaStreamPerThread, &capture);
  // An outer audit, or the program's own capture, has the stream already.
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return enqueue();
  if (!asked.failed()) {
    asked = cuda.begin_capture(cudaStreamPerThread, CU_STREAM_CAPTURE_MODE_RELAXED);
  }
  if (asked.failed()) return cuda_failure(work.made, asked);

  const bool was_pending = cuda.pending_error().failed();
  status outcome = enqueue();
  CUgraph graph = nullptr;
  std::size_t nodes = 0;
  const cuda_result ended = cuda.end_capture(cudaStreamPerThread, &graph);
  if (graph != nullptr) {
    static_cast<void>(cuda.graph_nodes(graph, nullptr, &nodes));
    static_cast<void>(cuda.destroy_graph(graph));
  }
  if (nodes == 0 && ended.code != cudaErrorStreamCaptureInvalidated) return outcome;

  if (!was_pending) static_cast<void>(cuda.take_error());  // The audit itself caused it.
  return refuse(work.made, errc::wrong_stream,
                {"was given stream ", static_cast<const void*>(work.stream), ", but used ",
                 nodes != 0 ? "the per-thread default stream"
                            : "the legacy default stream, or waited for the whole device",
                 "; that did not run; pass the stream to each of its launches and copies"});
}

}  // namespace detail
GANTRY_DETAIL_END
