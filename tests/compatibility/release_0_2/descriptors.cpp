// The names for fields, formulas and the config, used as a program would.
#include <doctest/doctest.h>

#include <launch.hpp>

namespace {

struct params {
  float* y;
  int n;
};
void scale(params, const float*) {}

template <gantry::parameter_name Name>
using row = gantry::in<Name, float, gantry::shape<"n/2">, gantry::slack<12>>;

using described = gantry::signature<
    gantry::scalar<
        "p", params,
        gantry::field<gantry::out<"y", float, gantry::shape<"n">, gantry::no_alias>, &params::y>,
        gantry::field<gantry::scalar<"n", int>, &params::n>>,
    row<"x">, gantry::expects<"n % 2 == 0">, gantry::grid_is<"cdiv(n, 32)">, gantry::block_is<32>,
    gantry::shared_at_least<"4*block.x">>;

TEST_CASE("a descriptor gives the config of a kernel that takes a struct") {
  gantry::recorder dry;
  const gantry::device_span<float> y(reinterpret_cast<float*>(0x10000), 100);
  const gantry::device_span<float> x(reinterpret_cast<float*>(0x20000), 50);
  cudaLaunchAttribute priority = {};
  priority.id = cudaLaunchAttributePriority;
  gantry::launch<scale, described>(dry.stream(), gantry::as_declared.attribute(priority),
                                   gantry::with_buffers(params{y.data(), 100}, y), x);
  CHECK(dry.launches().at(0).config().grid().x == 4);
  CHECK(dry.launches().at(0).config().shared_bytes() == 128);
  CHECK(static_cast<int>(gantry::errc::out_of_bounds) == 29);
}

}  // namespace
