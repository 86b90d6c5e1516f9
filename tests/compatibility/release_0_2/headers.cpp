// The headers that add no name, and what a program gets from the target gantry::compiled.
#include <doctest/doctest.h>

#include <gantry/triton/launcher.hpp>
#include <launch.hpp>

// These are slow to compile. gantry::compiled has done so for two, and tests/frameworks/ for XLA's.
#if !__has_include(<gantry/implementation.hpp>) || !__has_include(<gantry/bounds.hpp>) || \
    !__has_include(<gantry/xla.hpp>)
#error "users' programs include these headers"
#endif
#ifndef GANTRY_COMPILED
#error "gantry::compiled defines this macro for its users"
#endif

TEST_CASE("a program in compiled mode has the debugging mode bounds") {
  CHECK(gantry::try_set_debug("bounds").ok());
  gantry::set_debug("");
}
