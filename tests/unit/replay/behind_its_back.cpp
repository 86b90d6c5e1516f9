// Calls that go past the body's stream: on the outer one, to a kernel's attributes, to the
// context's limits, and to the allocator.
#include "with_replay.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

TEST_CASE_FIXTURE(with_replay, "a strict replay builds and updates graphs like any other") {
  start(gantry::replay({.strict = true}));
  for (int first = 0; first < 3; ++first) step_of(6, first);
  gpu.ran.clear();
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    gantry::host_function<note_on_host>(s, 4);
    notes(s, 5);
    gantry::synchronize(s);
    gpu.enqueue(s.native(), {9});
    notes(on, 10);
  });
  CHECK(gpu.ran == up_to(14));
  CHECK(step.counts().replayed == 3 * 6 + 8);
}

TEST_CASE_FIXTURE(with_replay, "a strict replay refuses gantry's calls on the outer stream") {
  start(gantry::replay({.strict = true}));
  const auto use_outer = [&] {
    const unsigned line = __LINE__ + 1;
    const gantry::status launched = gantry::launch<note>.try_call(on, one_warp, 99);
    check_refused(launched, errc::foreign_work, "outer stream of a strict replay");
    CHECK(launched.line() == line);
    check_refused(gantry::host_function<note_on_host>.try_call(on, 99), errc::foreign_work,
                  "strict");
    check_refused(gantry::try_synchronize(on), errc::foreign_work, "synchronize: was given");
  };
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    use_outer();
    std::thread(use_outer).join();
    notes(s, 4);
  });
  CHECK(gpu.ran == up_to(8));
  CHECK(step.counts().replayed == 8);
}

TEST_CASE_FIXTURE(with_replay, "a strict step fails if CUDA refused the body the outer stream") {
  start(gantry::replay({.strict = true}));
  for (const int more : {0, 4}) {
    gpu.ran.clear();
    const gantry::status outcome = step.try_call(on, [&](gantry::stream s) {
      notes(s, 0);
      CHECK(gpu.refuse_on(on, "cuEventRecord") == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
      notes(s, 4, more);
    });
    check_refused(outcome, errc::foreign_work, "CUDA refused cuEventRecord");
    CHECK(gpu.ran == up_to(4));
  }
  step_of(8);
}

TEST_CASE_FIXTURE(with_replay, "a launcher can find the device of a strict replay's stream") {
  start(gantry::replay({.strict = true}));
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    gantry::detail::destination at(on);
    CHECK(!gantry::detail::enter(s, at).failed());
    CHECK(at.stream == on);
    notes(s, 4);
  });
  CHECK(step.counts().replayed == 8);
  CHECK(step.counts().built == 1);
}

TEST_CASE_FIXTURE(with_replay, "strict steps on two streams nest") {
  start(gantry::replay({.strict = true}));
  gantry::replay inner({.strict = true});
  cudaStream_t other = gpu.stream();
  for (int round = 0; round < 2; ++round) {
    step(on, [&](gantry::stream s) {
      notes(s, 0);
      inner(other, [](gantry::stream t) { notes(t, 0); });
      notes(s, 4);
    });
  }
  CHECK(step.counts().replayed == 16);
  CHECK(inner.counts().replayed == 4);
}

TEST_CASE_FIXTURE(with_replay,
                  "a body may lower a kernel's opt-ins after launches that needed them") {
  const auto opt_in = [&](int shared_bytes) {
    for (auto& [key, function] : gpu.functions) {
      function.dynamic_shared = shared_bytes;
      function.large_clusters = 0;
    }
  };
  for (const int count : {4, 3}) {  // Enough for a graph, and too few.
    gpu.ran.clear();
    step(on, [&](gantry::stream s) {
      for (int i = 0; i < count; ++i) {
        const int shared_bytes = 200'000 >> (2 * i);
        opt_in(shared_bytes);
        gantry::launch<note>(s, gantry::config(16, 32, shared_bytes).cluster(i == 0 ? 16 : 1), i);
      }
    });
    CHECK(gpu.ran == up_to(static_cast<std::size_t>(count)));
    CHECK(gpu.functions.begin()->second.large_clusters == 1);
  }
  CHECK(step.counts().replayed == 4);
}

