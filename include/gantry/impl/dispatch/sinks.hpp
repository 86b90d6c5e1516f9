// What the dispatch asks of a replay, and all that other code may ask about a stream that leads to
// a recorder or a replay.
#pragma once

#include <gantry/impl/check/destination.hpp>
#include <gantry/impl/debug/modes.hpp>
#include <gantry/impl/driver/held.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a call is about to do with its stream.
enum class stream_work {
  bare_launch,  ///< one kernel, which is all that a replay can hold back
  launch,       ///< a kernel, and what its launcher enqueues with it
  anything,     ///< a host function, or a wait
  none,         ///< a host function that takes neither a buffer nor a stream
  question,     ///< finds the stream's context, and enqueues nothing
};

class replay_turn;

/// Whoever must know of a call before it touches its stream.
class stream_watcher {
 public:
  /// It may put another stream of the same context in `at`, for a question or a held launch.
  virtual status begin_turn(replay_turn& turn, destination& at) = 0;

 protected:
  ~stream_watcher() = default;
};

class replaying_sink : public launch_sink, public stream_watcher {
 public:
  /// Takes a launch that passed its checks.
  virtual void hold(const kernel_call& made, const destination& at) = 0;

 protected:
  explicit replaying_sink(decltype(release) function) : launch_sink{function} {}
  ~replaying_sink() = default;
};

/// Null unless the program has a replay. Then any stream may be one that a replay has captured.
inline constinit atomic<stream_watcher*> all_streams;

/// One call's use of its stream. While it lasts, no other thread's replay begins or ends a capture
/// there, which would crash the driver.
class replay_turn {
 public:
  replay_turn() {}  // NOLINT(modernize-use-equals-default): most calls need only `end`
  replay_turn(const replay_turn&) = delete;
  replay_turn& operator=(const replay_turn&) = delete;
  GANTRY_DETAIL_INLINE ~replay_turn() noexcept(false) {
    if (end != nullptr) [[unlikely]]
      end(*this);
  }

  /// `sink` is a replay's, or null. `called` and `line` are for a refusal.
  status begin(launch_sink* sink, stream_work kind, const callee* called,
               const std::source_location* line, destination& at) {
    stream_watcher* watcher = static_cast<replaying_sink*>(sink);
    if (watcher == nullptr) watcher = all_streams.load();
    if (watcher == nullptr) return {};
    work = kind;
    target = called;
    where = line;
    return watcher->begin_turn(*this, at);
  }

  /// Whether the launch goes to the sink's `hold` in place of the driver.
  bool is_held() const { return end != nullptr && holds; }

  void (*end)(replay_turn&) = nullptr;

  // The rest has a value only once there is an `end`.
  stream_work work;
  const callee* target;
  const std::source_location* where;
  bool holds;
  CUstream stream;
  pthread_t thread;
  replaying_sink* locked;  ///< the replay that stays locked until the end, if any
  replay_turn* next;
};

/// Whether a replay may hold this stream's launches back. A debugging mode needs to see each run.
inline bool may_be_replayed(stream on) {
  return stream_access::sink(on) == nullptr && !debugging();
}

/// For work that is no launch, such as loading a model: enters and identifies the stream's context,
/// and finds its device. For a recorder it only sets `at.is_recorded`.
inline cuda_result enter(stream on, destination& at) {
  launch_sink* sink = stream_access::sink(on);
  at.is_recorded = sink != nullptr && sink->is_recorder();
  if (at.is_recorded) return {};
  CUstream given = at.stream;
  replay_turn turn;
  // No replay refuses a question.
  if (!is_default_stream(given)) {
    static_cast<void>(turn.begin(sink, stream_work::question, nullptr, nullptr, at));
  }
  cuda_result outcome = at.context.enter(std::exchange(at.stream, given));
  if (!outcome.failed()) outcome = at.context.identify();
  return outcome.failed() ? outcome : find_device(at.cuda, at.context.handle(), at.device);
}

}  // namespace detail
GANTRY_DETAIL_END
