// All that the launch paths know of the debugging modes: they hand over work that passed its
// checks.
#pragma once

#include <gantry/driver/context.hpp>
#include <gantry/launcher/call.hpp>
#include <gantry/launcher/config.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A launch, or a call of a host function, that is about to be made in the current context.
struct watched_work {
  const call& made;
  CUstream stream;
  unsigned long long context;
  const config_data* config = nullptr;  ///< null for a host function
  CUkernel handle = nullptr;
};

/// What puts the work on its stream. It borrows a function that returns a status.
class enqueuer {
 public:
  template <class Function>
  GANTRY_DETAIL_LOCAL explicit enqueuer(const Function* function)
      : state_(function),
        run_([](const void* state) -> status { return (*static_cast<const Function*>(state))(); }) {
  }

  status operator()() const { return run_(state_); }

 private:
  const void* state_;
  status (*run_)(const void* state);
};

}  // namespace detail
GANTRY_DETAIL_END
