// The edges of random programs under `overlap`, against a search of every element.
#include <bitset>
#include <random>

#include "with_overlap.hpp"

namespace {

using namespace gantry_test;

/// A launch on slices of one matrix, and each element that it uses.
struct random_launch {
  static constexpr int rows = 8, columns = 64;
  using element_set = std::bitset<std::size_t{rows} * columns>;

  struct slice {
    int first, height, width, row_step;

    gantry::tensor_view<float, 2> view(float* memory) const {
      return {memory + first, {height, width}, {row_step, 1}};
    }
    element_set elements() const {
      element_set all;
      for (int i = 0; i < height * width; ++i) {
        const int element = first + i / width * row_step + i % width;
        all.set(static_cast<std::size_t>(element));
      }
      return all;
    }
  };

  enum class slices { ranges, columns, any };

  random_launch(std::mt19937& random, slices kind)
      : written(draw(random, kind)), read(draw(random, kind)), is_fixed(random() % 30 == 0) {}

  static slice draw(std::mt19937& random, slices kind) {
    const auto below = [&](int limit) { return static_cast<int>(random() >> 1) % limit; };
    const int width = 1 + below(kind == slices::ranges ? 60 : 6);
    if (kind == slices::ranges) return {below(rows * columns - width), 1, width, 0};
    if (kind == slices::columns) return {below(columns - width + 1), rows, width, columns};
    constexpr int steps[] = {columns, columns, columns, -columns, 2 * columns, 0, 3, 17};
    return {2 * columns + below(columns), 1 + below(3), width, steps[below(8)]};
  }

  slice written, read;
  bool is_fixed;
};

relation conflicts_of(const std::vector<random_launch>& program) {
  relation all(program.size(), std::vector<bool>(program.size()));
  for (std::size_t i = 0; i < program.size(); ++i) {
    const auto written = program[i].written.elements();
    const auto used = written | program[i].read.elements();
    for (std::size_t j = 0; j < i; ++j) {
      all[i][j] = program[i].is_fixed || program[j].is_fixed ||
                  (used & program[j].written.elements()).any() ||
                  (written & program[j].read.elements()).any();
    }
  }
  return all;
}

struct with_programs : with_overlap {
  void run(const std::vector<random_launch>& program) {
    step(on, [&](gantry::stream s) {
      for (const random_launch& each : program) {
        launch_plain<float*, const float*, float*>(
            s, each.written.view(memory), each.read.view(memory),
            gantry::unchecked(each.is_fixed ? other : nullptr));
      }
    });
  }

  void check_covers(const relation& conflicts) const {
    const relation order = last_order();
    REQUIRE(order.size() == conflicts.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (conflicts[i][j] && !order[i][j]) FAIL("launch ", i, " may overtake launch ", j);
      }
    }
  }
};

TEST_CASE_FIXTURE(with_programs, "a graph orders what a search of all elements does, and no more") {
  int exact = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    const auto kind = static_cast<random_launch::slices>(seed % 3);
    std::vector<random_launch> program;
    for (auto left = 4 + random() % (seed % 10 == 0 ? 96 : 24); left > 0; --left) {
      program.emplace_back(random, kind);
    }
    start(gantry::replay({.overlap = true}));
    run(program);
    const relation conflicts = conflicts_of(program);
    check_covers(conflicts);
    // Slices of different strides are compared by their ranges, and a ninth chain joins another.
    if (kind == random_launch::slices::any || step.counts().width == 8) continue;
    CHECK(last_order() == closure_of(conflicts));
    ++exact;
  }
  CHECK(exact > 50);
}

TEST_CASE_FIXTURE(
    with_programs,
    "addresses that keep changing never meet too few edges, and few graphs are built") {
  for (unsigned seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    const auto kind = static_cast<random_launch::slices>(seed);
    std::vector<random_launch> program(12, random_launch(random, kind));
    start(gantry::replay({.overlap = true}));
    for (int time = 0; time < 400; ++time) {
      INFO("seed ", seed, ", step ", time);
      for (random_launch& each : program) {
        if (time == 0 || random() % 4 == 0) each = random_launch(random, kind);
      }
      const std::uint64_t before = step.counts().replayed;
      run(program);
      if (step.counts().replayed != before) check_covers(conflicts_of(program));
    }
    CHECK(step.counts().built <= 24);
    CHECK(step.counts().replayed >= 360 * program.size());
  }
}

}  // namespace
