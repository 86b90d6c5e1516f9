// Other threads beside a step: their launches, their waits and their errors.
#include <atomic>
#include <latch>

#include "with_replay.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

/// Counts the captures that begin or end on a stream while a launch there is inside the driver,
/// which crashes the real one.
struct with_threads : with_replay {
  static inline with_threads* self = nullptr;
  std::atomic<int> launching = 0, collisions = 0;
  std::function<void()> in_driver = [] { std::this_thread::yield(); };

  with_threads() {
    self = this;
    static const auto launch = gpu.table.launch.function;
    gpu.table.launch.function = [](const CUlaunchConfig* config, auto... rest) {
      if (config->hStream != self->on) return launch(config, rest...);
      ++self->launching;
      self->in_driver();
      const CUresult code = launch(config, rest...);
      --self->launching;
      return code;
    };
    watch(gpu.graph_table.capture_into);
    watch(gpu.table.end_capture);
  }
  with_threads(const with_threads&) = delete;
  with_threads& operator=(const with_threads&) = delete;
  ~with_threads() { CHECK(collisions == 0); }

  template <class Entry>
  static void watch(Entry& entry) {
    static const auto original = entry.function;
    entry.function = [](CUstream stream, auto... rest) {
      if (stream == self->on && self->launching != 0) ++self->collisions;
      return original(stream, rest...);
    };
  }

  /// Launches the next number of one thread's own series. The other thread's are negative.
  static void next(gantry::stream s, int& made, int count, int sign = 1) {
    for (int i = 0; i < count; ++i) {
      gantry::launch<note>(s, one_warp, sign * ++made);
      if (i % 4 == 0) std::this_thread::yield();
    }
  }

  void check_both_series(int own, int others) {
    int seen[2] = {};
    int out_of_order = 0;
    for (const int value : gpu.ran) {
      if (std::abs(value) != ++seen[value < 0 ? 1 : 0]) ++out_of_order;
    }
    CHECK(out_of_order == 0);
    CHECK(seen[0] == own);
    CHECK(seen[1] == others);
  }

  /// Races `other` with a step's launches, many times and with a fresh replay each time.
  void race(bool strict, const std::function<void(gantry::stream, int&)>& other) {
    std::uint64_t replayed = 0;
    for (int round = 0; round < 200; ++round) {
      start(gantry::replay({.strict = strict}));
      int own = 0, others = 0;
      std::thread worker;
      for (int turn = 0; turn < 3; ++turn) {
        step(on, [&](gantry::stream s) {
          next(s, own, round % 8);
          if (turn == 0) worker = std::thread([&, s] { other(s, others); });
          next(s, own, 12);
        });
      }
      worker.join();
      check_both_series(own, others);
      replayed += step.counts().replayed;
    }
    CHECK(replayed > 0);
  }
};

TEST_CASE_FIXTURE(with_threads, "another thread's launches on the outer stream race safely") {
  race(false, [&](gantry::stream, int& made) { next(on, made, 10, -1); });
}

TEST_CASE_FIXTURE(with_threads, "a worker's launches and waits on the body's stream race safely") {
  for (const bool strict : {false, true}) {
    race(strict, [&](gantry::stream s, int& made) {
      next(s, made, 5, -1);
      check_ok(gantry::try_synchronize(s));
      next(s, made, 5, -1);
      next(s.native(), made, 5, -1);
    });
  }
}

TEST_CASE_FIXTURE(with_threads, "two threads race safely to step one replay") {
  for (const bool strict : {false, true}) {
    race(strict, [&](gantry::stream, int& made) {
      for (int i = 0; i < 3; ++i) step(on, [&](gantry::stream s) { next(s, made, 6, -1); });
    });
  }
}

TEST_CASE_FIXTURE(with_threads, "two replays race safely on one stream, and may be destroyed") {
  race(false, [&](gantry::stream, int& made) {
    gantry::replay own;
    for (int i = 0; i < 3; ++i) own(on, [&](gantry::stream s) { next(s, made, 6, -1); });
  });
}

TEST_CASE_FIXTURE(with_threads, "launches on the legacy stream race safely with a blocking one") {
  gpu.blocking_streams.insert(on);
  race(false, [&](gantry::stream, int& made) {
    fake_gpu::thread().contexts = {&gpu.devices[0]};
    next(gantry::legacy_stream, made, 10, -1);
  });
}

TEST_CASE("calls are watched before the program's first step") {
  CHECK(gantry::detail::all_streams.load() != nullptr);
}

