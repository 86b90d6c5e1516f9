// gantry::replay against the stand-in driver: which calls it makes, and what it does when they
// fail.
#include <algorithm>
#include <thread>

#include "support/resource_counter.hpp"
#include "with_replay.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

TEST_CASE_FIXTURE(with_replay, "a steady step launches one graph, and updates only what changed") {
  step_of(6);
  gpu.calls.clear();
  step(on, [&](gantry::stream s) {
    notes(s, 0, 3);
    gantry::launch<note>(s, {2, 32}, 3);
    notes(s, 4, 1);
    notes(s, 50, 1);
    CHECK(gpu.ran == up_to(6));
  });
  CHECK(gpu.ran == std::vector{0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 50});
  CHECK(gpu.count("cuGraphLaunch") == 1);
  CHECK(gpu.count("cuGraphExecKernelNodeSetParams_v2") == 2);
  CHECK(gpu.count("cuLaunchKernelEx") == 0);
}

TEST_CASE_FIXTURE(with_replay, "a long chain starts in stages once most of it has changed") {
  std::vector<int> values = up_to(100);
  const auto graphs_of_step = [&](std::size_t changed) {
    for (std::size_t i = 0; i < changed; ++i) values[values.size() - 1 - i] += 100;
    gpu.ran.clear();
    gpu.calls.clear();
    step(on, [&](gantry::stream s) {
      for (const int each : values) notes(s, each, 1);
    });
    CHECK(gpu.ran == values);
    return gpu.count("cuGraphLaunch");
  };
  CHECK(graphs_of_step(0) == 1);
  CHECK(graphs_of_step(50) == 1);
  CHECK(graphs_of_step(51) == 1);
  CHECK(graphs_of_step(100) == 4);
  const auto start = std::find(gpu.calls.begin(), gpu.calls.end(), "cuGraphLaunch");
  CHECK(std::count(gpu.calls.begin(), start, "cuGraphExecKernelNodeSetParams_v2") == 14);
  CHECK(graphs_of_step(3) == 4);
  CHECK(step.counts().updated == 204);
  CHECK(step.counts().built == 1);

  // If the last stage cannot be updated, its launches follow the others as plain ones.
  gpu.graph_table.update_node.function = nullptr;
  CHECK(graphs_of_step(1) == 3);
  CHECK(gpu.count("cuLaunchKernelEx") == 41);
  CHECK(graphs_of_step(0) == 0);
}

TEST_CASE_FIXTURE(with_replay, "a graph that cannot be rebuilt in stages stays in use") {
  step_of(100);
  gpu.graph_table.instantiate.function = nullptr;
  step_of(100, 100);
  const std::size_t kept = gpu.graphs.size();
  gpu.calls.clear();
  step_of(100, 200);
  CHECK(gpu.count("cuGraphLaunch") == 1);
  CHECK(gpu.count("cuLaunchKernelEx") == 0);
  CHECK(gpu.graphs.size() == kept);
}

TEST_CASE_FIXTURE(with_replay, "launches are plain from a stage that the driver will not launch") {
  step_of(100), step_of(100, 100);
  static const auto launch = gpu.graph_table.launch.function;
  static int until_refusal = 0;
  gpu.graph_table.launch.function = [](auto... given) {
    return until_refusal-- == 0 ? CUDA_ERROR_OUT_OF_MEMORY : launch(given...);
  };
  for (int stage = 0; stage <= 4; ++stage) {
    until_refusal = stage;
    gpu.calls.clear();
    step_of(100);
    CHECK(gpu.ran == up_to(100));
    CHECK(gpu.count("cuGraphLaunch") == stage);
  }
}

TEST_CASE_FIXTURE(with_replay,
                  "the cache is bounded, and a stream of new sequences builds nothing") {
  for (int round = 0; round < 3; ++round) {
    for (int count = 4; count < 12; ++count) step_of(count, round);
  }
  CHECK(step.counts().built == 8);
  for (int count = 12; count < 40; ++count) {
    step_of(count);
    CHECK(gpu.graphs.size() <= 2 * 8 + 2);
  }
  CHECK(step.counts().built == 8);
  step_of(39, 7);
  CHECK(step.counts().built == 9);

  step = gantry::replay();
  CHECK(gpu.graphs.empty());
  CHECK(gpu.own_streams == 0);
}

TEST_CASE_FIXTURE(with_replay, "a short sequence gets no graph, and soon no capture") {
  step_of(2);
  gpu.calls.clear();
  step_of(2);
  CHECK(gpu.count("cuStreamBeginCapture_v2") == 0);
  step_of(9);
  step_of(9);
  CHECK(step.counts().replayed == 9);
}

