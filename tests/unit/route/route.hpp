// What a launcher must provide to be sent the table of wrong calls in mistakes.cpp.
#pragma once

#include <doctest/doctest.h>

#include <functional>

#include "library.hpp"
#include "unit/replay/fake_graphs.hpp"

namespace gantry_test {

/// What a wrong call needs, of the launcher and of the stream, to be made and to be seen.
enum feature : unsigned {
  raw_pointers = 1 << 0,
  spans = 1 << 1,
  tensor_views = 1 << 2,
  number = 1 << 3,     ///< `n` is a parameter
  narrowing = 1 << 4,  ///< `n` can be given through `gantry::narrow`
  grid = 1 << 5,
  recording = 1 << 6,
  driver = 1 << 7,
  pointers_mode = 1 << 8,
};

struct rows {
  float* data;
  int count = 32;  ///< what a view claims
  int width = 64;

  gantry::device_span<float> span() const { return {data, count * width}; }
  gantry::tensor_view<float, 2> tensor() const { return {data, {count, width}}; }
};

/// One call of the copy, right or wrong.
struct copy_call {
  feature form;  ///< how the buffers are passed: `raw_pointers`, `spans` or `tensor_views`
  rows src, dst;
  std::int64_t n = 32;
  unsigned grid_y = 1;
  /// Runs after the views are made, and before the launch.
  std::function<void()> before_launch = [] {};

  /// Calls `launch(src, dst)` with the buffers in their form.
  template <class Launch>
  gantry::status with_buffers(const Launch& launch) const {
    const auto run = [&](const auto& from, const auto& to) -> gantry::status {
      before_launch();
      return launch(from, to);
    };
    if (form == raw_pointers) return run(src.data, dst.data);
    return form == spans ? run(src.span(), dst.span()) : run(src.tensor(), dst.tensor());
  }
};

/// As much of a status as a C caller can get too.
struct verdict {
  gantry::errc code = gantry::errc::ok;
  int argument = 0;
  std::string message;

  verdict() = default;
  verdict(const gantry::status& from)
      : code(from.code()), argument(from.argument()), message(from.message()) {}
};

using any_launcher = std::function<verdict(gantry::stream, const copy_call&)>;

struct launcher_kind {
  /// Gives the launcher, also after a reset of the device. `src` and `dst` are its arguments 1
  /// and 2.
  std::function<any_launcher(gantry::stream)> make;
  unsigned lacks = 0;  ///< features
  int position_of_n = 3;
};

/// Triton's fixture `host_desc`, whose buffers are tensor descriptors, and the driver's view of it.
using tiled_signature = gantry::signature<src_rows, dst_rows, gantry::scalar<"addend", float>>;
inline const std::vector<std::size_t> tiled_sizes = {128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 4, 8, 8};

template <class Launcher>
any_launcher with_tensor_descriptors(const Launcher& launcher) {
  return [launcher](gantry::stream on, const copy_call& call) {
    const auto src = call.src.tensor(), dst = call.dst.tensor();
    call.before_launch();
    return launcher.try_call(on, {1, call.grid_y}, src, dst, 0);
  };
}

/// The stand-in driver with all that any launcher or debugging mode calls. Whatever runs, be it a
/// kernel, a graph's node or a host function, adds to `ran`.
class route_driver : public fake_graphs {
 public:
  /// Counts what goes with a launch: marks, scratch memory, and the events that order its uses.
  int side_effects = 0;

  route_driver();

  /// Sends every wrong call in every setting. Right calls must run, be recorded and be logged.
  void check(const launcher_kind& kind);
};

}  // namespace gantry_test
