// The whole binding of a generated group norm: what its prototype leaves unsaid, and one `def`.
#include <gantry/python.hpp>

using gantry::aligned, gantry::in, gantry::out, gantry::scalar, gantry::shape;

using images = shape<"n", 14, 14, 1024>;
using lacks_const = gantry::passed_as<__half*>;
using group_norm =
    gantry::signature<out<"y", __half, images, aligned<16>, gantry::index32>,
                      in<"x", __half, images, aligned<16>, gantry::index32, lacks_const>,
                      in<"gamma", __half, shape<1024>, aligned<16>, lacks_const>,
                      in<"beta", __half, shape<1024>, aligned<16>, lacks_const>,
                      scalar<"n", int, gantry::in_range<1, 65535>>, scalar<"eps", float>,
                      scalar<"shared_limit", int>, gantry::stream_slot,
                      gantry::returns<cudaError_t>>;

NB_MODULE(ops, m) {  // NOLINT(performance-unnecessary-value-param)
  const auto library = gantry::shared_library::load("libgroup_norm_operators.so");
  // A C symbol says nothing of its parameters. A C++ one would be verified, here at import.
  gantry::python::def(m, "group_norm",
                      gantry::bind<group_norm>(library, "groupnorm_1", gantry::unverified),
                      "Normalises channels-last images in 32 groups.");
}