TEST_CASE_FIXTURE(with_replay, "every step runs every check, and launches before a failure run") {
  float* memory = gpu.allocate(1);
  const auto body = [&](gantry::stream s) {
    notes(s, 0);
    return gantry::launch<note_with>.try_call(s, one_warp, 4, memory);
  };
  check_ok(step.try_call(on, body));
  gpu.free(memory);
  check_refused(step.try_call(on, body), errc::invalid_pointer, "was freed");
  CHECK_THROWS_AS(step(on, body), gantry::error);
  CHECK_THROWS_AS(static_cast<void>(step.try_call(on,
                                                  [](gantry::stream s) {
                                                    notes(s, 7, 1);
                                                    throw std::range_error("the body's own");
                                                  })),
                  std::range_error);
  CHECK(gpu.ran == std::vector{0, 1, 2, 3, 4, 0, 1, 2, 3, 0, 1, 2, 3, 7});
}

TEST_CASE_FIXTURE(with_replay, "a host function splits the graph, and native() ends it for good") {
  bool takes_handle = true;
  const auto body = [&](gantry::stream s) {
    notes(s, 0);
    gantry::host_function<note_on_host>(s, 4);
    notes(s, 5);
    if (std::exchange(takes_handle, false)) CHECK(s.native() == on);
    CHECK(gpu.captures.empty());
    gpu.enqueue(on, {9});
    notes(s, 10);
  };
  for (int round = 0; round < 2; ++round) {
    gpu.ran.clear();
    step(on, body);
    CHECK(gpu.ran == up_to(14));
  }
  CHECK(step.counts().replayed == 2 * 8);
}

TEST_CASE_FIXTURE(with_replay, "work on the outer stream keeps its order, or fails the step") {
  const int on_stack = 0;
  const auto around = [&](const std::function<void()>& work) {
    gpu.ran.clear();
    return step.try_call(on, [&](gantry::stream s) { notes(s, 0), work(), notes(s, 5); });
  };
  const auto node = [&](const fake_node& work) { return around([&] { gpu.enqueue(on, work); }); };
  check_refused(node({4, CU_GRAPH_NODE_TYPE_MEMCPY, &on_stack}), errc::foreign_work, "pageable");
  CHECK(gpu.ran == up_to(4));
  check_refused(node({4, CU_GRAPH_NODE_TYPE_MEM_ALLOC}), errc::foreign_work, "allocated");
  check_refused(around([&] { gpu.captures.at(on)->is_invalid = true; }), errc::foreign_work,
                "a call that waits");
  CHECK(gpu.ran == up_to(4));
  check_refused(around([&] {
                  gpu.say("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemcpy");
                  gpu.refuse_on(on, "cuStreamQuery");
                }),
                errc::foreign_work, "CUDA refused cuStreamQuery while");

  // After this, the replay no longer holds launches back at that place.
  const float* pinned = gpu.allocate(1, 0, memory::pinned);
  for (const bool is_watched : {true, false}) {
    check_ok(around([&] {
      CHECK(gpu.captures.contains(on) == is_watched);
      gpu.enqueue(on, {4, CU_GRAPH_NODE_TYPE_MEMCPY, pinned});
    }));
    CHECK(gpu.ran == up_to(9));
  }
  step = gantry::replay();
  CHECK(gpu.graphs.empty());
}

TEST_CASE_FIXTURE(with_replay,
                  "the use of a lost event fails the next step, but no other error does") {
  step_of(4);
  gpu.say("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemFreeAsync");
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    gpu.say("Returning 900 (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) from cuStreamQuery");
  });
  gpu.say("Event is not valid. This can be related to a graph capture");
  check_refused(step.try_call(on, [](gantry::stream s) { notes(s, 0); }), errc::foreign_work,
                "an event");
  step_of(4);
}

TEST_CASE_FIXTURE(with_replay,
                  "a long sequence is several graphs, and a new end rebuilds only one") {
  step_of(1000);
  step_of(1000);
  CHECK(gpu.ran == up_to(1000));
  const gantry::replay_counts before = step.counts();
  step_of(990);
  CHECK(gpu.ran == up_to(990));
  CHECK(step.counts().built == before.built + 1);
  CHECK(step.counts().replayed == before.replayed + 990);
}

TEST_CASE_FIXTURE(with_replay, "launches are released where the longest step ended") {
  gpu.ran.clear();
  step(on, [&](gantry::stream s) {
    notes(s, 0, 100);
    CHECK(gpu.ran == up_to(100));
    notes(s, 100);
    CHECK(gpu.ran == up_to(104));
  });
  step_of(104);
  CHECK(step.counts().replayed == 204);
}

