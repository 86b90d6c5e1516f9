// Sequences of launches alone: what changes between steps, where they run, and how they end early.
#include <optional>
#include <thread>

#include "../kernels.hpp"
#include "support.hpp"

namespace gantry_test {

TEST_CASE_FIXTURE(with_replay, "one graph serves every step, and only changed nodes are updated") {
  check_like_plain([&](gantry::stream s) {
    for (int i = 0; i < 6; ++i) gantry::launch<mix>(s, {2, 64}, a, b, 7, length);
    gantry::launch<mix>(s, {1 + salt, 32 << salt, salt * 20'000}, b, a, 7, length);
    gantry::launch<mix>(s, {2, 64}, a + salt, b, salt, length - 8);
  });
  CHECK(step.counts().built == 1);
  CHECK(step.counts().replayed == 4 * 8);
  CHECK(step.counts().updated == 3 * 2);
}

TEST_CASE_FIXTURE(with_replay, "a long sequence is several graphs") {
  check_like_plain([&](gantry::stream s) { chain(s, 600); }, 3);
  CHECK(step.counts().built == 3);
  CHECK(step.counts().replayed == 2 * 600);
}

TEST_CASE_FIXTURE(with_replay, "a long chain keeps its order when it is split into stages") {
  const body each = [&](gantry::stream s) {
    for (unsigned i = 0; i < 100; ++i) {
      const gantry::config shape = {2, 64};
      const unsigned value = i < 3 ? salt : i < 80 ? salt / 2 : salt / 4;
      gantry::launch<mix>(s, i % 3 == 0 ? shape : shape.dependent(), i % 2 == 0 ? a : b,
                          i % 2 == 0 ? b : a, value, length);
    }
  };
  check_like_plain(each, 14);
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "another kernel, count or attribute has a graph of its own") {
  step = warmed_up();
  check_like_plain(
      [&](gantry::stream s) {
        chain(s);
        const gantry::config shape = {salt % 5 == 0 ? 0 : 2, 64};
        if (salt % 5 == 1) gantry::launch<mix_many>(s, shape, 'x', a, salts{{salt}}, 9, length);
        if (salt % 5 == 2) chain(s, 2);
        gantry::launch<mix>(s, salt % 5 == 3 ? shape.cooperative() : shape, b, a, salt, length);
      },
      15);
  CHECK(step.counts().built == 5);
}

TEST_CASE_FIXTURE(with_replay, "cluster, cooperative and dependent nodes survive updates") {
  if (!has_hopper_features()) return skip("needs sm_90");
  int* ints = reinterpret_cast<int*>(b + length);
  check_like_plain([&](gantry::stream s) {
    const unsigned blocks = 4 + 4 * salt;
    gantry::launch<neighbour_rank>(s, gantry::config(blocks, 1).cluster(4), ints + 32L * salt);
    gantry::launch<neighbour_of_two>(s, {blocks, 1}, ints + 160 + 32L * salt);
    gantry::launch<count_blocks>(s, gantry::config(blocks, 32).cooperative(),
                                 ints + 320 + 2L * salt);
    for (int i = 0; i < 3; ++i) {
      gantry::launch<slow_increment>(s, gantry::config(1, 1).dependent(), ints + 340 + salt);
    }
  });
  CHECK(step.counts().built == 1);
  CHECK(step.counts().replayed == 4 * 6);
}

TEST_CASE_FIXTURE(with_replay, "a body may opt in to the exact shared memory of each launch") {
  check_like_plain(
      [&](gantry::stream s) {
        // Steps build a graph, update one node of it, update all, and are too short for one.
        const unsigned seed = salt == 3 ? 1 : 0;
        for (const unsigned kib : {56U, 62U - salt, 50U, 1U}) {
          if (salt == 4 && kib == 50) continue;
          REQUIRE_CUDA(cudaFuncSetAttribute(reinterpret_cast<const void*>(mix),
                                            cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            static_cast<int>(kib << 10)));
          gantry::launch<mix>(s, {2, 64, kib << 10}, a, b, seed, length);
        }
      },
      5);
  CHECK(step.counts().replayed == 3 * 4);
  CHECK(step.counts().updated == 1 + 4);
}

TEST_CASE_FIXTURE(with_replay, "the stack limit may change between steps") {
  const auto steps_to = [&](unsigned depth) {
    check_like_plain([&](gantry::stream s) {
      for (int i = 0; i < 5; ++i) gantry::launch<recurse>(s, {1, 1}, a, depth);
    });
  };
  const auto set_limit = [](std::size_t bytes) {
    REQUIRE_CUDA(cudaDeviceSetLimit(cudaLimitStackSize, bytes));
  };
  steps_to(1);
  set_limit(8192);
  steps_to(20);
  set_limit(1024), set_limit(8192);
  steps_to(20);
  set_limit(1024);
  steps_to(1);
  CHECK(step.counts().built == 3);
}

TEST_CASE_FIXTURE(with_replay, "launches before a refusal run, and the next step works") {
  step = warmed_up();
  const auto expected = effect_of([&] { chain(on); });
  unsigned on_host = 0;
  const auto refused = [&](gantry::stream s) {
    chain(s);
    gantry::launch<mix>(s, {1, 1}, &on_host, b, 0, 1);
    chain(s);
  };
  int reads_pageable = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0));
  if (reads_pageable != 0) return skip("this GPU takes host pointers");
  CHECK(effect_of([&] { CHECK_THROWS_AS(step(on, refused), gantry::error); }) == expected);
  CHECK(effect_of([&] {
          check_refused(step.try_call(on, refused), gantry::errc::invalid_pointer, "argument 1");
        }) == expected);
  check_like_plain([&](gantry::stream s) {
    chain(s);
    CHECK(gantry::launch<mix>.try_call(s, {1, 2048}, a, b, 0, 1).code() ==
          gantry::errc::invalid_block);
    chain(s);
  });
}

TEST_CASE_FIXTURE(with_replay, "a device_buffer may be made and destroyed in the body") {
  check_like_plain([&](gantry::stream s) {
    for (int round = 0; round < 2; ++round) {
      chain(s);
      gantry::device_buffer<unsigned> temporary(4 << 20);
      gantry::launch<fill>(s, {1, length}, reinterpret_cast<int*>(temporary.data()), round, length);
      for (int i = 0; i < 4; ++i) gantry::launch<mix>(s, {2, 64}, a, temporary, salt, length);
    }
  });
  CHECK(step.counts().replayed == 4 * 20);
}

TEST_CASE_FIXTURE(with_replay, "a module stays loaded for the graphs that use it") {
  check_like_plain(
      [&](gantry::stream s) {
        chain(s);
        load_bump()(s, {1, 32}, a, salt);
        chain(s);
      },
      12);
  const auto bump = load_bump();
  step = gantry::replay();
  check_like_plain([&](gantry::stream s) {
    for (unsigned i = 0; i < 5; ++i) bump(s, {1, 32}, a + 8L * i, salt);
  });
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "a replay is destroyed while its graph runs") {
  auto value = to_device<int>({0});
  warmed_up()(on, [&](gantry::stream s) {
    for (int i = 0; i < 50; ++i) gantry::launch<slow_increment>(s, {1, 1}, value);
    load_bump()(s, {1, 32}, a, 1);
  });
  CHECK(to_host(value)[0] == 50);
  CHECK(to_host(memory)[0] == 6);
}

TEST_CASE_FIXTURE(with_replay, "the legacy stream gets plain launches, the per-thread one graphs") {
  const body each = [&](gantry::stream s) { chain(s); };
  check_like_plain(gantry::legacy_stream, each);
  CHECK(step.counts().replayed == 0);
  check_like_plain(gantry::per_thread_stream, each);
  check_like_plain(each);
  CHECK(step.counts().replayed == 9 * 5);
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "a step inside someone else's capture joins that capture") {
  const body each = [&](gantry::stream s) { chain(s); };
  const auto expected = effect_of([&] { step(on, each); });
  CHECK(effect_of([&] { CHECK(capture_and_run([&] { step(on, each); }) == 5); }) == expected);

  // Nor does a step disturb the capture of another stream.
  const with_stream other;
  step = warmed_up();
  CHECK(effect_of([&] { other.capture_and_run([&] { step(on, each); }); }) == expected);
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "steps nest, and the body may launch from another thread") {
  gantry::replay inner = warmed_up();
  check_like_plain([&](gantry::stream s) {
    chain(s);
    inner(s, [&](gantry::stream t) { chain(t); });
    step(s, [&](gantry::stream t) { chain(t); });
    std::thread([&] { chain(s); }).join();
    inner(on, [&](gantry::stream t) { chain(t), chain(s), chain(t); });
    chain(s);
  });
}

TEST_CASE_FIXTURE(with_replay, "the pointers mode reports a buffer freed between steps") {
  gantry::device_buffer<unsigned> freed = to_device(std::vector<unsigned>(4 << 20));
  const gantry::device_span<unsigned> view = freed;
  const body each = [&](gantry::stream s) {
    chain(s);
    gantry::launch<mix>(s, {1, 64}, a, view, salt, length);
  };
  check_like_plain(each);
  freed = {};
  gantry::set_debug("pointers");
  check_refused(step.try_call(on, each), gantry::errc::invalid_pointer, "freed");
  gantry::set_debug("");
}

TEST_CASE("the marks mode names the launch of a body that faulted" *
          doctest::test_suite("faulting")) {
  gantry::device_buffer<int> value(1);
  gantry::replay step;
  bool faults = false;
  const unsigned line = __LINE__ + 4;
  const auto each = [&](gantry::stream s) {
    for (int i = 0; i < 20; ++i) {
      gantry::launch<fill>(s, {1, 1}, value, i, 1);
      if (i == 11 && faults) gantry::launch<fault>(s, {1, 1});
    }
  };
  for (int round = 0; round < 3; ++round) step(gantry::per_thread_stream, each);
  gantry::synchronize(gantry::per_thread_stream);
  gantry::set_debug("marks");
  faults = true;
  gantry::status outcome = step.try_call(gantry::per_thread_stream, each);
  if (outcome.ok()) outcome = gantry::try_synchronize(gantry::per_thread_stream);
  check_refused(outcome, gantry::errc::kernel_fault, "gantry_test::fault");
  CHECK(outcome.line() == line);
}

TEST_CASE("a replay works on a fresh thread and after a reset, and may outlive CUDA" *
          doctest::test_suite("faulting")) {
  static gantry::replay step;
  for (int round = 0; round < 3; ++round) {
    {
      auto value = to_device<int>({0});
      std::thread([&] {
        check_ok(step.try_call(gantry::per_thread_stream, [&](gantry::stream s) {
          for (int i = 0; i < 5; ++i) gantry::launch<slow_increment>(s, {1, 1}, value);
        }));
        CHECK(cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess);
      }).join();
      CHECK(to_host(value)[0] == 5);
    }
    if (round == 1) REQUIRE_CUDA(cudaDeviceReset());
  }
  CHECK(step.counts().built == 2);
}

}  // namespace gantry_test
