// The graphs of a replay with `overlap`: their width, and when another one is built.
#include "with_overlap.hpp"

namespace {

using namespace gantry_test;

TEST_CASE_FIXTURE(with_overlap, "a dependent launch has one edge, from a launch that follows all") {
  const relation order = order_of([&](gantry::stream s) {
    notes(s, 0, 3);
    gantry::launch<note>(s, one_warp.dependent(), 3);
    notes(s, 4, 2);
  });
  CHECK(gpu.last_graph[3].waits_for == std::vector{2});
  CHECK((!order[1][0] && order[2][0] && order[2][1] && order[4][3] && order[5][3] && !order[5][4]));
}

TEST_CASE_FIXTURE(with_overlap, "launches make at most eight chains, and counts() says how many") {
  for (const int chains : {1, 3, 8, 24}) {
    start(gantry::replay({.overlap = true}));
    CHECK(step.counts().width == 0);
    order_of([&](gantry::stream s) {
      for (int i = 0; i < 96; ++i) copy(s, i % chains, length - 1);
    });
    const int width = std::min(chains, 8);
    CHECK(step.counts().width == width);
    for (int i = 0; i < 96; ++i) {
      CHECK(gpu.last_graph[static_cast<std::size_t>(i)].waits_for ==
            (i < width ? std::vector<int>() : std::vector{i - width}));
    }
  }
  step(gantry::legacy_stream, [](gantry::stream s) { notes(s, 0); });
  CHECK(step.counts().width == 0);
  start(gantry::replay());
  CHECK(order_of([](gantry::stream s) { notes(s, 0); })[1][0]);
  CHECK(step.counts().width == 1);
}

TEST_CASE_FIXTURE(with_overlap, "a host function comes between two graphs") {
  step(on, [&](gantry::stream s) {
    notes(s, 0, 6), gantry::host_function<note_on_host>(s, 6), notes(s, 7);
  });
  CHECK(gpu.ran == up_to(11));
  CHECK(gpu.count("cuGraphLaunch") == 2);
  CHECK(step.counts().width == 6);
}

TEST_CASE_FIXTURE(with_overlap, "if the driver refuses the edges, the launches are plain") {
  gpu.graph_table.set_dependencies.function = nullptr;
  step_of(6), step_of(6);
  CHECK(gpu.ran == up_to(6));
  CHECK(step.counts().replayed == 0);
}

TEST_CASE_FIXTURE(with_overlap, "a graph follows the conflicts as they come and go") {
  const auto width_with = [&](int distinct, int offset = 0) {
    order_of([&](gantry::stream s) {
      for (int i = 0; i < 8; ++i) copy(s, offset + i % distinct, length - 1);
    });
    return step.counts().width;
  };
  CHECK(width_with(4) == 4);
  CHECK(width_with(4, 100) == 4);
  CHECK(step.counts().built == 1);
  CHECK(width_with(1) == 1);
  // One step is not worth a graph while another has edges enough.
  CHECK(width_with(8) == 4);
  CHECK(width_with(8) == 8);
  for (const int distinct : {1, 4, 8, 1}) CHECK(width_with(distinct) == distinct);
  CHECK(step.counts().built == 3);
}

TEST_CASE_FIXTURE(with_overlap, "too many overlapping ranges make one chain, and few do not") {
  for (const int heads : {64, 256}) {
    start(gantry::replay({.overlap = true}));
    const auto body = [&](gantry::stream s) {
      for (int i = 0; i < heads; ++i) {
        const auto head = [&](int part) {
          return gantry::tensor_view<float, 2>(&memory[part * heads + i], {2, 1}, {1024, 1});
        };
        launch_plain<float*, float*, float*>(s, head(0), head(1), head(2));
      }
    };
    step(on, body);
    order_of(body);
    CHECK(step.counts().width == (heads == 64 ? 8 : 1));
  }
}

TEST_CASE_FIXTURE(with_overlap, "conflicts of 10,000 launches are sought among 256 at a time") {
  const auto body = [&](gantry::stream s) {
    for (int i = 0; i < 10'000; ++i) copy(s, i % (length - 1), length - 1);
  };
  step(on, body);
  const gantry::replay_counts before = step.counts();
  gpu.calls.clear();
  step(on, body);
  CHECK(step.counts().replayed - before.replayed == 10'000);
  CHECK(gpu.count("cuGraphLaunch") == 40);
  CHECK(step.counts().width == 8);
}

TEST_CASE("the search compares only neighbouring ranges, and a bounded number for each launch") {
  namespace detail = gantry::detail;
  // Each launch writes `size` bytes from its own address, and all read the same.
  const auto comparisons = [](std::uint32_t launches, std::uint32_t buffers, std::uintptr_t size) {
    detail::access_list given;
    given.launch_count = launches;
    for (std::uint32_t i = 0; i < launches * buffers; ++i) {
      const std::uintptr_t begin = 64 + i * 101 % (launches * buffers);
      given.all.push_back({{begin, begin + size}, i / buffers, true});
      given.all.push_back({{0, 64}, i / buffers, false});
    }
    detail::conflict_finder finder;
    detail::known_conflicts known;
    finder.update(known, given);
    return finder.comparisons();
  };
  for (const std::uint32_t launches : {16U, 64U, 256U}) {
    CHECK(comparisons(launches, 1, 1) == 0);
    CHECK(comparisons(launches, 1, 2) == launches - 1);
    CHECK(comparisons(launches, 50, 1 << 20) == 512 * launches + 1);
  }
}

}  // namespace
