// Marks that are captured into a graph.
#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

namespace {

/// The captured stream's queue is the graph, and a test runs it as it would a stream.
struct with_graph : with_queues {
  cudaStream_t captured = gpu.stream(0, true);

  with_graph() {
    gpu.table.capture_info.function = [](CUstream handle, CUstreamCaptureStatus* state,
                                         cuuint64_t* id, CUgraph*, const CUgraphNode** nodes,
                                         const CUgraphEdgeData**, std::size_t* count) {
      static CUgraphNode last = nullptr;
      last = reinterpret_cast<CUgraphNode>(
          1 + static_cast<queued_gpu*>(fake_driver::instance())->waiting_on(handle));
      *state = CU_STREAM_CAPTURE_STATUS_ACTIVE;
      *id = fake_gpu::current()->id;
      *nodes = &last;
      *count = 1;
      return CUDA_SUCCESS;
    };
    set_debug("marks");
  }
};

}  // namespace

TEST_CASE_FIXTURE(with_graph, "captured launches share their marks, and the running one is named") {
  for (int n = 1; n <= 5000; ++n) REQUIRE(negate_first(n, captured).ok());
  CHECK(gpu.count("cuStreamWriteValue32_v2") == 5001);
  check_says(explain(cudaErrorIllegalAddress), {"other work did it"});
  gpu.run(captured, 4500);
  SUBCASE("with nothing behind the graph") {}
  SUBCASE("with a launch that waits for the graph") {
    gpu.add_work(on);
    check_ok(negate_first(9999, on));
  }
  check_says(gpu.fault(), {"negate: was in flight", "in a graph: launch", "'n' = 4501\n"});
  CHECK(try_synchronize(on).kernel().ends_with("negate"));
}

TEST_CASE_FIXTURE(with_graph, "other work in a graph is not blamed on a captured launch") {
  check_ok(negate_first(1, captured));
  gpu.add_work(captured);
  check_ok(negate_first(2, captured));
  gpu.run(captured, 1);
  check_says(explain(cudaErrorIllegalAddress), {"other work did it"});
  gpu.run(captured, 1);
  check_says(explain(cudaErrorIllegalAddress), {"'n' = 2\n"});
  gpu.run(captured, 1);
  check_says(explain(cudaErrorIllegalAddress), {"other work did it"});
}

TEST_CASE_FIXTURE(with_graph, "a graph and a launch that are both in flight are both candidates") {
  check_ok(negate_first(11, captured));
  check_ok(negate_first(22, on));
  gpu.run(captured, 0);
  gpu.run(on, 0);
  check_says(gpu.fault(), {"cannot tell which", "'n' = 11", "'n' = 22"});
}
