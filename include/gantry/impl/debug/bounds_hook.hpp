// The way into the `bounds` mode, whose code only <gantry/bounds.hpp> brings.
#pragma once

#include <gantry/impl/check/destination.hpp>
#include <gantry/impl/debug/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct bounds_checker {
  /// Launches a kernel's checked copy in place of `plain`, if it can.
  status (*launch)(const call& made, const destination& at, const enqueue_step& plain);
  /// Reports a bad access that a graph has made in this context.
  status (*collect)(const destination& at, const subject& about);
};

inline constinit atomic<const bounds_checker*> installed_bounds;

}  // namespace detail
GANTRY_DETAIL_END
