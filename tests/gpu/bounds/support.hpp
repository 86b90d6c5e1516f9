#pragma once

#include <gantry/bounds.hpp>

#include "kernels.hpp"
#include "support/gpu.hpp"
#include "support/printed.hpp"

namespace gantry_test {

using gantry::device_buffer, gantry::device_span, gantry::errc, gantry::launch;
using gantry::in, gantry::out, gantry::scalar, gantry::shape, gantry::signature;

using move_signature =
    signature<out<"y", float, shape<"n">>, in<"x", float>, scalar<"shift", int>, scalar<"n", int>>;

/// Two buffers side by side in one block, as a caching allocator gives them.
struct with_bounds : with_stream {
  device_buffer<float> pool = to_device(std::vector<float>(4096, 1));
  device_span<float> y{pool.data() + 1024, 1000};
  device_span<float> x{pool.data() + 2024, 1024};

  with_bounds() { gantry::set_debug("bounds"); }

  float at(int index) const { return to_host(y.data() + index, 1)[0]; }
};

inline void check_named(const gantry::status& outcome, std::string_view words,
                        std::source_location where = std::source_location::current()) {
  check_refused(outcome, errc::out_of_bounds, words, where);
}

}  // namespace gantry_test
