// Host functions that stand for kernels in tests that execute nothing.
#pragma once

#include <launch.hpp>

#include "support/outcome.hpp"

namespace gantry_test {

template <class... Parameters>
void takes(Parameters...) {}  // NOLINT(performance-unnecessary-value-param)

inline void negate(const float*, float*, int) {}

using negate_signature =
    gantry::signature<gantry::in<"src", float, gantry::shape<"n">>,
                      gantry::out<"dst", float, gantry::shape<"n">>, gantry::scalar<"n", int>>;

/// The launcher of a stand-in that has exactly these parameters.
template <class... Parameters>
constexpr auto described =
    gantry::launch<takes<typename Parameters::callee_type...>, gantry::signature<Parameters...>>;

/// An address that is aligned to 4096 bytes, and never read.
template <class T = float>
T* somewhere() {
  return reinterpret_cast<T*>(0x100000000000);
}

constexpr gantry::config one_warp = {1, 32};

}  // namespace gantry_test
