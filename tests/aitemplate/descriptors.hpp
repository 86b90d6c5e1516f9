// The descriptors of the model that the tests run, whether it is the stand-in or the real one.
#pragma once

#include <cuda_fp16.h>

#include <gantry/aitemplate.hpp>

namespace gantry_test {

using rows = gantry::shape<"batch", 64>;
using x_rows = gantry::in<"x", __half, rows, gantry::aligned<16>>;
using skip_rows = gantry::in<"skip", __half, rows, gantry::aligned<16>>;
using y_rows = gantry::out<"y", __half, rows, gantry::aligned<16>>;

/// The inputs are not in the model's order.
using residual = gantry::signature<skip_rows, x_rows, y_rows>;

using weights = gantry::signature<gantry::in<"bias", __half, gantry::shape<64>>,
                                  gantry::in<"root", __half, gantry::shape<8, 8>>>;

using matrix = gantry::tensor_view<__half, 2>;
using halves = gantry::device_span<__half>;

}  // namespace gantry_test
