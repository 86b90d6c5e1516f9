// A Python function with a default. It only has to compile. It shares the slow headers of the
// extension for release 0.1.
#include "../extension.cpp"  // NOLINT(bugprone-suspicious-include)

void define_with_default(const nanobind::module_& scope) {
  gantry::python::def(scope, "fill", launch_fill, "Fills y.", nanobind::arg("n") = 8);
}
