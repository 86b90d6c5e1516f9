// Begins and ends a step, and makes every other call of the program look out for it.
#pragma once

#include <gantry/replay/step.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline bool watch_all_streams() {
  struct watcher final : stream_watcher {
    status begin_turn(replay_turn& turn, destination& at) override {
      return replay_sink::visit(turn, at, nullptr);
    }
  };
  static constinit watcher only;
  if (all_streams.load() == nullptr) all_streams.store(&only);
  return true;
}

/// Initialised as the program or library is loaded, if any of its code makes a step. The first
/// step would be too late for a launch that another thread has already begun.
template <class Void>
GANTRY_DETAIL_HIDDEN inline const bool watches_from_start = watch_all_streams();

/// Ends its step however the body ends, so that launches which succeeded do run.
class step_scope {
 public:
  step_scope(replay_sink* sink, stream on, std::source_location where) : stream_(on) {
    CUstream handle = stream_access::handle(on);
    if (sink == nullptr) return;
    // Work on any blocking stream orders itself with the legacy one, and no capture would see it.
    if (held_stream::is_legacy(handle) || !may_be_replayed(on)) {
      sink->note_plain_step();
      return;
    }
    watch_all_streams();  // A static object's constructor may run before `watches_from_start`.
    stream_ = sink->body_stream(handle);
    if (sink->begin(handle, where)) sink_ = sink;
  }
  step_scope(const step_scope&) = delete;
  step_scope& operator=(const step_scope&) = delete;
  ~step_scope() { static_cast<void>(end()); }

  stream body_stream() const { return stream_; }
  status end() { return sink_ != nullptr ? std::exchange(sink_, nullptr)->end() : status(); }

 private:
  replay_sink* sink_ = nullptr;
  stream stream_;
};

}  // namespace detail
GANTRY_DETAIL_END
