// A user's ONNX Runtime operators, written against release 0.1. They only have to compile.
#include <gantry/onnxruntime.hpp>

using floats = gantry::onnxruntime::output<float>;

static void throwing(gantry::stream, gantry::tensor_view<const float, 1> x, floats y, floats z) {
  y.allocate({x.extent(0), 2});
  z.allocate_like(1);
}

static gantry::status returning(gantry::stream, gantry::device_span<const float>, floats y,
                                floats z) {
  if (gantry::status made = y.try_allocate({4}); !made.ok()) return made;
  return z.try_allocate_like(1);
}

GANTRY_ONNXRUNTIME_OPERATORS("frozen", {"Throwing", throwing}, {"Returning", returning});
