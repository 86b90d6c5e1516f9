// Other threads beside a step: their launches, and their errors.
#include <atomic>
#include <thread>

#include "support.hpp"

namespace gantry_test {

struct with_rival : with_replay {
  gantry::device_buffer<unsigned> counts = to_device(std::vector<unsigned>(4, 0));
  unsigned made[2] = {};  ///< by the body's thread, and by the other

  void next(gantry::stream s, unsigned who, int count) {
    for (int i = 0; i < count; ++i) {
      gantry::launch<count_in_order>(s, {1, 1}, counts.data() + 2L * who, made[who]++);
    }
  }

  /// Starts `rival` at many places of a step. Each time the replay is fresh, and holds launches.
  void race(gantry::stream target, bool strict, const body& rival) {
    std::uint64_t replayed = 0;
    for (int round = 0; round < 80; ++round) {
      step = gantry::replay({.strict = strict});
      step(target, [&](gantry::stream s) { next(s, 0, 60); });
      std::atomic<const gantry::stream*> given = nullptr;
      gantry::stream kept = target;
      std::thread other([&] {
        while (given == nullptr) std::this_thread::yield();
        rival(*given);
      });
      for (int turn = 0; turn < 6; ++turn) {
        step(target, [&](gantry::stream s) {
          next(s, 0, round % 40);
          if (turn == round % 3) given = &(kept = s);
          next(s, 0, 60 - round % 40);
        });
      }
      other.join();
      replayed += step.counts().replayed;
    }
    CHECK(to_host(counts) == std::vector{made[0], 0U, made[1], 0U});
    CHECK(replayed > 0);
  }
};

TEST_CASE_FIXTURE(with_rival, "another thread's launches on the outer stream race safely") {
  race(on, false, [&](gantry::stream) { next(on, 1, 20); });
}

TEST_CASE_FIXTURE(with_rival, "so do a worker's launches and waits on the body's stream") {
  for (const bool strict : {false, true}) {
    race(on, strict, [&](gantry::stream s) {
      next(s, 1, 5), gantry::synchronize(s), next(s, 1, 5);
      CHECK(cudaStreamSynchronize(s.native()) == cudaSuccess);
    });
  }
}

TEST_CASE_FIXTURE(with_rival, "so do steps of the same replay, and of another one") {
  const body each = [&](gantry::stream s) { next(s, 1, 10); };
  for (const bool strict : {false, true}) {
    race(on, strict, [&](gantry::stream) { step(on, each), step(on, each); });
  }
  race(on, false, [&](gantry::stream) {
    gantry::replay own;
    for (int i = 0; i < 3; ++i) own(on, each);
  });
}

TEST_CASE_FIXTURE(with_rival, "so do launches on the legacy stream, beside a blocking one") {
  cudaStream_t blocking = nullptr;
  REQUIRE_CUDA(cudaStreamCreate(&blocking));
  race(blocking, false, [&](gantry::stream) { next(gantry::legacy_stream, 1, 20); });
  REQUIRE_CUDA(cudaStreamDestroy(blocking));
}

TEST_CASE_FIXTURE(with_rival, "an error that another thread has handled does not fail a step") {
  const with_stream other;
  for (const bool strict : {false, true}) {
    step = warmed_up(strict);
    check_like_plain([&](gantry::stream s) {
      chain(s);
      std::thread([&] { CHECK(cudaFreeAsync(&made, other.on) != cudaSuccess); }).join();
      chain(s);
    });
    CHECK(step.counts().replayed == 5 * 10);
  }
}

TEST_CASE_FIXTURE(with_rival, "a step that another thread broke names that thread's call") {
  if (!has_driver_log()) return skip("needs CUDA 12.9");
  step = warmed_up();
  const auto broken_by = [&](const std::function<cudaError_t()>& call) {
    return step.try_call(on, [&](gantry::stream s) {
      chain(s);
      std::thread([&] { CHECK(call() == cudaErrorStreamCaptureUnsupported); }).join();
      chain(s);
    });
  };
  check_refused(broken_by([&] { return cudaStreamQuery(on); }), gantry::errc::foreign_work,
                "another thread called cuStreamQuery");
  check_refused(broken_by(cudaDeviceSynchronize), gantry::errc::foreign_work, "cublasDestroy");
  check_like_plain([&](gantry::stream s) { chain(s); });
}

}  // namespace gantry_test
