#include <gantry/python.hpp>

void fill(float* y, int n);
using described =
    gantry::signature<gantry::out<"y", float, gantry::shape<"n">>, gantry::scalar<"n", int>>;

void expose(const nanobind::module_& m) {
#if defined(FAIL_no_descriptor)  // expect: give the launcher a gantry::signature
  gantry::python::def(m, "fill", gantry::launch<fill>);
#elif defined(FAIL_no_launcher)  // expect: def takes a launcher
  gantry::python::def(m, "fill", fill);
#else
  gantry::python::def(m, "fill", gantry::launch<fill, described>);
#endif
}
