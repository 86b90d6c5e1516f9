// What each build of mode.cpp offers.
#pragma once

#include <launch.hpp>
#include <memory>
#include <vector>

struct mode_file {
  std::string name;
  void (*set_debug)(const char* modes);
  std::unique_ptr<gantry::recorder> (*make_recorder)();
  gantry::status (*launch_kernel)(gantry::stream, gantry::device_span<float>);
  gantry::status (*call_function)(gantry::stream, gantry::device_span<float>);
};

/// Each build that is in the program adds itself.
inline std::vector<mode_file> mode_files;
