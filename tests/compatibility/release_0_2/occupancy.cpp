// A user's calls of `occupancy`, which came after release 0.1 and also serves its generated
// headers.
#include <doctest/doctest.h>

#include <launch.hpp>

#include "../format_1/kernels.hpp"

TEST_CASE("launchers give their occupancy, or the reason that a block cannot run") {
  gantry::recorder dry;
  const gantry::launcher<void(float*, int, float)> bound =
      frozen::plain.as<void(float*, int, float)>();
  CHECK(bound.occupancy(dry.stream(), 128) == 1);
  CHECK(frozen::plain.occupancy(dry.stream(), gantry::block(16, 16), 64 << 10) == 1);
  CHECK(bound.try_occupancy(dry.stream(), dim3(32, 2), sizeof(float)).value() == 1);
  CHECK(frozen::plain.try_occupancy(dry.stream(), 2048).code() == gantry::errc::invalid_block);
}