TEST_CASE_FIXTURE(with_replay, "held launches ask the driver about each allocation only once") {
  float* memory = gpu.allocate(8);
  constexpr auto launch =
      gantry::launch<note_with, gantry::signature<gantry::scalar<"n", int>,
                                                  gantry::out<"y", float, gantry::shape<"n">>>>;
  launch(on, one_warp, 8, memory);
  gpu.calls.clear();
  step(on, [&](gantry::stream s) {
    for (int i = 0; i < 8; ++i) launch(s, one_warp, 8 - i, memory + i);
    // The first launch asks before anything is held back.
    CHECK(gpu.count("cuPointerGetAttributes") == 2);
    check_refused(launch.try_call(s, one_warp, 8, memory + 1), errc::buffer_too_small, "holds 7");
    check_refused(launch.try_call(s, one_warp, 1, memory + 8), errc::invalid_pointer, "not GPU");
  });
}

TEST_CASE_FIXTURE(with_replay, "launches are plain while a debugging mode is on") {
  float* memory = gpu.allocate(1);
  const gantry::device_span<float> view(memory, 1);
  const auto body = [&](gantry::stream s) {
    notes(s, 0), gantry::launch<note_with>(s, one_warp, 4, view);
  };
  step(on, body);
  gpu.free(memory);
  gantry::set_debug("pointers");
  check_refused(step.try_call(on, body), errc::invalid_pointer, "freed");
  gantry::set_debug("");
  CHECK(step.counts().replayed == 5);
}

TEST_CASE_FIXTURE(with_replay,
                  "a buffer is freed, and a module unloaded, only behind its launches") {
  constexpr std::string_view ptx = ".version 7.0\n.target sm_75\n.entry k(.param .u32 a) { ret; }";
  gpu.add("k", {4});
  step(on, [&](gantry::stream s) {
    {
      gantry::device_buffer<float> temporary(1);
      notes(s, 0, 3);
      gantry::launch<note_with>(s, one_warp, 3, temporary);
      gpu.calls.clear();
    }
    const auto first = [&](const char* name) {
      return std::find(gpu.calls.begin(), gpu.calls.end(), name);
    };
    CHECK(first("cuGraphLaunch") < first("cudaFree"));
    notes(s, 4, 3);
    gantry::bind<void(int)>(gantry::kernel_module::load(ptx.data(), ptx.size()), "k")(s, one_warp,
                                                                                      7);
  });
  CHECK(gpu.ran == up_to(8));
  CHECK(gpu.libraries.size() == 1);
  step = gantry::replay();
  CHECK(gpu.libraries.empty());
}

TEST_CASE_FIXTURE(with_replay, "each device has its own graphs, and a reset abandons them") {
  cudaStream_t first = on;
  cudaStream_t second = gpu.stream(1);
  for (cudaStream_t each : {first, second, first, second}) {
    on = each;
    step_of(4);
  }
  CHECK(step.counts().built == 2);
  CHECK(gpu.current() == &gpu.devices[0]);

  gpu.reset(1);
  gpu.set_device(1);
  gpu.calls.clear();
  step_of(4);
  CHECK(step.counts().built == 3);
  CHECK(gpu.count("cuGraphExecDestroy") + gpu.count("cuStreamDestroy_v2") == 0);
}

TEST_CASE_FIXTURE(with_replay, "a per-thread stream follows the device that the body sets") {
  step(gantry::per_thread_stream, [&](gantry::stream s) {
    notes(s, 0);
    gpu.set_device(1);
    notes(s, 4);
  });
  CHECK(gpu.ran == up_to(8));
  CHECK(step.counts().replayed == 4);
  CHECK(gpu.launches.back().device == 1);
}

TEST_CASE_FIXTURE(with_replay, "a recorder, a stream kept past its step and a moved replay work") {
  gantry::recorder dry;
  step(dry.stream(), [&](gantry::stream s) { notes(s, 0); });
  CHECK(dry.launches().size() == 4);
  CHECK(gpu.calls.empty());

  gantry::stream kept = on;
  step(on, [&](gantry::stream s) { notes(kept = s, 0); });
  const gantry::replay moved = std::move(step);
  notes(kept, 4);
  CHECK(gpu.ran == up_to(8));
  step_of(4);
  CHECK(moved.counts().replayed == 4);
}

TEST_CASE_FIXTURE(with_replay, "a kept stream stays the stream that it was") {
  gantry::stream kept = on;
  step(on, [&](gantry::stream s) { notes(kept = s, 0); });
  step(gpu.stream(), [&](gantry::stream s) {
    notes(s, 4, 1);
    notes(kept, 5, 1);
    CHECK(gpu.launches.back().config.hStream == on);
  });
  notes(kept, 6, 1);
  CHECK(gpu.launches.back().config.hStream == on);
  CHECK(gpu.ran.size() == 7);
}

