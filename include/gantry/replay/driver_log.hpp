// Reads the driver's log of failed calls, for what a capture itself does not show. With a driver
// that has no log, or words it otherwise, nothing is found.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <gantry/replay/table.hpp>
#include <string>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Counts the log's lines, until the program ends or this library is unloaded. The driver calls
/// back before the failing call returns.
class log_counter {
 public:
  log_counter() : stop_(graph_driver().stop_listening) {
    const auto count = [](void* self, log_level, char*, std::size_t) {
      static_cast<log_counter*>(self)->lines.add(1);
    };
    is_counting = !graph_driver().listen(count, this, &listener_).failed();
  }
  log_counter(const log_counter&) = delete;
  log_counter& operator=(const log_counter&) = delete;
  ~log_counter() {
    if (is_counting) static_cast<void>(stop_(listener_));
  }

  atomic<unsigned> lines;
  bool is_counting = false;

 private:
  graph_table::entry<log_listener> stop_;
  log_listener listener_ = nullptr;
};

/// The log is the whole process's, so each line is told by its thread.
class driver_log {
 public:
  /// Forgets the refused calls so far. From here on, the calling thread is the body's.
  void begin(bool is_strict) {
    static thread_local const auto kernel_id = static_cast<std::uint64_t>(syscall(SYS_gettid));
    thread_ids_[0] = static_cast<std::uint64_t>(pthread_self());
    thread_ids_[1] = kernel_id;
    is_strict_ = is_strict;
    may_have_grown();  // The counter must exist before the first call that can be refused.
    read();
    of_body.clear();
    of_others.clear();
  }

  /// False if no call has failed since this was last asked. It costs no call of the driver.
  GANTRY_DETAIL_INLINE bool may_have_grown() {
    static log_counter counter;
    const unsigned now = counter.lines.load();
    return std::exchange(lines_, now) != now || !counter.is_counting;
  }

  /// Adds to the findings whatever was logged since the last call.
  void read() {
    const unsigned before = position_;
    const bool had_started = has_started_;
    skip();
    if (had_started && position_ != before) read_from(before);
  }

  /// Passes over the failures that the replay has just caused on purpose.
  void skip() {
    unsigned now = 0;
    if (graph_driver().log_position(&now, 0).failed()) return;
    position_ = now;
    has_started_ = true;
  }

  /// The first call that a capture made fail, such as "cuStreamSynchronize", by its thread.
  std::string of_body, of_others;
  /// Whether the body's thread used an event that was recorded in a capture, and so on no stream.
  bool has_lost_event = false;

  /// A refused `cudaFreeAsync` leaves the capture valid, and has no code of its own.
  static bool is_free(std::string_view call) { return call.starts_with("cuMemFreeAsync"); }

 private:
  GANTRY_DETAIL_COLD void read_from(unsigned start) {
    std::string news(25600, '\0');  // All that the driver keeps.
    std::size_t size = news.size();
    if (graph_driver().read_log(&start, news.data(), &size, 0).failed()) return;
    position_ = start;
    for (std::string_view left(news.data(), size); !left.empty();) {
      const std::string_view line = left.substr(0, left.find('\n'));
      left.remove_prefix(line.size() + (line.size() < left.size() ? 1 : 0));
      read_line(line);
    }
  }

  /// A line begins "[time][thread]". Driver 580 gives `pthread_self()` there, and the example in
  /// NVIDIA's guide a number as small as the kernel's id.
  bool is_of_body(std::string_view line) const {
    const std::size_t between = line.find("][");
    if (between == std::string::npos) return false;
    std::uint64_t id = 0;
    std::from_chars(line.data() + between + 2, line.data() + line.size(), id);
    return id == thread_ids_[0] || id == thread_ids_[1];
  }

  /// Such as "Returning 900 (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) from cuStreamQuery".
  void read_line(std::string_view line) {
    const auto says = [&](std::string_view words) { return line.find(words) != std::string::npos; };
    const bool is_own = is_of_body(line);
    if (is_own && says("Event is not valid") && says("capture")) has_lost_event = true;
    const std::string_view call = line.substr(line.rfind(' ') + 1);
    if (!says(") from cu") || call.starts_with("cuStreamEndCapture")) return;
    // Strict replays make this call themselves, and its failure loses no work.
    if (is_strict_ && call.starts_with("cuStreamQuery")) return;
    // Once another thread has invalidated the capture, the body's calls fail through no fault.
    if (!is_strict_ && says("_CAPTURE_INVALIDATED") && !of_others.empty()) return;
    std::string& first = is_own ? of_body : of_others;
    if ((first.empty() && says("_CAPTURE")) || (is_own && is_free(call))) first = call;
  }

  std::uint64_t thread_ids_[2] = {};
  unsigned lines_ = 0;
  unsigned position_ = 0;
  bool has_started_ = false;
  bool is_strict_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
