// Makes one launch under the debugging modes that are on.
#pragma once

#include <gantry/launcher/debug/work.hpp>

// All of this is host code, and leaving it out of nvcc's device passes saves compile time.
#ifndef __CUDA_ARCH__
#include <gantry/launcher/debug/audit.hpp>
#include <gantry/launcher/debug/marks.hpp>
#include <gantry/launcher/debug/stale.hpp>
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

#ifdef __CUDA_ARCH__
status watch(const watched_work& work, const enqueuer& enqueue);
status wait_for(CUstream stream, const subject& about);
status report_fault(cudaError_t code, const CUstream* waited = nullptr);
#else

GANTRY_DETAIL_LOCAL inline constinit atomic<std::uint64_t> launches_watched;

/// Requires the stream's context to be current, and the stream not to be captured.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status wait_for(CUstream stream,
                                                              const subject& about) {
  const relaxed_capture relaxed(driver());
  const cuda_result outcome = driver().synchronize_stream(stream);
  if (is_sticky(outcome.code)) return report_fault(outcome.code, &stream);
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

/// Under capture nothing runs yet, so only the modes that leave the stream alone apply.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status watch(const watched_work& work,
                                                           const enqueuer& enqueue) {
  const unsigned modes = debug_modes();
  if ((modes & pointers_mode) != 0) {
    if (status outcome = check_not_stale(work.made); !outcome.ok()) return outcome;
  }
  const std::uint64_t number = launches_watched.add(1);
  const auto [captured, health] = state_of(work.stream);
  // A launch that comes after a fault must not join its suspects.
  if (is_sticky(health.code)) return cuda_failure(work.made, health);
  if ((modes & log_mode) != 0) log_launch(work, number, captured);
  if (captured) return enqueue();

  // The default streams wait for each other, so to mix them up does no harm.
  const bool audits =
      (modes & streams_mode) != 0 && work.config == nullptr && !is_default_stream(work.stream);
  const auto audited = [&] { return audits ? audit(work, enqueue) : enqueue(); };
  if ((modes & (marks_mode | sync_mode)) == 0) return audited();
  status outcome = between_marks(work, number, enqueuer(&audited));
  if (!outcome.ok() || (modes & sync_mode) == 0 || state_of(work.stream).is_captured) {
    return outcome;
  }
  return wait_for(work.stream, {work.made.name(), work.made.where});
}

#endif

}  // namespace detail
GANTRY_DETAIL_END
