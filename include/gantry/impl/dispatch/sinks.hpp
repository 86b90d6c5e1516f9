// What the dispatch asks of a replay, and all that other code may ask about a stream that leads to
// a recorder or a replay.
#pragma once

#include <gantry/impl/check/destination.hpp>
#include <gantry/impl/debug/modes.hpp>
#include <gantry/impl/driver/range_cache.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a replay has decided about one launch.
struct replay_decision {
  bool is_in_step = false;  ///< `end_launch` must follow
  bool holds = false;       ///< it goes to `hold` in place of the driver
};

class replaying_sink : public launch_sink {
 public:
  /// For a launch that it will hold, this also says in `at` where to check it.
  virtual status begin_launch(destination& at, replay_decision& decision) = 0;
  /// Takes a launch that passed its checks.
  virtual void hold(const kernel_call& made, const destination& at) = 0;
  virtual void end_launch() = 0;

 protected:
  explicit replaying_sink(decltype(release) function) : launch_sink{function} {}
  ~replaying_sink() = default;
};

/// What is set while a thread is in a replay's body.
struct replaying_thread {
  void (*release_all)() = nullptr;
  range_cache* ranges = nullptr;  ///< only while launches are held back
};

inline constinit thread_local replaying_thread replaying;

/// Precedes whatever allocates, frees or unloads, which must not overtake earlier launches.
inline void release_held_launches() {
  if (replaying.release_all != nullptr) replaying.release_all();
}

/// Whether a replay may hold this stream's launches back. A debugging mode needs to see each run.
inline bool may_be_replayed(stream on) {
  return stream_access::sink(on) == nullptr && !debugging();
}

/// For work that is no launch, such as loading a model: enters and identifies the stream's context,
/// and finds its device. For a recorder it only sets `at.is_recorded`.
inline cuda_result enter(stream on, destination& at) {
  const launch_sink* sink = stream_access::sink(on);
  at.is_recorded = sink != nullptr && sink->is_recorder();
  if (at.is_recorded) return {};
  cuda_result outcome = at.context.enter(at.stream);
  if (!outcome.failed()) outcome = at.context.identify();
  return outcome.failed() ? outcome : find_device(at.cuda, at.context.handle(), at.device);
}

}  // namespace detail
GANTRY_DETAIL_END