TEST_CASE_FIXTURE(with_replay, "graphs are built anew when the stack limit changes") {
  const auto two_graphs = [&] {
    step(on, [](gantry::stream s) { notes(s, 0), gantry::synchronize(s), notes(s, 4); });
  };
  two_graphs();
  two_graphs();
  CHECK(step.counts().built == 2);
  const std::size_t kept = gpu.graphs.size();
  gpu.stack_limit = 16384;
  two_graphs();
  two_graphs();
  CHECK(step.counts().built == 4);
  CHECK(gpu.graphs.size() == kept);
}

TEST_CASE_FIXTURE(with_replay, "the hidden capture lets only its own allocations pass as unknown") {
  float on_host[4] = {};
  auto* allocated = reinterpret_cast<float*>(0x7000'0000'0000);
  cudaStream_t forked = gpu.stream();
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    gpu.captures[forked] = gpu.captures.at(on);
    gpu.enqueue(on, {4, CU_GRAPH_NODE_TYPE_MEM_ALLOC, allocated});
    for (cudaStream_t each : {on, forked}) {
      check_refused(gantry::launch<note_with>.try_call(each, one_warp, 99, &on_host[0]),
                    errc::invalid_pointer, "host pointer");
    }
    gantry::launch<note_with>(on, one_warp, 5, allocated);
    gpu.enqueue(on, {6, CU_GRAPH_NODE_TYPE_MEM_FREE});
    gpu.captures.erase(forked);
  });
  CHECK(gpu.ran == up_to(7));
}

TEST_CASE_FIXTURE(with_replay, "a free among held launches is refused, and fails the step") {
  for (const int more : {0, 4}) {
    gpu.ran.clear();
    const gantry::status outcome = step.try_call(on, [&](gantry::stream s) {
      notes(s, 0);
      CHECK(!gpu.allows("cuMemFree_v2"));
      notes(s, 4, more);
    });
    check_refused(outcome, errc::foreign_work, "CUDA refused cuMemFree_v2");
    CHECK(gpu.ran == up_to(4));
    CHECK(gpu.allows("cuMemFree_v2"));
  }
}

TEST_CASE_FIXTURE(with_replay, "a thread in the relaxed capture mode has nothing held back") {
  fake_graphs::thread_mode() = CU_STREAM_CAPTURE_MODE_RELAXED;
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    CHECK(gpu.ran == up_to(4));
  });
  CHECK(std::exchange(fake_graphs::thread_mode(), CU_STREAM_CAPTURE_MODE_GLOBAL) ==
        CU_STREAM_CAPTURE_MODE_RELAXED);
  step_of(4);
  CHECK(step.counts().replayed == 4);
}

TEST_CASE_FIXTURE(with_replay, "waits, host functions and legacy launches follow held launches") {
  gpu.blocking_streams.insert(on);
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    gantry::synchronize(on);
    CHECK(gpu.ran == up_to(4));
    notes(s, 4);
    gantry::host_function<note_on_host>(on, 8);
    notes(s, 9);
    notes(gantry::legacy_stream, 13, 1);
    notes(s, 14);
  });
  CHECK(gpu.ran == up_to(18));
  CHECK(step.counts().replayed == 16);
}

gantry::replay* own_replay = nullptr;
void step_within(cudaStream_t on) {
  (*own_replay)(on, [](gantry::stream s) { notes(s, 0); });
}

TEST_CASE_FIXTURE(with_replay, "a step inside a host function on the same stream has its graph") {
  own_replay = &step;
  gantry::host_function<step_within>(on);
  CHECK(step.counts().replayed == 4);
}

}  // namespace
