// Reads the driver's log of failed calls, for what a capture itself does not show. With a driver
// that has no log, or words it otherwise, nothing is found.
#pragma once

#include <gantry/replay/table.hpp>
#include <string>

GANTRY_DETAIL_BEGIN
namespace detail {

class driver_log {
 public:
  /// Adds to the findings whatever was logged since the last call.
  void read(const graph_table& graphs) {
    unsigned now = 0;
    if (graphs.log_position(&now, 0).failed()) return;
    if (std::exchange(has_started_, true) && now != position_) read_news(graphs);
    position_ = now;
  }

  /// The first call that a capture made fail, such as "cuStreamSynchronize".
  std::string refused_call;
  /// Whether an event was used that had been recorded in a capture, and so never on a stream.
  bool has_lost_event = false;

 private:
  GANTRY_DETAIL_COLD void read_news(const graph_table& graphs) {
    std::string news(25600, '\0');  // All that the driver keeps.
    std::size_t size = news.size();
    if (graphs.read_log(&position_, news.data(), &size, 0).failed()) return;
    for (std::string_view left(news.data(), size); !left.empty();) {
      const std::string_view line = left.substr(0, left.find('\n'));
      left.remove_prefix(line.size() + (line.size() < left.size() ? 1 : 0));
      read_line(line);
    }
  }

  /// Such as "Returning 900 (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) from cuStreamSynchronize".
  void read_line(std::string_view line) {
    const auto says = [&](std::string_view words) { return line.find(words) != std::string::npos; };
    if (says("Event is not valid") && says("capture")) has_lost_event = true;
    const std::string_view call = line.substr(line.rfind(' ') + 1);
    if (!refused_call.empty() || !says(") from cu") || call.starts_with("cuStreamEndCapture"))
      return;
    // A refused `cudaFreeAsync` leaves the capture valid, and has no code of its own.
    if (says("_CAPTURE") || call.starts_with("cuMemFreeAsync")) refused_call = call;
  }

  unsigned position_ = 0;
  bool has_started_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
