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
  if (gantry::detail::graph_driver().read_log.function == nullptr) return skip("needs CUDA 12.9");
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

}  // namespace gantry_test
