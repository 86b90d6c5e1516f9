// Under capture, the report comes from the next `synchronize`.
#include "support.hpp"

using namespace gantry_test;

TEST_CASE_FIXTURE(with_bounds, "a graph's bad access is reported once for each run that makes it") {
  auto index = to_device(std::vector<int>{0, 1});
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  REQUIRE_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
  launch<move, move_signature>(on, {1, 32}, y, x, 0, 32);
  launch<gather>(on, {1, 2}, y, x, index);
  launch<gather>(on, {1, 2}, y, device_span<float>(x.data(), 2), index);
  REQUIRE_CUDA(cudaStreamEndCapture(on, &graph));
  REQUIRE_CUDA(cudaGraphInstantiate(&runnable, graph));

  for (const int last : {1, 5000, 1, 2}) {
    REQUIRE_CUDA(cudaMemcpyAsync(index.data() + 1, &last, sizeof last, cudaMemcpyDefault, on));
    REQUIRE_CUDA(cudaGraphLaunch(runnable, on));
    const gantry::status outcome = gantry::try_synchronize(on);
    if (last == 1) check_ok(outcome);
    if (last == 2) check_named(outcome, "read element 2 of argument 2, which holds 2 (");
    if (last == 5000) {
      check_named(outcome, "gather: read element 5000 of argument 2, which holds 1024");
      check_named(outcome, "and run in a graph; 1 more captured");
    }
    check_ok(gantry::try_synchronize(on));
  }
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST_CASE_FIXTURE(with_bounds, "a checked launch beside a capture does not break it") {
  const with_stream beside;
  CHECK(capture_and_run([&] {
          check_named(launch<move>.try_call(beside.on, {1, 32}, y, x, 999, 0), "element 1000");
          launch<use_variables>(on, {1, 4}, y);
        }) == 1);
  CHECK(at(3) == 4);
}
