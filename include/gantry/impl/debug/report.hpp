// Works out from the journals what the GPU was doing when it faulted, and says so.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/debug/journal.hpp>
#include <gantry/impl/debug/wording.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A running launch is a suspect, unless it is a host function that a later suspect on its
/// stream came from. The first waiting launch of a stream with none running stands for the other
/// work that held it up.
GANTRY_DETAIL_COLD inline bool is_suspect(const journal& kept, unsigned place) {
  const progress reached = kept.progress_at(place);
  if (reached == progress::finished) return false;
  const launch_note& note = kept.notes[place];
  for (unsigned i = 0; i < journal::size; ++i) {
    const launch_note& other = kept.notes[i];
    const progress others = kept.progress_at(i);
    if (others == progress::finished) continue;
    const bool is_running = others == progress::running;
    if (reached == progress::running
            ? is_running && other.parent == note.number && other.shares_stream(note)
            : other.shares_stream(note) && (is_running || other.number < note.number)) {
      return false;
    }
  }
  return true;
}

struct suspects {
  /// The stream that the caller waited for, in the current context, until a suspect is found on it.
  const launch_note* waited = nullptr;
  int count = 0;
  int held_up = 0;    ///< of those, the ones that stand for other work on a stream
  int in_graphs = 0;  ///< and the captured launches, each of which is such work
  std::uint64_t unmarked = 0;
  launch_note running;  ///< the last of them that is a launch, if its number is not 0
  std::string details;
};

GANTRY_DETAIL_COLD inline void add_graph_suspects(const graph_journal& kept, int device,
                                                  suspects& found) {
  std::uint64_t parent = 0;  // A host function gives way to the launch that it made.
  for (const graph_journal::entry* at = kept.newest; at != nullptr; at = at->older) {
    if (!kept.is_running(*at)) continue;
    if (at->note.number == std::exchange(parent, at->note.parent)) continue;
    ++found.count;
    ++found.in_graphs;
    found.running = at->note;
    append(found.details, {"\n  device ", device, ", in a graph: "});
    append_launch(found.details, at->note, "\n    ");
    append_checks(found.details, at->note, "\n    ");
  }
}

GANTRY_DETAIL_COLD inline void add_suspects(journal& kept, suspects& found) {
  const lock guard(kept.guard);
  if (is_over(kept)) return;
  found.unmarked += kept.unmarked;
  if (kept.graphs != nullptr) add_graph_suspects(*kept.graphs, kept.device, found);
  for (unsigned place = 0; place < journal::size; ++place) {
    if (!is_suspect(kept, place)) continue;
    const launch_note& note = kept.notes[place];
    ++found.count;
    if (found.waited != nullptr && found.waited->shares_stream(note) &&
        (!is_default_stream(note.stream) || is_current(kept))) {
      found.waited = nullptr;
    }
    append(found.details, {"\n  device ", kept.device, ": "});
    if (kept.progress_at(place) == progress::running) {
      found.running = note;
      append_launch(found.details, note, "\n    ");
      append_checks(found.details, note, "\n    ");
    } else {
      ++found.held_up;
      append(found.details, {"work that gantry did not launch, or a wait, on "});
      append_stream(found.details, note.stream);
      append(found.details, {"; it came before "});
      append_title(found.details, note);
      append(found.details, {", which never began"});
    }
  }
}

/// One word for a shell, whatever it holds.
GANTRY_DETAIL_COLD inline void append_quoted(std::string& out, std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  const bool is_harmless =
      !word.empty() && word.find_first_not_of(harmless) == std::string_view::npos;
  append(out, {is_harmless ? " " : " '"});
  for (const char& letter : word) {
    append(out, {letter == '\'' ? "'\\''" : std::string_view(&letter, 1)});
  }
  append(out, {is_harmless ? "" : "'"});
}

/// The command that runs this program again under the sanitizer. It checks every kernel, since the
/// one at fault may be none that gantry saw.
GANTRY_DETAIL_COLD inline void append_command(std::string& out) {
  append(out, {"\n  next: compute-sanitizer --tool memcheck"});
  std::FILE* file = std::fopen("/proc/self/cmdline", "re");
  if (file == nullptr) return append(out, {" PROGRAM"});
  char* word = nullptr;
  std::size_t room = 0;
  while (getdelim(&word, &room, '\0', file) > 0) append_quoted(out, word);
  std::free(word);
  std::fclose(file);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status report_fault(cudaError_t code,
                                                          const CUstream* waited) {
  launch_note wait;
  wait.thread = pthread_self();
  suspects found;
  if (waited != nullptr) {
    wait.stream = *waited;
    found.waited = &wait;
  }
  for (journal* at = newest_journal.load(); at != nullptr; at = at->older) {
    add_suspects(*at, found);
  }
  // No mark shows which stream a graph runs on, so it is taken for the one that is held up.
  if (found.in_graphs != 0 && found.held_up != 0) --found.count;
  if (found.waited != nullptr && found.running.number != 0 &&
      (found.in_graphs == 0 || found.held_up != 0)) {
    ++found.count;
    append(found.details, {"\n  any work that gantry did not launch on "});
    append_stream(found.details, wait.stream);
    append(found.details, {", which was waited for"});
  }
  const std::string cause = error_text(code);
  if (found.count == 1 && found.running.number != 0 && found.unmarked == 0) {
    const note_reader read(found.running);
    append(found.details, {"\n  no other marked launch was in flight, so this is the one, unless "
                           "unmarked work on another stream did it"});
    append_command(found.details);
    status named = fail(errc::kernel_fault, {read.name},
                        {"was in flight when the GPU faulted: ", cause}, code);
    set_line(status_access::to_finish(named), read.file, found.running.line);
    append(status_access::to_finish(named).message, {found.details});
    return named;
  }

  const bool is_marking = (debug_modes() & (marks_mode | sync_mode)) != 0;
  const char* verdict = found.running.number != 0 ? "the marks cannot tell which of these did it:"
                        : found.count != 0 || is_marking
                            ? "no launch that gantry marked was running, so other work did it"
                            : "to learn which launch did it, run again with GANTRY_DEBUG=marks";
  if (found.unmarked != 0) {
    append(found.details, {"\n  or one of ", found.unmarked, " launches that were not marked, as ",
                           journal::size, " were in flight, which GANTRY_DEBUG=sync avoids, or ",
                           graph_journal::size, " had been captured"});
  }
  append_command(found.details);
  return fail(errc::kernel_fault, {}, {"the GPU faulted: ", cause, "; ", verdict, found.details},
              code);
}

}  // namespace detail
GANTRY_DETAIL_END
