// Compares the host time of several ways to do one thing. The ways take turns in short bursts, so
// that drift in the machine's speed falls on all of them alike.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace gantry_bench {

constexpr int burst_length = 100;

struct path {
  /// `once` is inlined into the loop of a burst.
  template <class Once>
  path(const char* label, Once once, double most = 0)
      : name(label), target(most), burst([once] {
          for (int i = 0; i < burst_length; ++i) once();
        }) {}

  std::string name;
  double target;  ///< the largest acceptable ratio to the first path; 0 for none
  std::function<void()> burst;
};

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Work>
double nanoseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

/// Each path's nanoseconds per call in each round. `settle` runs untimed before every burst.
inline std::vector<std::vector<double>> measure(const std::vector<path>& paths,
                                                const std::function<void()>& settle, int rounds) {
  std::vector<std::vector<double>> times(paths.size());
  for (int round = -5; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < paths.size(); ++turn) {
      const std::size_t i = (turn + static_cast<std::size_t>(round + 5)) % paths.size();
      settle();
      const double time = nanoseconds(paths[i].burst) / burst_length;
      if (round >= 0) times[i].push_back(time);
    }
  }
  return times;
}

/// Prints each path's median time, and its ratio to the first path's.
inline void report(const char* title, const std::vector<path>& paths,
                   const std::vector<std::vector<double>>& times) {
  std::printf("\n%s\n", title);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const double ratio = median(times[i]) / median(times[0]);
    std::printf("  %-44s %8.0f ns  %5.3f", paths[i].name.c_str(), median(times[i]), ratio);
    if (paths[i].target != 0) {
      std::printf("  target %.3g: %s", paths[i].target,
                  ratio <= paths[i].target ? "met" : "MISSED");
    }
    std::puts("");
  }
}

inline void compare(const char* title, const std::vector<path>& paths,
                    const std::function<void()>& settle, int rounds = 400) {
  report(title, paths, measure(paths, settle, rounds));
}

}  // namespace gantry_bench
