// The `marks` mode under capture: the marks become part of the graph.
#pragma once

#include <gantry/impl/debug/marks.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The end mark that this thread captured last. A launch that follows it directly needs no start
/// mark, which halves the marks in the graph.
struct chain_end {
  capture_tail tail;
  unsigned chain = 0;
  std::uint32_t mark = 0;
};

inline constinit thread_local chain_end last_chain;

/// Requires the journal's lock.
GANTRY_DETAIL_COLD inline cuda_result open_graphs(journal& kept) {
  if (kept.graphs == nullptr) kept.graphs = new graph_journal;
  graph_journal& graphs = *kept.graphs;
  if (graphs.marks_on_device != 0) return {};
  const relaxed_capture relaxed(driver());
  const cuda_result outcome =
      driver().pin_host(graphs.marks, sizeof graphs.marks, CU_MEMHOSTREGISTER_DEVICEMAP);
  return outcome.failed() ? outcome
                          : driver().pinned_address(&graphs.marks_on_device, graphs.marks, 0);
}

GANTRY_DETAIL_COLD inline status between_graph_marks(const debugged_work& work,
                                                     std::uint64_t number,
                                                     const enqueue_step& enqueue) {
  const capture_tail tail = tail_of(work.stream);
  if (!tail.is_active) return enqueue();
  journal* kept = nullptr;
  cuda_result marked = open_journal(work.context, kept);
  if (marked.failed()) return cuda_failure(work.made, marked);
  fault_reporter.store(report_fault);
  const chain_end before = std::exchange(last_chain, {});
  const bool follows =
      tail.node != nullptr && tail.node == before.tail.node && tail.capture == before.tail.capture;
  graph_journal::entry* added = nullptr;
  {
    const lock guard(kept->guard);
    marked = open_graphs(*kept);
    if (marked.failed()) return cuda_failure(work.made, marked);
    graph_journal& graphs = *kept->graphs;
    if (graphs.count == graph_journal::size) {
      ++kept->unmarked;
    } else {
      added = graphs.newest = new graph_journal::entry{
          {}, follows ? before.chain : graphs.count, follows ? before.mark : 1, graphs.newest};
      ++graphs.count;
      take_note(work, added->note);
      added->note.number = number;
      added->note.parent = marking.enclosing;
    }
  }
  if (added == nullptr) return enqueue();

  const CUdeviceptr mark = kept->graphs->marks_on_device + sizeof(std::uint32_t) * added->chain;
  if (!follows) marked = driver().write_value(work.stream, mark, 1, 0);
  if (marked.failed()) return cuda_failure(work.made, marked);
  const std::uint64_t outer = std::exchange(marking.enclosing, number);
  status outcome = enqueue();
  marking.enclosing = outer;

  // A host function may have ended or broken the capture. Then its mark would stay for ever.
  if (tail_of(work.stream).is_active &&
      !driver().write_value(work.stream, mark, added->running + 1, 0).failed()) {
    last_chain = {tail_of(work.stream), added->chain, added->running + 1};
  } else {
    const lock guard(kept->guard);
    added->running = 0;
  }
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
