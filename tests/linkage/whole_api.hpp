// What whole_api.cpp offers, once for a build with exceptions and once for a build without.
#pragma once

#include <launch.hpp>
#include <vector>

#include "callees.hpp"

using fill_entries =
    gantry::signature<gantry::out<"y", float, gantry::shape<"n">>, gantry::scalar<"n", int>>;

struct inputs {
  gantry::stream on;        ///< of the stand-in driver
  gantry::stream captured;  ///< likewise
  gantry::stream dry;       ///< of a recorder
  const gantry::recorded_launch& recorded;
  const char* library;  ///< the path of callees.cpp's
  const char* model;    ///< the path of the stand-in AITemplate model
};

struct failing_call {
  const char* name;
  gantry::errc code;
  void (*make)(const inputs&);
};

struct catching_call {
  const char* name;
  gantry::errc code;
  gantry::status (*make)(const inputs&);
};

/// Values that one kind of file makes and the other uses.
struct handed_over {
  gantry::launcher<fill_entries> kernel;
  gantry::result<gantry::device_buffer<float>> failure;
};

namespace with_exceptions {
/// Calls that throw, or without exceptions abort.
std::vector<failing_call> failing_calls();
/// Calls that turn an exception into a status.
std::vector<catching_call> catching_calls();
}  // namespace with_exceptions

namespace without_exceptions {
std::vector<failing_call> failing_calls();
std::vector<catching_call> catching_calls();
handed_over hand_over();
}  // namespace without_exceptions
