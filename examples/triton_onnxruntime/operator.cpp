// An ONNX Runtime operator around the Triton kernel that the build compiles into negate.hpp.
#include <gantry/onnxruntime.hpp>

#include "negate.hpp"

static void negate(gantry::stream stream, gantry::tensor_view<const __half, 1> x,
                   gantry::onnxruntime::output<__half> y) {
  const auto n = x.extent(0);
  kernels::negate(stream, gantry::cover(n, 1024), x, y.allocate({n}), gantry::narrow(n));
}

GANTRY_ONNXRUNTIME_OPERATORS("example", {"Negate", negate});
