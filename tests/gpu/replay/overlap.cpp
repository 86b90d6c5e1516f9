// With `overlap`, launches do run at the same time, and still give the bytes of plain ones.
#include <random>

#include "support.hpp"

namespace gantry_test {

/// Launches on slices of a few matrices, each described in one of the ways that a replay knows.
/// Some are slow, so that a later launch would overtake them if an edge were missing.
class sliced_program {
 public:
  static constexpr int matrices = 4, height = 16, pitch = 64;

  sliced_program(unsigned seed, unsigned* const* memory) : seed_(seed), memory_(memory) {
    std::minstd_rand random(seed + 1);
    table_ = draw(random);
    on_device_ = to_device<slices>({table_});
  }

  /// Even seeds move a few slices at each step, and odd ones switch between three placings.
  void operator()(gantry::stream s, unsigned step) const {
    std::mt19937 of_program(seed_);
    std::mt19937 of_step(seed_ * 1000 + (seed_ % 2 == 0 ? step : step % 3));
    for (auto left = seed_ == 1 ? 300 : 10 + of_program() % 50; left > 0; --left) {
      const auto kind = static_cast<unsigned>(of_program() % (seed_ % 4 < 2 ? 86 : 100));
      const auto usual = of_program();
      std::minstd_rand random(of_step() % 6 == 0 ? of_step() : usual);
      enqueue(s, kind, kind == 99 ? table_ : draw(random), random() % 3 == 0 ? 30'000 : 0);
    }
  }

 private:
  using layout = gantry::shape<"rows", "columns">;
  using steps = gantry::strides<"pitch", 1>;
  using written = gantry::inout<"out", unsigned, layout, steps>;
  using read = gantry::in<"in", unsigned, layout, steps>;
  using delay = gantry::scalar<"nanoseconds", unsigned>;
  using described =
      gantry::signature<written, read, gantry::scalar<"rows", int>, gantry::scalar<"columns", int>,
                        gantry::scalar<"pitch", int>, gantry::scalar<"salt", unsigned>, delay>;
  using with_fields = gantry::signature<
      gantry::scalar<"given", slices, gantry::field<written, &slices::out>,
                     gantry::field<read, &slices::in>,
                     gantry::field<gantry::scalar<"rows", int>, &slices::rows>,
                     gantry::field<gantry::scalar<"columns", int>, &slices::columns>,
                     gantry::field<gantry::scalar<"pitch", int>, &slices::pitch>>,
      delay>;

  slices draw(std::minstd_rand& random) const {
    const auto below = [&](int limit) { return static_cast<int>(random() >> 4) % limit; };
    const int rows = 1 + below(height), columns = 1 + below(16);
    const int step = below(4) == 0 ? columns : pitch;
    const auto place = [&] {
      unsigned* matrix = memory_[below(matrices)];
      const int row = below(height - rows + 1);
      return &matrix[row * pitch + below(pitch - columns + 1)];
    };
    return {place(), place(), rows, columns, step, static_cast<unsigned>(random())};
  }

  void enqueue(gantry::stream s, unsigned kind, const slices& given, unsigned wait) const {
    const auto [out, in, rows, columns, step, salt] = given;
    const gantry::config shape(1, rows * columns);
    if (kind < 40 || (kind >= 86 && kind < 92)) {
      const auto how = kind < 40 ? shape : kind < 88 ? shape.cooperative() : shape.dependent();
      gantry::launch<mix_late, described>(s, how, out, in, rows, columns, step, salt, wait);
    } else if (kind < 70) {
      const gantry::tensor_view<unsigned, 2> to(out, {rows, columns}, {step, 1});
      const gantry::tensor_view<const unsigned, 2> from(in, {rows, columns}, {step, 1});
      gantry::launch<mix_late>(s, shape, to, from, rows, columns, step, salt, wait);
    } else if (kind < 83) {
      gantry::launch<mix_late_struct, with_fields>(s, shape, given, wait);
    } else if (kind < 86) {
      gantry::launch<mix_late>(s, shape, out, in, rows, columns, step, salt, wait);
    } else if (kind < 94) {
      gantry::launch<mix_late>(s, shape, gantry::unchecked(out), in, rows, columns, step, salt,
                               wait);
    } else if (kind < 97) {
      gantry::launch<mix_late_struct>(s, shape, given, wait);
    } else if (kind < 99) {
      gantry::host_function<set_bytes>(s, memory_[salt % matrices], static_cast<int>(salt % 256));
    } else {
      gantry::launch<mix_late_table>(s, shape, on_device_, wait);
    }
  }

  unsigned seed_;
  unsigned* const* memory_;
  slices table_ = {};
  gantry::device_buffer<slices> on_device_;
};

// It waits for the stream, and seldom for the device. Under compute-sanitizer, a wait for the
// device gets slower with each of these programs, until it takes seconds.
TEST_CASE_FIXTURE(with_stream, "random programs that overlap give the bytes of plain launches") {
  constexpr unsigned steps = 20;
  constexpr std::size_t length = 1L * sliced_program::height * sliced_program::pitch;
  constexpr std::size_t size = length * sizeof(unsigned);
  std::vector<gantry::device_buffer<unsigned>> all(sliced_program::matrices);
  std::vector<unsigned*> memory;
  memory.reserve(all.size());
  for (auto& each : all) {
    each = gantry::device_buffer<unsigned>(length);
    memory.push_back(each.data());
  }

  std::uint64_t wide_steps = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO("seed ", seed);
    const sliced_program program(seed, memory.data());
    const auto result_of = [&](gantry::replay* step) {
      for (unsigned* each : memory) REQUIRE_CUDA(cudaMemsetAsync(each, 1, size, on));
      for (unsigned time = 0; time < steps; ++time) {
        const auto body = [&](gantry::stream s) { program(s, time); };
        step != nullptr ? (*step)(on, body) : body(on);
        wide_steps += step != nullptr && step->counts().width > 1 ? 1 : 0;
      }
      std::vector<unsigned> values(memory.size() * length);
      for (std::size_t i = 0; i < memory.size(); ++i) {
        REQUIRE_CUDA(cudaMemcpyAsync(&values[i * length], memory[i], size, cudaMemcpyDefault, on));
      }
      REQUIRE_CUDA(cudaStreamSynchronize(on));
      return values;
    };
    gantry::replay step({.overlap = true, .strict = seed % 5 == 4});
    CHECK(result_of(&step) == result_of(nullptr));
  }
  MESSAGE(wide_steps, " steps had several chains");
  CHECK(wide_steps > 40 * steps / 2);
}

// In that suite because compute-sanitizer would run the kernels one at a time.
TEST_CASE_FIXTURE(with_stream, "launches run at the same time until their buffers meet" *
                                   doctest::test_suite("faulting")) {
  gantry::device_buffer<unsigned long long> times(16);
  gantry::replay step({.overlap = true});
  const auto second_begins_early = [&](std::size_t length) {
    step(on, [&](gantry::stream s) {
      for (std::size_t i = 0; i < 4; ++i) {
        const gantry::device_span<unsigned long long> own(times.data() + 2 * i, length);
        gantry::launch<note_times>(s, {1, 1}, own, 2'000'000);
      }
    });
    const std::vector<unsigned long long> noted = to_host(times);
    return noted[2] < noted[1];
  };
  CHECK(!second_begins_early(2));
  for (int round = 0; round < 2; ++round) {
    CHECK(second_begins_early(2));
    CHECK(step.counts().width == 4);
    CHECK(!second_begins_early(3));
    CHECK(step.counts().width == 1);
  }
  CHECK(step.counts().built == 2);
}

}  // namespace gantry_test
