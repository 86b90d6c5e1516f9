// Makes one launch under the debugging modes that are on.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/debug/audit.hpp>
#include <gantry/impl/debug/bounds_hook.hpp>
#include <gantry/impl/debug/graph_marks.hpp>
#include <gantry/impl/debug/stale.hpp>
#include <gantry/launcher/debugging.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constinit atomic<std::uint64_t> launches_debugged;

/// Requires the stream's context to be current, and the stream not to be captured.
GANTRY_DETAIL_COLD inline status wait_for(CUstream stream, const subject& about) {
  const relaxed_capture relaxed(driver());
  const cuda_result outcome = driver().synchronize_stream(stream);
  if (is_sticky(outcome.code)) return report_fault(outcome.code, &stream);
  return outcome.failed() ? cuda_failure(about, outcome) : status();
}

GANTRY_DETAIL_COLD inline void log_launch(const debugged_work& work, std::uint64_t number,
                                          bool captured) {
  launch_note note;
  take_note(work, note);
  note.number = number;
  std::string line;
  append_launch(line, note, "; ");
  std::fprintf(stderr, "gantry: %s%s\n", line.c_str(), captured ? "; captured" : "");
}

inline bool lacks_bounds(unsigned modes) {
  return (modes & bounds_mode) != 0 && installed_bounds.load() == nullptr;
}

GANTRY_DETAIL_COLD inline status refuse_bounds(const subject& about) {
  return fail(errc::unsupported, about,
              {"the mode 'bounds' needs #include <gantry/bounds.hpp> in one source file of the "
               "program or shared library that launches"});
}

/// Under capture nothing runs yet, so no mode waits or audits.
GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status run_debugged(const debugged_work& work,
                                                          const enqueue_step& enqueue) {
  const unsigned modes = debug_modes();
  if ((modes & pointers_mode) != 0) {
    if (status outcome = check_not_stale(work.made); !outcome.ok()) return outcome;
  }
  const std::uint64_t number = launches_debugged.add(1);
  static constinit atomic<bool> has_said;
  if (lacks_bounds(modes) && has_said.replace(false, true)) {
    std::fprintf(stderr, "%s\n", refuse_bounds({"GANTRY_DEBUG"}).message().c_str());
  }
  const auto [captured, health] = state_of(work.stream);
  // A launch that comes after a fault must not join its suspects.
  if (is_sticky(health.code)) return cuda_failure(work.made, health);
  if ((modes & log_mode) != 0) log_launch(work, number, captured);
  const bool marks = (modes & (marks_mode | sync_mode)) != 0;
  if (captured) return marks ? between_graph_marks(work, number, enqueue) : enqueue();

  // The default streams wait for each other, so to mix them up does no harm.
  const bool audits =
      (modes & streams_mode) != 0 && work.config == nullptr && !is_default_stream(work.stream);
  const auto audited = [&] { return audits ? audit(work, enqueue) : enqueue(); };
  if (!marks) return audited();
  status outcome = between_marks(work, number, enqueue_step(&audited));
  if (!outcome.ok() || (modes & sync_mode) == 0 || state_of(work.stream).is_captured) {
    return outcome;
  }
  return wait_for(work.stream, {work.made.name(), work.made.where});
}

}  // namespace detail

GANTRY_DETAIL_BODY status try_set_debug(std::string_view modes, std::source_location where) {
  unsigned chosen = 0;
  const std::string_view unknown = detail::parse_modes(modes, chosen);
  if (!unknown.empty()) return detail::refuse_mode({"set_debug", where}, unknown);
  if (detail::lacks_bounds(chosen)) return detail::refuse_bounds({"set_debug", where});
  detail::debug_state.store(chosen);
  return {};
}

GANTRY_DETAIL_BODY std::string explain(cudaError_t code) {
  if (detail::is_sticky(code)) return detail::report_fault(code).message();
  if (code == cudaSuccess) return "gantry: no error";
  return detail::text({"gantry: ", detail::error_text(code),
                       "; this is no fault inside a kernel, so no launch is to blame"});
}

GANTRY_DETAIL_END
