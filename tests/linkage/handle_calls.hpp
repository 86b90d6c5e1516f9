// Calls that take a `handle*`. Each file that includes this gets its own copy, with the meaning
// that `handle` has there.
#pragma once

#include <launch.hpp>

#include "callees.hpp"

struct handle_calls {
  using call = gantry::status (*)(gantry::stream, handle*);

  call linked_function, bound_function;
  call kernel, chosen_kernel, kernel_with_ptr;
  gantry::status (*kernel_with_span)(gantry::stream, handle*, int length);
};

extern const handle_calls where_declared;

static constexpr handle_calls calls_of_this_file() {
  return {[](gantry::stream on, handle* state) {
            return gantry::host_function<step>.try_call(on, state);
          },
          [](gantry::stream on, handle* state) {
            const auto library = gantry::shared_library::load(CALLEES);
            return gantry::bind<void(handle*, cudaStream_t)>(library, "step").try_call(on, state);
          },
          [](gantry::stream on, handle* state) {
            return gantry::launch<step_kernel>.try_call(on, {1, 1}, state);
          },
          [](gantry::stream on, handle* state) {
            return gantry::launcher_for(step_kernel).try_call(on, {1, 1}, state);
          },
          [](gantry::stream on, handle* state) {
            return gantry::launch<step_kernel>.try_call(on, {1, 1},
                                                        gantry::device_ptr<handle>(state));
          },
          [](gantry::stream on, handle* state, int length) {
            const gantry::device_span<handle> all(state, length);
            return gantry::launch<step_kernel>.try_call(on, {1, 1}, all);
          }};
}