TEST_CASE_FIXTURE(with_threads, "no capture begins beside a launch that is inside the driver") {
  std::latch has_entered(1), may_leave(1);
  std::atomic<bool> is_first = true;
  in_driver = [&] {
    if (is_first.exchange(false)) has_entered.count_down(), may_leave.wait();
  };
  std::thread other([&] { notes(on, 4, 1); });
  has_entered.wait();
  step(on, [](gantry::stream s) { notes(s, 0); });
  may_leave.count_down();
  other.join();
  CHECK(gpu.ran == up_to(5));
  step_of(4);
  CHECK(step.counts().replayed == 4);
}

TEST_CASE_FIXTURE(with_replay, "a worker's launch is enqueued at once, behind those held back") {
  for (const bool is_outer : {false, true}) {
    start(gantry::replay());
    for (int round = 0; round < 2; ++round) {
      gpu.ran.clear();
      step(on, [&](gantry::stream s) {
        notes(s, 0);
        std::thread([&] { notes(is_outer ? on : s, 4, 1); }).join();
        CHECK(gpu.ran == up_to(5));
        notes(s, 5);
        CHECK(gpu.ran == up_to(9));
        CHECK(gpu.captures.empty());
      });
    }
    CHECK(step.counts().replayed == 2 * 4);
  }
}

void allocate_on_host(int value, cudaStream_t on) {
  CHECK(static_cast<fake_graphs*>(fake_driver::instance())->allows("cuMemAlloc_v2"));
  note_on_host(value, on);
}

TEST_CASE_FIXTURE(with_replay, "a host function may allocate after a worker's launch") {
  for (const bool is_outer : {false, true}) {
    start(gantry::replay());
    step(on, [&](gantry::stream s) {
      notes(s, 0);
      std::thread([&] { notes(s, 4, 1); }).join();
      gantry::host_function<allocate_on_host>(is_outer ? on : s, 5);
      notes(s, 6);
    });
    CHECK(gpu.ran == up_to(10));
  }
}

TEST_CASE_FIXTURE(with_replay, "launches on unrelated streams leave a step alone") {
  cudaStream_t other = gpu.stream();
  const auto launch_beside = [&](int device, gantry::stream where) {
    std::thread([&] { gpu.set_device(device), notes(where, 0, 1); }).join();
  };
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    launch_beside(0, other), launch_beside(0, gantry::legacy_stream);
    notes(s, 0);
  });
  gpu.blocking_streams.insert(on);
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    launch_beside(1, gantry::legacy_stream), launch_beside(0, gantry::per_thread_stream);
    notes(s, 0);
  });
  CHECK(step.counts().replayed == 16);
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "a legacy launch beside a per-thread stream's step is refused") {
  step(gantry::per_thread_stream, [&](gantry::stream s) {
    notes(s, 0);
    std::thread([] {
      check_refused(gantry::launch<note>.try_call(gantry::legacy_stream, one_warp, 99),
                    errc::foreign_work, "cudaStreamNonBlocking");
    }).join();
    notes(s, 4);
  });
  CHECK(gpu.ran == up_to(8));
}

TEST_CASE_FIXTURE(with_replay, "errors that another thread has handled do not fail a step") {
  for (const bool strict : {false, true}) {
    start(gantry::replay({.strict = strict}));
    check_ok(step.try_call(on, [&](gantry::stream s) {
      notes(s, 0);
      std::thread([&] {
        gpu.say("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemFreeAsync");
        gpu.say("Returning 901 (CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) from cuLaunchKernel");
        gpu.say("Event is not valid. This can be related to a graph capture");
      }).join();
      if (!strict) gpu.enqueue(on, {4});
      notes(s, strict ? 4 : 5);
    }));
    CHECK(gpu.ran == up_to(strict ? 8 : 9));
  }
}

TEST_CASE_FIXTURE(with_replay, "a step that another thread broke names that thread's call") {
  const auto broken_by = [&](const char* call) {
    return step.try_call(on, [&](gantry::stream s) {
      notes(s, 0);
      std::thread([&] { gpu.refuse_on(on, call); }).join();
      gpu.refuse_on(on, "cuLaunchKernel");
    });
  };
  check_refused(broken_by("cuStreamQuery"), errc::foreign_work,
                "another thread called cuStreamQuery while");
  check_refused(broken_by("cuCtxSynchronize_v2"), errc::foreign_work, "cublasDestroy");
}

}  // namespace
