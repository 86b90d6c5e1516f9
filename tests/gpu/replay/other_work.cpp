// Work that a body puts on the stream by other means keeps its order, or fails the step.
#include <map>

#include "support.hpp"

namespace gantry_test {

struct with_other_work : with_replay {
  using work = std::function<void(cudaStream_t)>;

  with_stream side;
  cudaEvent_t event = nullptr;
  unsigned* pinned = nullptr;
  unsigned pageable[16] = {};

  with_other_work() {
    REQUIRE_CUDA(cudaEventCreate(&event));
    REQUIRE_CUDA(cudaMallocHost(&pinned, sizeof pageable));
  }
  with_other_work(const with_other_work&) = delete;
  with_other_work& operator=(const with_other_work&) = delete;
  ~with_other_work() {
    cudaEventDestroy(event);
    cudaFreeHost(pinned);
  }

  void order(cudaStream_t first, cudaStream_t second) const {
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
  }
  void copy(void* to, const void* from, cudaStream_t raw) const {
    cudaMemcpyAsync(to, from, sizeof pageable, cudaMemcpyDefault, raw);
  }

  /// What means the same in a graph.
  std::map<std::string, work> capturable() {
    return {
        {"memset", [&](cudaStream_t raw) { set_bytes(a, static_cast<int>(salt), raw); }},
        {"copy", [&](cudaStream_t raw) { copy(a + 16, b, raw); }},
        {"pinned copies", [&](cudaStream_t raw) { copy(pinned, a, raw), copy(b, pinned, raw); }},
        {"<<<>>>", [&](cudaStream_t raw) { mix_with_chevrons(raw, a, b, salt, length); }},
        {"gantry", [&](cudaStream_t raw) { chain(raw); }},
        {"fork and join", [&](cudaStream_t raw) {
           order(raw, side.on);
           chain(side.on);
           order(side.on, raw);
         }}};
  }

  /// What does not.
  std::map<std::string, work> uncapturable() {
    const auto after = [&](auto wait) {
      return [=, this](cudaStream_t raw) {
        if (wait(raw) != cudaSuccess) return;
        chain(side.on);
        cudaStreamSynchronize(side.on);
      };
    };
    return {{"pageable copy to the GPU",
             [&](cudaStream_t raw) {
               pageable[0] = salt;
               copy(a, pageable, raw);
               pageable[0] = 99;
             }},
            {"pageable copy to the host", [&](cudaStream_t raw) { copy(pageable, a, raw); }},
            {"stream wait", after([](cudaStream_t raw) { return cudaStreamSynchronize(raw); })},
            {"device wait", after([](cudaStream_t) { return cudaDeviceSynchronize(); })},
            {"event wait", after([&](cudaStream_t raw) {
               cudaEventRecord(event, raw);
               return cudaEventSynchronize(event);
             })},
            {"fork",
             [&](cudaStream_t raw) {
               order(raw, side.on);
               gantry::launch<mix>(side.on, {1, 64}, b + length, b + length, salt, length);
             }},
            {"wait for another stream",
             [&](cudaStream_t raw) {
               gantry::launch<mix>(side.on, {1, 64}, b + length, b + length, salt, length);
               order(side.on, raw);
             }},
            {"cudaFree", [&](cudaStream_t) {
               void* temporary = nullptr;
               if (cudaMalloc(&temporary, 1) == cudaSuccess) cudaFree(temporary);
             }}};
  }