TEST_CASE_FIXTURE(with_replay, "a step's failure is reported also when its body throws") {
  const int on_stack = 0;
  bool loses_work = true;
  const auto body = [&](gantry::stream s) {
    notes(s, 0);
    if (loses_work) gpu.enqueue(on, {4, CU_GRAPH_NODE_TYPE_MEMCPY, &on_stack});
    throw std::range_error("the body's own");
  };
  CHECK_THROWS_AS(static_cast<void>(step.try_call(on, body)), gantry::error);
  int caught = 0;
  try {
    step(on, body);
  } catch (const gantry::error& thrown) {
    ++caught;
    CHECK(thrown.code() == errc::foreign_work);
    CHECK_THROWS_AS(std::rethrow_if_nested(thrown), std::range_error);
  }
  CHECK(caught == 1);
  loses_work = false;
  CHECK_THROWS_AS(step(on, body), std::range_error);
}

TEST_CASE_FIXTURE(with_replay, "once another thread has taken the handle, steps are plain") {
  step(on, [&](gantry::stream s) {
    notes(s, 0);
    std::thread([&] { CHECK(s.native() == on); }).join();
  });
  step(on, [&](gantry::stream s) {
    notes(s, 4);
    CHECK(gpu.ran == up_to(8));
  });
}

TEST_CASE("whichever driver call fails, launches run once and in order, or the step says so") {
  bool has_failed = true;
  for (std::size_t failing = 0; has_failed; ++failing) {
    with_replay each;
    fake_graphs& gpu = each.gpu;
    gpu.failing_call = failing;
    for (int first = 0; first < 12; first += 4) {
      const gantry::status outcome =
          each.step.try_call(each.on, [&](gantry::stream s) { notes(s, first); });
      has_failed = gpu.calls.size() > failing;
      INFO((has_failed ? gpu.calls[failing] : "nothing"), " fails: ", outcome.message());
      CHECK(gpu.ran == up_to(outcome.ok() ? static_cast<std::size_t>(first) + 4 : gpu.ran.size()));
      if (!outcome.ok()) break;
    }
    // The stand-in fails a call without doing it, but CUDA ends even a capture that failed.
    if (has_failed && gpu.calls[failing] == "cuStreamEndCapture") gpu.captures.clear();
  }
}

TEST_CASE_FIXTURE(with_replay, "a steady step allocates nothing") {
  SUBCASE("as one chain") {}
  SUBCASE("with overlap") { start(gantry::replay({.overlap = true})); }
  const gantry::device_span<float> views[] = {{gpu.allocate(1), 1}, {gpu.allocate(1), 1}};
  const auto step_with = [&](int turn) {
    step(on, [&](gantry::stream s) {
      for (int i = 0; i < 100; ++i) {
        gantry::launch<note_with>(s, one_warp, turn, views[(i + turn) % 2]);
      }
    });
  };
  step_with(0);
  step_with(1);  // The first change splits the chain into stages.
  // The stand-in itself allocates, so from here on its calls do no more than they must.
  static CUcontext context = nullptr;
  static unsigned long long id = 0;
  context = reinterpret_cast<CUcontext>(gpu.current());
  id = gpu.current()->id;
  const auto ignore = [](auto& entry) { entry.function = [](auto...) { return CUDA_SUCCESS; }; };
  gantry::detail::graph_table& graphs = gpu.graph_table;
  ignore(gpu.table.stream_capture), ignore(graphs.stream_flags);
  gpu.table.exchange_capture_mode.function = [](CUstreamCaptureMode* mode) {
    return std::swap(*mode, fake_graphs::thread_mode()), CUDA_SUCCESS;
  };
  graphs.context_limit.function = [](std::size_t* out, CUlimit) {
    return *out = 1024, CUDA_SUCCESS;
  };
  ignore(graphs.capture_into), ignore(gpu.table.end_capture), ignore(gpu.table.graph_nodes);
  ignore(graphs.update_node), ignore(graphs.launch), ignore(graphs.log_position);
  gpu.table.current_context.function = [](CUcontext* out) { return *out = context, CUDA_SUCCESS; };
  gpu.table.stream_context.function = [](CUstream, CUcontext* out) {
    return *out = context, CUDA_SUCCESS;
  };
  gpu.table.context_id.function = [](CUcontext, auto* out) { return *out = id, CUDA_SUCCESS; };
  gpu.table.capture_info.function = [](CUstream, CUstreamCaptureStatus* out, auto...) {
    return *out = CU_STREAM_CAPTURE_STATUS_ACTIVE, CUDA_SUCCESS;
  };
  const resources used = resources_of([&] { step_with(2); });
  CHECK(step.counts().updated == 200);
  CHECK(used.allocations == 0);
}

}  // namespace
