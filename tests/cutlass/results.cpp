// Correct GEMMs run, and give what cuBLAS gives.
#include <thread>

#include "problem.hpp"

using namespace gantry_test;

TEST_CASE("dense, ragged and padded problems") {
  const with_stream stream;
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gemm_spec padded = gemm.dense(200, 136, 72);
    for (matrix* operand : {&padded.a, &padded.b, &padded.c, &padded.d}) operand->leading += 24;
    for (const gemm_spec& shape : {gemm.dense(512, 384, 256), gemm.dense(8, 16, 24), padded}) {
      gpu_problem problem(gemm, shape);
      check_ok(problem.launch(stream.on));
      CHECK(problem.is_solved());
    }
  }
}

TEST_CASE("C may be null when beta is 0, and may be D") {
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gemm_spec shape = gemm.dense(128, 192, 64);
    gpu_problem in_place(gemm, shape);
    in_place.spec.c = in_place.spec.d;
    check_ok(in_place.launch(gantry::per_thread_stream));
    CHECK(in_place.is_solved());

    shape.beta = 0;
    gpu_problem sourceless(gemm, shape);
    sourceless.spec.c = {};
    check_ok(sourceless.launch(gantry::legacy_stream));
    CHECK(sourceless.is_solved());
  }
}

TEST_CASE("alpha and beta may lie in device memory") {
  const auto scalars = to_device<float>({2, -1});
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem problem(gemm, gemm.dense(128, 192, 64));
    problem.spec.alpha = problem.spec.beta = 0;
    problem.spec.alpha_ptr = scalars.data();
    problem.spec.beta_ptr = scalars.data() + 1;
    check_ok(problem.launch(gantry::legacy_stream));
    CHECK(problem.is_solved());
  }
}

TEST_CASE("k = 0 scales C, where the kernel can") {
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gemm_spec shape = gemm.dense(128, 192, 0);
    shape.a.leading = shape.b.leading = 256;
    gpu_problem problem(gemm, shape);
    const bool can = gemm.family == gemm_family::basic || gemm.family == gemm_family::universal;
    CHECK(problem.launch(gantry::legacy_stream).code() ==
          (can ? gantry::errc::ok : gantry::errc::unsupported));
    CHECK(problem.is_solved() == can);
  }
}

TEST_CASE("batches, by strides and by tables of pointers") {
  for (const gemm_under_test& gemm : gemms()) {
    if (gemm.family == gemm_family::basic) continue;
    INFO(gemm.name);
    gemm_spec shape = gemm.dense(136, 72, 64, 3, gemm_mode::batched);
    shape.b.batch_stride = 0;
    gpu_problem problem(gemm, shape);
    check_ok(problem.launch(gantry::legacy_stream));
    CHECK(problem.is_solved());
    if (gemm.family != gemm_family::universal) continue;

    std::vector<gantry::device_buffer<std::uint16_t*>> tables;
    gemm_spec& spec = problem.spec;
    for (matrix* of : {&spec.a, &spec.b, &spec.c, &spec.d}) {
      tables.push_back(to_device<std::uint16_t*>(
          {of->data, of->data + of->batch_stride, of->data + 2 * of->batch_stride}));
      of->data = reinterpret_cast<std::uint16_t*>(tables.back().data());
    }
    spec.mode = gemm_mode::tables;
    problem.spoil();
    check_ok(problem.launch(gantry::legacy_stream));
    CHECK(problem.is_solved());
    spec.count = 4;
    CHECK(problem.launch(gantry::legacy_stream).code() == gantry::errc::buffer_too_small);
  }
}

TEST_CASE("parallel split-K writes a D for each slice") {
  for (const gemm_under_test& gemm : gemms()) {
    if (gemm.family != gemm_family::universal) continue;
    gemm_spec shape = gemm.dense(64, 64, 256);
    shape.beta = 0;
    gpu_problem whole(gemm, shape);
    REQUIRE(whole.launch(gantry::legacy_stream).ok());
    REQUIRE(whole.is_solved());

    gemm_spec spec = whole.spec;
    spec.mode = gemm_mode::parallel_slices;
    spec.count = 2;
    CHECK(gemm.launch(gantry::legacy_stream, spec, {}).parameter() == "D");
    half_buffer partials(2 * whole.d.size());
    spec.d.data = partials.data();
    check_ok(gemm.launch(gantry::legacy_stream, spec, {}));
    std::vector<float> sums = download(partials);
    for (std::size_t i = 0; i < whole.d.size(); ++i) sums[i] += sums[i + whole.d.size()];
    sums.resize(whole.d.size());
    CHECK(sums == download(whole.d));
  }
}

/// Problems that need a workspace: in slices, and with too few tiles for stream-K to leave alone.
static std::vector<gemm_spec> split_problems(const gemm_under_test& gemm) {
  std::vector<gemm_spec> all = {gemm.dense(256, 128, 2048, 4)};
  if (gemm.family >= gemm_family::stream_k) all.push_back(gemm.dense(256, 128, 8192));
  return all;
}

TEST_CASE("each relaunch clears the workspace") {
  const with_stream stream;
  for (const gemm_under_test& gemm : gemms()) {
    for (const gemm_spec& shape : split_problems(gemm)) {
      INFO(gemm.name, " in ", shape.count);
      gpu_problem problem(gemm, shape);
      REQUIRE(problem.workspace.size() != 0);
      const relaunch again = gemm.prepare(stream.on, problem.spec, problem.workspace);
      CHECK(problem.is_untouched());
      for (int round = 0; round < 3; ++round) {
        problem.spoil();
        check_ok(again(stream.on));
        check_ok(again(stream.on));
        CHECK(problem.is_solved());
      }
    }
  }
}

TEST_CASE("a first launch under capture gives a graph that can be replayed") {
  const with_stream stream;
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem problem(gemm, split_problems(gemm).back());
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    REQUIRE_CUDA(cudaStreamBeginCapture(stream.on, cudaStreamCaptureModeGlobal));
    check_ok(problem.launch(stream.on));
    REQUIRE_CUDA(cudaStreamEndCapture(stream.on, &graph));
    CHECK(problem.is_untouched());
    REQUIRE_CUDA(cudaGraphInstantiate(&runnable, graph));
    for (int round = 0; round < 2; ++round) {
      problem.spoil();
      REQUIRE_CUDA(cudaGraphLaunch(runnable, stream.on));
      CHECK(problem.is_solved());
    }
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
  }
}

TEST_CASE("a fresh thread launches, and a pending error stays pending") {
  const with_stream stream;
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    gpu_problem problem(gemm, split_problems(gemm).back());
    for (const gantry::stream on : {gantry::stream(stream.on), gantry::legacy_stream}) {
      problem.spoil();
      std::thread([&] { check_ok(problem.launch(on)); }).join();
      CHECK(problem.is_solved());
    }
    REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    check_ok(problem.launch(stream.on));
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  }
}

TEST_CASE("Params pass by value through plain launch") {
  for (const gemm_under_test& gemm : gemms()) {
    if (gemm.launch_params == nullptr) continue;
    gpu_problem problem(gemm, gemm.dense(256, 128, 64));
    gemm.launch_params(gantry::legacy_stream, problem.spec);
    CHECK(problem.is_solved());
  }
}
