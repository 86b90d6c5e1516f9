// The recent launches of a context, and how far the GPU has come with each. The GPU writes a mark
// before a launch and another after it, to host memory, which outlives a fault. One mark alone
// could not tell a launch from other work that came just before it.
#pragma once

#include <gantry/impl/debug/note.hpp>
#include <gantry/impl/driver/memory.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum class progress { waiting, running, finished };

/// The launches that were captured. A graph may run at any time and any number of times, so they
/// are kept for as long as the context lives.
struct graph_journal {
  static constexpr unsigned size = 65536;

  struct entry {
    launch_note note;
    unsigned chain;
    std::uint32_t running;  ///< what its chain's mark holds while it runs; 0 if it has no end mark
    entry* older;
  };

  /// Launches with nothing between them form a chain, which has one mark. The GPU sets it to 1
  /// before the first, and one higher after each.
  alignas(4096) std::uint32_t marks[size] = {};
  CUdeviceptr marks_on_device = 0;  ///< 0 until the marks are registered with the context
  unsigned count = 0;
  entry* newest = nullptr;

  bool is_running(const entry& one) const {
    return one.running != 0 && __atomic_load_n(&marks[one.chain], __ATOMIC_ACQUIRE) == one.running;
  }
};

/// It is never freed, since the GPU may write a mark until the process ends. Once its context is
/// destroyed, the next new context takes it over.
struct journal {
  static constexpr unsigned size = 4096;

  struct position {
    std::uint64_t number = 0;  ///< 0 for no launch
    unsigned place = 0;
  };

  /// The mark of the launch in each place: twice its number once it began, and 1 more once it
  /// ended. It is gantry's own memory, because CUDA's would be unmapped by a reset.
  alignas(4096) std::uint32_t marks[size] = {};
  CUdeviceptr marks_on_device = 0;
  atomic<unsigned long long> context_id;
  journal* older = nullptr;

  mutex guard;  ///< of all that follows
  CUcontext context = nullptr;
  int device = 0;
  unsigned next = 0;
  std::uint64_t unmarked = 0;       ///< launches that found every place taken, here or in `graphs`
  graph_journal* graphs = nullptr;  ///< null until a launch is captured
  launch_note notes[size];
  position follows[size];  ///< the launch whose end mark stands for this one's start, if any

  static std::uint32_t mark_of(std::uint64_t number, progress reached) {
    return static_cast<std::uint32_t>(2 * number + (reached == progress::finished ? 1 : 0));
  }

  bool has_mark(unsigned place, progress reached) const {
    return __atomic_load_n(&marks[place], __ATOMIC_ACQUIRE) ==
           mark_of(notes[place].number, reached);
  }
  bool is_finished(unsigned place) const {
    return notes[place].number == 0 || has_mark(place, progress::finished);
  }

  GANTRY_DETAIL_COLD progress progress_at(unsigned place) const {
    if (is_finished(place)) return progress::finished;
    const position before = follows[place];
    const bool has_begun = before.number == 0 ? has_mark(place, progress::running)
                                              : notes[before.place].number != before.number ||
                                                    is_finished(before.place);
    return has_begun ? progress::running : progress::waiting;
  }

  /// The place of a finished launch, or `size`. One in flight is never forgotten.
  GANTRY_DETAIL_COLD unsigned free_place() {
    // While the GPU keeps up, a small part of the ring serves, and stays in the CPU's cache.
    if (next % size >= 256 && is_finished(0)) next = 0;
    for (unsigned tried = 0; tried < size; ++tried) {
      const unsigned place = next++ % size;
      if (is_finished(place)) return place;
    }
    ++unmarked;
    return size;
  }
};

inline constinit atomic<journal*> newest_journal;

inline journal* find_journal(unsigned long long context) {
  journal* at = newest_journal.load();
  while (at != nullptr && at->context_id.load() != context) at = at->older;
  return at;
}

/// Whether the journal's context is destroyed, and with it whatever was in flight. Its handle may
/// be dangling, but a context takes its registrations of host memory with it.
GANTRY_DETAIL_COLD inline bool is_over(const journal& kept) {
  allocation pinned;
  return !find_range(driver(), reinterpret_cast<std::uintptr_t>(kept.marks), pinned).failed() &&
         pinned.kind == memory_kind::unknown;
}

/// Gives a journal that is over, or new, to the current context.
GANTRY_DETAIL_COLD inline cuda_result start_journal(journal& kept, unsigned long long context) {
  const driver_table& cuda = driver();
  const relaxed_capture relaxed(cuda);
  const lock guard(kept.guard);
  for (launch_note& note : kept.notes) note.number = 0;
  kept.unmarked = 0;
  if (const graph_journal* graphs = std::exchange(kept.graphs, nullptr)) {
    for (const auto* at = graphs->newest; at != nullptr;) delete std::exchange(at, at->older);
    delete graphs;
  }
  cuda_result outcome = cuda.current_context(&kept.context);
  if (!outcome.failed()) outcome = cuda.context_device(&kept.device);
  if (!outcome.failed()) {
    outcome = cuda.pin_host(kept.marks, sizeof kept.marks, CU_MEMHOSTREGISTER_DEVICEMAP);
  }
  if (!outcome.failed()) outcome = cuda.pinned_address(&kept.marks_on_device, kept.marks, 0);
  if (!outcome.failed()) kept.context_id.store(context);
  return outcome;
}

/// Finds or starts the journal of the current context, whose id is `context`.
GANTRY_DETAIL_COLD inline cuda_result open_journal(unsigned long long context, journal*& opened) {
  opened = find_journal(context);
  if (opened != nullptr) return {};
  static constinit mutex starting;
  const lock guard(starting);
  opened = find_journal(context);
  if (opened != nullptr) return {};

  opened = newest_journal.load();
  while (opened != nullptr && !is_over(*opened)) opened = opened->older;
  if (opened == nullptr) {
    opened = new journal;
    opened->older = newest_journal.load();
    newest_journal.store(opened);
  }
  return start_journal(*opened, context);
}

inline bool is_current(const journal& kept) {
  CUcontext current = nullptr;
  return !driver().current_context(&current).failed() && current == kept.context;
}

}  // namespace detail
GANTRY_DETAIL_END
