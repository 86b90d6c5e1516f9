// A library's hidden functions, asked for as a program would.
#include <doctest/doctest.h>

#include <launch.hpp>

TEST_CASE("a library that offers its hidden functions still offers the others") {
  const auto library = gantry::shared_library::load(OLD_LIBRARY).with_hidden();
  CHECK(gantry::try_bind<int()>(library, "bare", gantry::unverified).ok());
}
