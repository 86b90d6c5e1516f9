// The `streams` mode: finds a host function that works on a default stream instead of its own.
// For the length of the call, the thread's default stream is captured. Work that is put there
// lands in the graph, and work for the legacy stream, which would have to wait for it, breaks the
// capture. Neither depends on timing.
#pragma once

#include <gantry/impl/debug/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum class capture_end { empty, used, broken };

GANTRY_DETAIL_COLD inline capture_end discard_capture(const driver_table& cuda, CUstream stream) {
  CUgraph graph = nullptr;
  if (cuda.end_capture(stream, &graph).code == cudaErrorStreamCaptureInvalidated)
    return capture_end::broken;
  if (graph == nullptr) return capture_end::empty;
  std::size_t nodes = 0;
  static_cast<void>(cuda.graph_nodes(graph, nullptr, &nodes));
  static_cast<void>(cuda.destroy_graph(graph));
  return nodes != 0 ? capture_end::used : capture_end::empty;
}

/// Requires a created stream that is not being captured.
GANTRY_DETAIL_COLD inline status audit(const debugged_work& work, const enqueue_step& enqueue) {
  // An outer audit, or the program's own capture, may have the stream already.
  if (state_of(cudaStreamPerThread).is_captured) return enqueue();

  // A wait for the whole device breaks every capture, and the legacy stream leaves this one alone.
  const driver_table& cuda = driver();
  CUstream witness = nullptr;
  cuda_result begun = cuda.create_stream(&witness, CU_STREAM_NON_BLOCKING);
  if (begun.failed()) return cuda_failure(work.made, begun);
  begun = cuda.begin_capture(witness, CU_STREAM_CAPTURE_MODE_RELAXED);
  const bool has_witness = !begun.failed();
  if (has_witness) begun = cuda.begin_capture(cudaStreamPerThread, CU_STREAM_CAPTURE_MODE_RELAXED);

  const bool was_pending = cuda.pending_error().failed();
  status outcome = begun.failed() ? cuda_failure(work.made, begun) : enqueue();
  const capture_end found =
      begun.failed() ? capture_end::empty : discard_capture(cuda, cudaStreamPerThread);
  const bool waited = has_witness && discard_capture(cuda, witness) == capture_end::broken;
  static_cast<void>(cuda.destroy_stream(witness));
  if (found == capture_end::empty) return outcome;

  if (!was_pending) static_cast<void>(cuda.take_error());  // The audit itself caused it.
  if (waited) {
    return refuse(
        work.made, errc::unsupported,
        {"cannot be audited: it, a library that it calls or another thread waited for the "
         "whole device, which CUDA refuses during an audit; run it without the mode 'streams'"});
  }
  return refuse(
      work.made, errc::wrong_stream,
      {"was given stream ", static_cast<const void*>(work.stream), ", but ",
       found == capture_end::used ? "used the per-thread"
                                  : "it, or another thread meanwhile, used the legacy",
       " default stream; that work did not run; pass the stream to each launch and copy"});
}

}  // namespace detail
GANTRY_DETAIL_END
