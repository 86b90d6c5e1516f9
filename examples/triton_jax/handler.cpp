// An XLA FFI handler around the Triton kernel that the build compiles into negate.hpp.
#include <gantry/xla.hpp>

#include "negate.hpp"

// JAX's caller chooses the result's shape. Triton records no lengths, so this states them.
using lengths =
    gantry::signature<gantry::in<"x", __half, gantry::shape<"n">>,
                      gantry::out<"y", __half, gantry::shape<"n">>, gantry::scalar<"n", int>>;

static gantry::status negate(gantry::stream stream, gantry::device_span<const __half> x,
                             xla::ffi::Result<gantry::device_span<__half>> y) {
  static const auto kernel = kernels::negate.as<lengths>();
  return kernel.try_call(stream, gantry::cover(x.size(), 1024), x, y, gantry::narrow(x.size()));
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(Negate, negate);
