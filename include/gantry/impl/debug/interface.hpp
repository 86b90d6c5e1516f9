// All that the dispatch knows of the debugging modes: it hands over work that passed its checks.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/impl/debug/modes.hpp>
#include <gantry/impl/driver/context.hpp>
#include <gantry/launcher/config.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A launch, or a call of a host function, that is about to be made in the current context.
struct debugged_work {
  const call& made;
  CUstream stream;
  unsigned long long context;
  const config_data* config = nullptr;  ///< null for a host function
};

/// What puts the work on its stream. It borrows a function that returns a status.
class enqueue_step {
 public:
  template <class Function>
  explicit enqueue_step(const Function* function)
      : state_(function),
        run_([](const void* state) -> status { return (*static_cast<const Function*>(state))(); }) {
  }

  status operator()() const { return run_(state_); }

 private:
  const void* state_;
  status (*run_)(const void* state);
};

/// Enqueues the work under the modes that are on.
status run_debugged(const debugged_work& work, const enqueue_step& enqueue);

/// The failure for a fault with this code. It has a kernel and a line only if the marks leave one
/// suspect. `waited` points to the stream on which the fault was met, if that is known.
status report_fault(cudaError_t code, const CUstream* waited = nullptr);

}  // namespace detail
GANTRY_DETAIL_END
