// One case for each way a test can end; exit_codes.cmake checks what CTest is told.
#include <doctest/doctest.h>

#include "support/skip.hpp"

TEST_CASE("passes") { CHECK(sizeof(char) == 1); }

TEST_CASE("fails") { CHECK(sizeof(char) == 2); }

TEST_CASE("skips") { gantry_test::skip("asked to"); }

TEST_CASE("fails and skips") {
  CHECK(sizeof(char) == 2);
  gantry_test::skip("asked to");
}
