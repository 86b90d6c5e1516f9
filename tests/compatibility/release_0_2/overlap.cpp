// A replay's options and counts, used as a program would.
#include <doctest/doctest.h>

#include <gantry/replay.hpp>

namespace {

void nothing() {}

TEST_CASE("a replay takes empty braces") {
  const gantry::replay step({});
  CHECK(step.counts().built == 0);
}

TEST_CASE("a replay takes its options by name, and its counts still unpack into three") {
  gantry::recorder dry;
  gantry::replay step({.overlap = true, .strict = true});
  step(dry.stream(), [](gantry::stream s) { gantry::launch<nothing>(s, {1, 32}); });
  CHECK(dry.launches().size() == 1);
  CHECK(step.counts().width == 0);

  gantry::replay_counts counts = {1, 2, 3};
  const auto [replayed, updated, built] = counts;
  auto& [first, second, third] = counts;
  third = 4;
  CHECK(replayed + 10 * updated + 100 * built + 1000 * counts.get<2>() == 4321);
}

}  // namespace
