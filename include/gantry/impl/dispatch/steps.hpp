// What a launcher can add to the route that every call takes, and the checks in their order.
#pragma once

#include <gantry/impl/check/arguments.hpp>
#include <gantry/impl/debug/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Each step sees the call as its launcher made it, and so may cast it to that launcher's type.
class added_steps {
 public:
  /// Precedes the checks of the arguments.
  virtual status check_first(const call&, destination&) const { return {}; }
  /// Follows them. If it clears `has_work`, the call succeeds and nothing is run or recorded.
  virtual status check_last(const call&, bool& /*has_work*/) const { return {}; }
  /// Whether `enqueue` puts more than the launch on the stream. A replay cannot hold that back.
  virtual bool enqueues_more(const call&) const { return false; }
  /// Whether the kernel takes structs in place of the checked arguments, and so may use more
  /// memory.
  virtual bool may_hide_pointers() const { return false; }
  /// Runs once every check has passed, and calls `launch` unless it fails first.
  virtual status enqueue(const call&, const destination&, const enqueue_step& launch) const {
    return launch();
  }

 protected:
  ~added_steps() = default;
};

/// Every check of a call's arguments.
GANTRY_DETAIL_INLINE status check_call(const call& made, destination& at, bool& has_work) {
  const added_steps* steps = made.target.steps;
  if (steps != nullptr) [[unlikely]] {
    if (status outcome = steps->check_first(made, at); !outcome.ok()) return outcome;
  }
  if (status outcome = check_arguments(made, at); !outcome.ok()) return outcome;
  return steps != nullptr ? steps->check_last(made, has_work) : status();
}

}  // namespace detail
GANTRY_DETAIL_END
