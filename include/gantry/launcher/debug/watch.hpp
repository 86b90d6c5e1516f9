// Makes one launch under the debugging modes that are on.
#pragma once

#include <gantry/launcher/debug/work.hpp>

// All of this is host code, and leaving it out of nvcc's device passes saves compile time.
#ifndef __CUDA_ARCH__
#include <gantry/launcher/debug/audit.hpp>
#include <gantry/launcher/debug/report.hpp>
#include <gantry/launcher/debug/stale.hpp>
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

#ifdef __CUDA_ARCH__
status watch(const watched_work& work, const enqueuer& enqueue);
status wait_for(CUstream stream, const subject& about);
status report_fault(cudaError_t code);
bool is_captured(CUstream stream);
#else

GANTRY_DETAIL_LOCAL inline constinit atomic<std::uint64_t> launches_watched;
/// The number of the call that this thread is inside of, or 0.
GANTRY_DETAIL_LOCAL inline constinit thread_local std::uint64_t enclosing_launch = 0;

/// Requires the stream's context to be current, and the stream not to be captured.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status wait_for(CUstream stream,
                                                              const subject& about) {
  const relaxed_capture relaxed(driver());
  const cuda_result outcome = driver().synchronize_stream(stream);
  if (is_sticky(outcome.code)) return report_fault(outcome.code);
  return outcome.failed() ? cuda_failure(about, outcome) : status();
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline void log_launch(const watched_work& work,
                                                              std::uint64_t number, bool captured) {
  launch_note note;
  take_note(work, note);
  note.number = number;
  std::string line;
  append_launch(line, note, "; ");
  std::fprintf(stderr, "gantry: %s%s\n", line.c_str(), captured ? "; captured" : "");
}

/// The legacy stream counts as captured while a stream that it waits for is.
GANTRY_DETAIL_LOCAL inline bool is_captured(CUstream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  return driver().stream_capture(stream, &capture).code == cudaErrorStreamCaptureImplicit ||
         capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status between_marks(const watched_work& work,
                                                                   std::uint64_t number,
                                                                   const enqueuer& enqueue) {
  journal* kept = nullptr;
  cuda_result marked = open_journal(work.context, kept);
  if (marked.failed()) return cuda_failure(work.made, marked);
  fault_reporter.store(report_fault);
  unsigned place = 0;
  {
    const lock guard(kept->guard);
    place = kept->free_place();
    if (place != journal::size) {
      take_note(work, kept->notes[place]);
      kept->notes[place].number = number;
      kept->notes[place].parent = enclosing_launch;
    }
  }
  if (place == journal::size) return enqueue();

  const CUdeviceptr mark = kept->marks_on_device + sizeof(std::uint32_t) * place;
  marked = driver().write_value(work.stream, mark, journal::mark_of(number, progress::running), 0);
  const std::uint64_t outer = std::exchange(enclosing_launch, number);
  status outcome = marked.failed() ? cuda_failure(work.made, marked) : enqueue();
  enclosing_launch = outer;
  // A host function may have left the stream capturing.
  if (!marked.failed() && (work.config != nullptr || !is_captured(work.stream))) {
    marked =
        driver().write_value(work.stream, mark, journal::mark_of(number, progress::finished), 0);
    if (!marked.failed()) return outcome;
  }
  // After a fault, a missing mark is the evidence. Without one, it would pass for evidence later.
  if (!is_sticky(marked.code)) {
    const lock guard(kept->guard);
    kept->notes[place].number = 0;
  }
  return outcome;
}

/// Under capture nothing runs yet, so only the modes that leave the stream alone apply.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status watch(const watched_work& work,
                                                           const enqueuer& enqueue) {
  const unsigned modes = debug_modes();
  if ((modes & pointers_mode) != 0) {
    if (status outcome = check_not_stale(work.made); !outcome.ok()) return outcome;
  }
  const std::uint64_t number = launches_watched.add(1);
  const bool captured = is_captured(work.stream);
  if ((modes & log_mode) != 0) log_launch(work, number, captured);
  if (captured) return enqueue();

  // The default streams wait for each other, so to mix them up does no harm.
  const bool audits =
      (modes & streams_mode) != 0 && work.config == nullptr && !is_default_stream(work.stream);
  const auto audited = [&] { return audits ? audit(work, enqueue) : enqueue(); };
  if ((modes & (marks_mode | sync_mode)) == 0) return audited();
  status outcome = between_marks(work, number, enqueuer(&audited));
  if (!outcome.ok() || (modes & sync_mode) == 0 || is_captured(work.stream)) return outcome;
  return wait_for(work.stream, {work.made.target.name(work.made.target), work.made.where});
}

#endif

}  // namespace detail
GANTRY_DETAIL_END
