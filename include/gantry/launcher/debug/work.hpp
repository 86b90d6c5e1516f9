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
};

struct stream_state {
  bool is_captured;  ///< or it is the legacy stream, and one that it waits for is
  cuda_result health;
};

GANTRY_DETAIL_LOCAL inline stream_state state_of(CUstream stream) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const cuda_result asked = driver().stream_capture(stream, &capture);
  return {asked.code == cudaErrorStreamCaptureImplicit || capture != CU_STREAM_CAPTURE_STATUS_NONE,
          asked};
}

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
