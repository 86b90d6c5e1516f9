// Which streams are in a call, and on which a replay holds launches back. Beginning or ending a
// capture beside another thread's launch crashes the driver, so each side looks here for the other.
#pragma once

#include <gantry/impl/dispatch/sinks.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A stream whose launches are held back.
struct held_stream {
  /// Whether the turn's work would be ordered with this stream's, if they are in one context.
  bool meets(const replay_turn& turn) const {
    if (is_legacy(turn.stream)) return is_blocking;
    return turn.stream == stream && (!is_default_stream(stream) || is_on(turn.thread));
  }

  /// On the turn's thread, whose default streams are those of its current context.
  bool is_in_way_of(const replay_turn& turn) const {
    if (!meets(turn)) return false;
    CUcontext current = nullptr;
    if (is_default_stream(turn.stream)) static_cast<void>(driver().current_context(&current));
    return current == nullptr || current == context;
  }

  bool is_on(pthread_t other) const { return pthread_equal(thread, other) != 0; }
  static bool is_legacy(CUstream handle) {
    return reinterpret_cast<std::uintptr_t>(handle) <= legacy_handle;
  }

  replaying_sink* replay = nullptr;
  CUstream stream = nullptr;
  CUcontext context = nullptr;
  bool is_blocking = false;  ///< it is ordered with the legacy stream
  pthread_t thread = {};
  atomic<int> visitors = {};  ///< threads that have found it, for which the replay must stay alive
  held_stream* next = nullptr;
};

/// Nothing waits while its lock is held, so calls on unrelated streams do not delay each other.
class stream_users {
 public:
  /// From now until `remove`, no other thread can claim the turn's stream. Returns as `visit`.
  held_stream* add(replay_turn& turn) {
    const lock guard(mutex_);
    turn.next = std::exchange(turns_, &turn);
    return find(turn);
  }
  void remove(replay_turn& turn) { unlink(turns_, turn); }

  /// A stream that is in the turn's way, if any. The caller has become one of its `visitors`.
  held_stream* visit(const replay_turn& turn) {
    const lock guard(mutex_);
    return find(turn);
  }

  /// False if the stream is in another thread's call, or is held already. A call of the claiming
  /// thread is no obstacle: it is the host function that the step is in.
  bool claim(held_stream& held) {
    const lock guard(mutex_);
    for (const replay_turn* turn = turns_; turn != nullptr; turn = turn->next) {
      if (!held.is_on(turn->thread) && held.meets(*turn)) return false;
    }
    for (const held_stream* other = held_; other != nullptr; other = other->next) {
      if (other->stream == held.stream && !is_default_stream(held.stream)) return false;
    }
    held.next = std::exchange(held_, &held);
    return true;
  }
  void remove(held_stream& held) { unlink(held_, held); }

 private:
  held_stream* find(const replay_turn& turn) const {
    held_stream* held = held_;
    while (held != nullptr && !held->is_in_way_of(turn)) held = held->next;
    if (held != nullptr) held->visitors.add(1);
    return held;
  }

  template <class Node>
  void unlink(Node*& first, Node& node) {
    const lock guard(mutex_);
    Node** link = &first;
    while (*link != &node) link = &(*link)->next;
    *link = node.next;
  }

  mutex mutex_;
  replay_turn* turns_ = nullptr;
  held_stream* held_ = nullptr;
};

inline constinit stream_users users_of_streams;

}  // namespace detail
GANTRY_DETAIL_END
