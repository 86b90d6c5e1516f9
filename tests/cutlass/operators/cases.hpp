// The operators under test behind one plain interface, so that their kernels are compiled once, and
// the same tests run on all of them.
#pragma once

#include <array>
#include <functional>
#include <gantry/cutlass/plan.hpp>
#include <launch.hpp>
#include <memory>
#include <vector>

namespace gantry_test {

using numbers = std::vector<double>;

/// An `address` is given as the index of the buffer that it points to.
enum class element { byte, e4m3, f16, f32, i32, i64, address };

inline std::size_t size_of(element type) {
  return std::array<std::size_t, 7>{1, 1, 2, 4, 4, 8, 8}[static_cast<std::size_t>(type)];
}

/// Exactly as long as what the kernel touches.
struct buffer_case {
  std::string name;  ///< as gantry's messages have it; empty if only a table points to it
  element type;
  numbers values;
  numbers expected = {};  ///< after a run, if it is an output
  gantry::pointer_check checked = gantry::pointer_check::extent;

  std::size_t bytes() const { return values.size() * size_of(type); }
};

/// Where the buffers of one case are.
struct placement {
  std::vector<char*> addresses;
  gantry::device_span<char> workspace = {};
  std::vector<gantry::device_span<char>> views = {};

  template <class T>
  T* as(std::size_t index) const {
    return reinterpret_cast<T*>(addresses[index]);
  }
};

class any_operator {
 public:
  virtual ~any_operator() = default;
  virtual gantry::status launch(gantry::stream on, bool is_dependent = false) const = 0;
  virtual gantry::status update(gantry::stream on, const placement& at) = 0;
  virtual std::vector<gantry::operator_pointer> pointers() const = 0;
  /// CUTLASS's own `run`, after its `initialize`. It returns whether it succeeds.
  virtual std::function<bool()> own_run(cudaStream_t on, const placement& at) const = 0;
};

/// Arguments with a fault that is particular to one operator, and how they are refused.
struct mistake_case {
  std::function<gantry::status(gantry::stream, const placement&)> launch;
  gantry::errc code;
  std::string words;
};

struct operator_case {
  std::string name;
  std::vector<buffer_case> buffers;
  /// Sets `made` unless it refuses.
  std::function<gantry::status(gantry::stream, const placement&,
                               std::shared_ptr<any_operator>& made)>
      prepare;
  double tolerance = 0;
  bool has_workspace = false;  ///< even for a recorder, which cannot know every size
  std::vector<mistake_case> mistakes = {};

  gantry::status launch(gantry::stream on, const placement& at) const {
    std::shared_ptr<any_operator> made;
    const gantry::status outcome = prepare(on, at, made);
    return outcome.ok() ? made->launch(on) : outcome;
  }
};

/// Each file of kernels that a program links adds a function that makes its cases.
using case_maker = std::vector<operator_case> (*)();

inline std::vector<case_maker>& case_makers() {
  static std::vector<case_maker> all;
  return all;
}

inline bool add_cases(case_maker maker) noexcept {
  case_makers().push_back(maker);
  return true;
}

inline const std::vector<operator_case>& operator_cases() {
  static const std::vector<operator_case> all = [] {
    std::vector<operator_case> made;
    for (const case_maker maker : case_makers()) {
      for (const operator_case& each : maker()) made.push_back(each);
    }
    return made;
  }();
  return all;
}

}  // namespace gantry_test
