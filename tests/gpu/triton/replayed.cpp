// Triton kernels in a replay's body.
#include <gantry/replay.hpp>

#include "support.hpp"

namespace gantry_test {

TEST_CASE_FIXTURE(with_stream, "tensor descriptors are replayed, and scratch is launched between") {
  if (!is_sm90()) return skip("needs sm_90");
  constexpr int rows = 100, cols = 80;
  const auto add = load<kernels::host_desc>(fixture("3.6.0/host_desc"));
  const auto add_one = load<kernels::device_desc>(fixture("3.6.0/device_desc"));
  const auto negate = load<kernels::negate>(fixture("3.6.0/negate"));
  gantry::device_buffer<float> pair[] = {patterned<float>(rows * cols),
                                         patterned<float>(rows * cols)};
  gantry::device_buffer<__half> halves[] = {patterned<__half>(1024), patterned<__half>(1024)};

  bool overlap = false, strict = false;
  SUBCASE("as usual") {}
  SUBCASE("strictly") { strict = true; }
  SUBCASE("with overlap") { overlap = true; }
  gantry::replay step({.overlap = overlap, .strict = strict});
  int turn = 0;
  for (int round = 0; round < 3; ++round) {
    step(on, [&](gantry::stream s) {
      // Nine turns a step, so every node's buffers swap from one step to the next.
      for (int i = 0; i < 9; ++i, ++turn) {
        const gantry::tensor_view<float, 2> src(pair[turn % 2].data(), {rows, cols});
        const gantry::tensor_view<float, 2> dst(pair[1 - turn % 2].data(), {rows, cols});
        if (i == 4) {
          add_one(s, gantry::grid(4, 3), src, dst, rows, cols);
        } else {
          add(s, gantry::grid(4, 3), src, dst, static_cast<float>(round));
        }
        negate(s, 1, halves[turn % 2], halves[1 - turn % 2], 1024);
      }
    });
  }
  CHECK(wrong_in(pair[1], [](int i) { return pattern(i) + 8 * (0 + 1 + 2) + 3; }) == 0);
  CHECK(wrong_in(halves[1], [](int i) { return -pattern(i); }) == 0);
  CHECK(step.counts().width == (overlap ? 2 : 1));
  CHECK(step.counts().built == 2);
  CHECK(step.counts().replayed == 2 * 17);
}

}  // namespace gantry_test