  std::map<std::string, work> all_work() {
    auto all = capturable();
    all.merge(uncapturable());
    return all;
  }
};

TEST_CASE_FIXTURE(with_other_work, "any work through native() keeps its order") {
  for (const auto& row : all_work()) {
    INFO(row.first);
    step = gantry::replay();
    check_like_plain([&](gantry::stream s) { chain(s), row.second(s.native()), chain(s); });
    CHECK(step.counts().replayed == 4 * 5);
  }
}

TEST_CASE_FIXTURE(with_other_work, "so does work on a handle that an earlier step took") {
  for (const auto& row : all_work()) {
    INFO(row.first);
    step = gantry::replay();
    cudaStream_t kept = nullptr;
    check_like_plain([&](gantry::stream s) {
      chain(s);
      if (kept == nullptr) kept = s.native();
      chain(s), row.second(kept), chain(s);
    });
  }
}

TEST_CASE_FIXTURE(with_other_work, "so does a host function, and graphs resume after it") {
  check_like_plain([&](gantry::stream s) {
    for (int i = 0; i < 3; ++i) chain(s), gantry::host_function<set_bytes>(s, a, i);
  });
  CHECK(step.counts().replayed == 4 * 15);
}

TEST_CASE_FIXTURE(with_other_work, "so does work on the outer stream around the launches") {
  for (const auto& row : all_work()) {
    INFO(row.first);
    check_like_plain([&](gantry::stream s) { row.second(on), chain(s), row.second(on); });
  }
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_other_work, "so does work among the launches that a graph can hold") {
  for (const auto& row : capturable()) {
    for (const unsigned more : {0U, 5U}) {
      INFO(row.first, " before ", more, " launches");
      step = warmed_up();
      check_like_plain([&](gantry::stream s) { chain(s), row.second(on), chain(s, more); });
      CHECK(step.counts().replayed == 5 * 5);
    }
  }
}

TEST_CASE_FIXTURE(with_other_work, "all other work among them fails the step") {
  for (const auto& row : uncapturable()) {
    for (const unsigned more : {0U, 5U}) {
      // A fork may yet be joined, so it fails only once the later launches have been taken too.
      const unsigned later = row.first == "fork" ? more : 0;
      const auto expected = effect_of([&] { chain(on), chain(on, later); });
      INFO(row.first, " before ", more, " launches");
      step = warmed_up();
      std::vector<unsigned> effect = effect_of([&] {
        const gantry::status outcome =
            step.try_call(on, [&](gantry::stream s) { chain(s), row.second(on), chain(s, more); });
        check_refused(outcome, gantry::errc::foreign_work, "call native()");
        cudaGetLastError();
      });
      CHECK(std::equal(effect.begin(), effect.begin() + 2L * length, expected.begin()));
      check_like_plain([&](gantry::stream s) { chain(s); });
    }
  }
}

TEST_CASE_FIXTURE(with_other_work, "so does the legacy stream, if it is ordered with the step's") {
  step = warmed_up();
  const gantry::status outcome = step.try_call(gantry::per_thread_stream, [&](gantry::stream s) {
    chain(s), cudaMemcpy(pageable, a, sizeof pageable, cudaMemcpyDefault);
  });
  check_refused(outcome, gantry::errc::foreign_work, "CUDA refused");
  CHECK(cudaGetLastError() == cudaErrorStreamCaptureImplicit);
}

TEST_CASE_FIXTURE(with_other_work, "a refused cudaFreeAsync and a lost event record are reported") {
  if (!has_driver_log()) return skip("needs CUDA 12.9");
  step = warmed_up();
  void* temporary = nullptr;
  REQUIRE_CUDA(cudaMallocAsync(&temporary, 1, on));
  check_refused(
      step.try_call(on, [&](gantry::stream s) { chain(s), cudaFreeAsync(temporary, on); }),
      gantry::errc::foreign_work, "CUDA refused cuMemFreeAsync");
  REQUIRE_CUDA(cudaFreeAsync(temporary, on));

  const body records = [&](gantry::stream s) { chain(s), cudaEventRecord(event, on), chain(s); };
  check_ok(step.try_call(on, records));
  CHECK(cudaStreamWaitEvent(side.on, event) == cudaErrorInvalidValue);
  check_refused(step.try_call(on, records), gantry::errc::foreign_work, "an event");
  cudaGetLastError();
  check_like_plain([&](gantry::stream s) { chain(s); });
}

TEST_CASE_FIXTURE(with_other_work, "a strict replay runs graphs, and any work through native()") {
  for (const auto& row : all_work()) {
    INFO(row.first);
    step = gantry::replay({.strict = true});
    check_like_plain([&](gantry::stream s) {
      row.second(on), chain(s), gantry::host_function<set_bytes>(s, a, 1), chain(s);
      row.second(s.native()), chain(s);
    });
    CHECK(step.counts().replayed == 4 * 10);
  }
}

TEST_CASE_FIXTURE(with_other_work, "a strict replay makes each use of the outer stream fail") {
  void* pooled = nullptr;
  REQUIRE_CUDA(cudaMallocAsync(&pooled, 1, on));
  REQUIRE_CUDA(cudaEventRecord(event, side.on));
  const std::map<std::string, std::function<cudaError_t()>> uses = {
      {"cuEventRecord", [&] { return cudaEventRecord(event, on); }},
      {"cuStreamWaitEvent", [&] { return cudaStreamWaitEvent(on, event); }},
      {"cuMemset", [&] { return set_bytes(a, 0, on); }},
      {"cuMemcpy", [&] { return copy(a, pinned, on), cudaGetLastError(); }},
      {"cuLaunchKernel", [&] { return mix_with_chevrons(on, a, b, 0, 1), cudaGetLastError(); }},
      {"cuMemFreeAsync", [&] { return cudaFreeAsync(pooled, on); }},
      {"cuStreamSynchronize", [&] { return cudaStreamSynchronize(on); }}};
  const auto expected = effect_of([&] { chain(on); });
  step = warmed_up(true);
  for (const auto& row : uses) {
    INFO(row.first);
    gantry::status outcome;
    const auto effect = effect_of([&] {
      outcome = step.try_call(on, [&](gantry::stream s) {
        chain(s);
        CHECK(row.second() != cudaSuccess);
        cudaGetLastError();
        chain(s);
      });
    });
    if (!has_driver_log()) continue;
    check_refused(outcome, gantry::errc::foreign_work, "CUDA refused " + row.first);
    CHECK(effect == expected);
  }
  REQUIRE_CUDA(cudaFreeAsync(pooled, on));
  check_ok(step.try_call(on, [&](gantry::stream s) {
    chain(s);
    check_refused(gantry::launch<mix>.try_call(on, {1, 1}, a, b, 0, 1), gantry::errc::foreign_work,
                  "strict");
  }));
}

TEST_CASE_FIXTURE(with_other_work, "gantry's waits and legacy launches follow held launches") {
  step = warmed_up();
  check_like_plain(gantry::per_thread_stream, [&](gantry::stream s) {
    chain(s), chain(gantry::legacy_stream), chain(s),
        gantry::synchronize(gantry::per_thread_stream);
  });
  CHECK(step.counts().replayed == 5 * 10);
}

TEST_CASE_FIXTURE(with_other_work, "a launch on the outer stream may stand inside a fork") {
  step = warmed_up();
  check_like_plain([&](gantry::stream s) {
    chain(s), order(on, side.on);
    gantry::launch<mix>(side.on, {1, 64}, b + length, b + length, salt, length);
    chain(on), order(side.on, on), chain(s);
  });
}

TEST_CASE_FIXTURE(with_other_work,
                  "the hidden capture passes its own memory, and no host pointer") {
  int reads_pageable = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&reads_pageable, cudaDevAttrPageableMemoryAccess, 0));
  if (reads_pageable != 0) return skip("this GPU takes host pointers");
  step = warmed_up();
  check_like_plain([&](gantry::stream s) {
    chain(s);
    unsigned* scratch = nullptr;
    REQUIRE_CUDA(cudaMallocAsync(&scratch, 16 * sizeof *scratch, on));
    REQUIRE_CUDA(set_bytes(scratch, 1, on));
    gantry::launch<mix>(on, {1, 64}, a, scratch, salt, 16);
    order(on, side.on);
    for (cudaStream_t each : {on, side.on}) {
      check_refused(gantry::launch<mix>.try_call(each, {1, 1}, a, &pageable[0], 0, 1),
                    gantry::errc::invalid_pointer, "argument 2");
    }
    order(side.on, on);
    REQUIRE_CUDA(cudaFreeAsync(scratch, on));
  });
}

TEST_CASE_FIXTURE(with_other_work, "a thread in the relaxed capture mode may free in a body") {
  step = warmed_up();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  REQUIRE_CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
  check_like_plain([&](gantry::stream s) {
    unsigned* temporary = nullptr;
    REQUIRE_CUDA(cudaMalloc(&temporary, 4 << 20));
    gantry::host_function<set_bytes>(s, temporary, 1);
    for (int i = 0; i < 5; ++i) gantry::launch<mix>(s, {1, 64}, a, temporary, salt, 16);
    REQUIRE_CUDA(cudaFree(temporary));
  });
  REQUIRE_CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
  CHECK(step.counts().replayed == 0);
}

}  // namespace gantry_test
