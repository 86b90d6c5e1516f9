// What tests see and steer of the stand-in model. Unless a test changes it, it describes
// y = x * scale + skip + bias + root * root, for a batch of 1 to 8 rows of 64 halves.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace stand_in {

enum dtype : int { float16 = 1, float32, int32, int64, boolean, bfloat16 };

/// Axes that share a name share one variable, which the last input sets. No name means static.
struct axis {
  std::int64_t largest;
  std::string name = {};
  std::int64_t factor = 1;  ///< an output's extent is this many times the variable
};

struct port {
  std::string name;
  dtype type;
  std::vector<axis> axes;
};

struct constant {
  std::string name;
  bool is_bound;
};

struct run {
  std::map<std::string, void*> buffers;  ///< inputs, outputs and the constants that were set
  std::map<std::string, std::int64_t> dimensions;
  void* stream;
  bool waits;
};

struct model {
  std::vector<port> inputs = {{"x", float16, {{8, "batch"}, {64}}},
                              {"skip", float16, {{8, "batch"}, {64}}}};
  std::vector<port> outputs = {{"y", float16, {{8, "batch"}, {64}}}};
  /// Each is 64 halves.
  std::vector<constant> constants = {{"scale", true}, {"bias", false}, {"root", false}};

  /// Does the model's work.
  std::function<void(const run&)> on_run;
  /// Sees each call that needs the device. Returning false makes the call fail.
  std::function<bool(const std::string& call)> on_call;

  std::atomic<int> containers = 0, runs = 0;
  std::size_t runtimes = 0;
};

/// Keeps the library loaded, and starts it afresh.
inline model& open(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  return *reinterpret_cast<model* (*)()>(dlsym(library, "fresh_stand_in"))();
}

}  // namespace stand_in
