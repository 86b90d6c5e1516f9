// An extension that must build in nanobind's split mode, with arguments of each kind.
#include <gantry/python.hpp>

namespace {

void fill(float*, const int*, float) {}

}  // namespace

NB_MODULE(split_mode, m) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gantry;
  using described =
      signature<out<"y", float, shape<"n">>, host<"n", const int>, scalar<"a", float>>;
  python::def(m, "fill", host_function<fill, described>);
}
