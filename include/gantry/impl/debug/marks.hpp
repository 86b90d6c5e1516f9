// The `marks` mode: puts a launch in the journal, and its marks on the stream.
#pragma once

#include <ctime>
#include <gantry/impl/debug/report.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline std::int64_t clock_nanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::int64_t{now.tv_sec} * 1000000000 + now.tv_nsec;
}

/// What a thread remembers from one marked launch to the next.
struct marking_thread {
  std::uint64_t enclosing = 0;  ///< the number of the host function that it is inside of
  unsigned long long context = 0;
  CUstream stream = nullptr;
  journal::position last;
  std::int64_t marked_at = 0;
  std::int64_t quickest_mark = 1000;  ///< in nanoseconds, as is the time above

  /// No work that can fault is enqueued as quickly as a mark. So if less time has passed since the
  /// last end mark, the thread has enqueued none since, and that mark is this launch's start too. A
  /// second mark would cost as much again, on the host and on the GPU.
  bool follows_at_once(const debugged_work& work) const {
    return context == work.context && stream == work.stream &&
           clock_nanoseconds() - marked_at < quickest_mark;
  }
};

inline constinit thread_local marking_thread marking;

GANTRY_DETAIL_COLD inline cuda_result write_mark(const journal& kept, CUstream stream,
                                                 journal::position at, progress reached) {
  marking.context = 0;
  const std::int64_t before = clock_nanoseconds();
  const cuda_result outcome =
      driver().write_value(stream, kept.marks_on_device + sizeof(std::uint32_t) * at.place,
                           journal::mark_of(at.number, reached), 0);
  if (outcome.failed() || reached != progress::finished) return outcome;
  const std::int64_t after = clock_nanoseconds();
  marking = {marking.enclosing, kept.context_id.load(), stream, at, after, marking.quickest_mark};
  if (after - before < marking.quickest_mark) marking.quickest_mark = after - before;
  return outcome;
}

GANTRY_DETAIL_COLD inline status between_marks(const debugged_work& work, std::uint64_t number,
                                               const enqueue_step& enqueue) {
  journal* kept = nullptr;
  cuda_result marked = open_journal(work.context, kept);
  if (marked.failed()) return cuda_failure(work.made, marked);
  if (fault_reporter.load() == nullptr) fault_reporter.store(report_fault);
  const bool follows = marking.follows_at_once(work);
  journal::position at = {number, 0};
  {
    const lock guard(kept->guard);
    at.place = kept->free_place();
    if (at.place != journal::size) {
      launch_note& note = kept->notes[at.place];
      take_note(work, note);
      note.number = number;
      note.parent = marking.enclosing;
      kept->follows[at.place] = follows ? marking.last : journal::position{};
    }
  }
  if (at.place == journal::size) return enqueue();

  const auto forget = [&] {
    const lock guard(kept->guard);
    kept->notes[at.place].number = 0;
  };
  if (!follows) marked = write_mark(*kept, work.stream, at, progress::running);
  if (marked.failed()) return forget(), cuda_failure(work.made, marked);
  const std::uint64_t outer = std::exchange(marking.enclosing, number);
  status outcome = enqueue();
  marking.enclosing = outer;

  if (work.config != nullptr && outcome.code() == errc::earlier_fault) {
    // Only a launch that CUDA makes wait can return its own fault. Any other never ran.
    const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
    if (blocking != nullptr && *blocking == '1') return report_fault(outcome.cuda_code());
    return forget(), cuda_failure(work.made, {outcome.cuda_code()});
  }
  // A host function may have left the stream capturing.
  if (work.config == nullptr && state_of(work.stream).is_captured) return forget(), outcome;
  marked = write_mark(*kept, work.stream, at, progress::finished);
  // After a fault, a missing mark is the evidence. Without one, it would pass for evidence later.
  if (marked.failed() && !is_sticky(marked.code)) forget();
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
