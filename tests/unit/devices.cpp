// Launches against a stand-in driver: contexts, limits, opt-ins and attributes.
#include <thread>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct with_kernel {
  fake_driver gpu;
  fake_kernel& code = gpu.kernel(takes<>);
  cudaStream_t on = gpu.stream();

  status run(const config& shape) const { return launch<takes<>>.try_call(on, shape); }
};

TEST_CASE_FIXTURE(with_kernel, "the driver gets the config and each value") {
  gpu.kernel(takes<float*, short, std::int64_t>);
  float* buffer = gpu.allocate(4);
  gpu.on_launch = [&](void** values) {
    CHECK(*static_cast<float**>(values[0]) == buffer);
    CHECK(*static_cast<short*>(values[1]) == -2);
    CHECK(*static_cast<std::int64_t*>(values[2]) == -1);
  };
  launch<takes<float*, short, std::int64_t>>(on, {grid(2, 3, 4), block(5, 6, 7), 8},
                                             device_span<float>(buffer, 4), -2, -1);
  REQUIRE(gpu.launches.size() == 1);
  const CUlaunchConfig& got = gpu.launches[0].config;
  CHECK(std::vector{got.gridDimX, got.gridDimY, got.gridDimZ, got.blockDimX, got.blockDimY,
                    got.blockDimZ,
                    got.sharedMemBytes} == std::vector<unsigned>{2, 3, 4, 5, 6, 7, 8});
  CHECK(got.hStream == on);
  CHECK(got.numAttrs == 0);
}

TEST_CASE_FIXTURE(with_kernel, "a later launch asks only which context it is in") {
  gpu.set_device(0);
  check_ok(run(one_warp));
  gpu.calls.clear();
  check_ok(run(one_warp));
  CHECK(gpu.calls == std::vector<std::string>{"cuCtxGetCurrent", "cuStreamGetCtx", "cuCtxGetId",
                                              "cuLaunchKernelEx"});
}

TEST_CASE_FIXTURE(with_kernel, "a block is refused with the kernel's own limit") {
  code.max_threads = 128;
  check_ok(run({1, 128}));
  check_refused(run({1, 256}), errc::invalid_block, "at most 128, by its __launch_bounds__");
  code = {.max_threads = 384, .registers = 168};
  on = gpu.stream(1);
  check_refused(run({1, 512}), errc::invalid_block, "at most 384, at 168 registers a thread");
}

TEST_CASE_FIXTURE(with_kernel, "shared memory is opted in on each device, counting static") {
  code.static_shared = 1024;
  check_ok(run({1, 32, 47 << 10}));
  CHECK(gpu.count("cuFuncSetAttribute") == 0);
  check_ok(run({1, 32, 48 << 10}));
  check_ok(run({1, 32, 232448 - 1024}));
  CHECK(gpu.count("cuFuncSetAttribute") == 1);
  check_refused(run({1, 32, 232448}), errc::invalid_shared_memory, "device 0 allows 231424");

  gpu.functions.begin()->second.dynamic_shared = 1000;
  check_ok(run({1, 32, 4096}));

  on = gpu.stream(1);
  check_ok(run({1, 32, 96 << 10}));
  check_refused(run({1, 32, 200 << 10}), errc::invalid_shared_memory, "device 1 allows 100352");
}

TEST_CASE_FIXTURE(with_kernel, "fresh threads race to launch on both devices") {
  const cudaStream_t streams[] = {on, gpu.stream(1), cudaStreamLegacy, cudaStreamPerThread};
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      for (int j = 0; j < 50; ++j) {
        check_ok(launch<takes<>>.try_call(streams[i % 4], {1, 32, i < 4 ? 4 << 10 : 64 << 10}));
      }
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK(gpu.launches.size() == 400);
}

TEST_CASE_FIXTURE(with_kernel, "a launch runs on the stream's device, whichever is current") {
  gpu.set_device(0);
  on = gpu.stream(1);
  check_ok(run(one_warp));
  CHECK(gpu.launches.back().device == 1);
  check_refused(run({1, 32, 200 << 10}), errc::invalid_shared_memory, "device 1");
  CHECK(fake_gpu::thread().contexts == std::vector{&gpu.devices[0]});

  for (const int device : {1, 0}) {
    gpu.set_device(device);
    launch<takes<>>(legacy_stream, one_warp);
    CHECK(gpu.launches.back().device == device);
  }
}

TEST_CASE_FIXTURE(with_kernel, "a launch after a reset starts the same device again") {
  gpu.set_device(1);
  on = cudaStreamLegacy;
  check_ok(run({1, 32, 64 << 10}));
  gpu.reset(1);
  check_ok(run({1, 32, 64 << 10}));
  CHECK(gpu.launches.back().device == 1);
  CHECK(gpu.count("cuKernelGetFunction") == 2);
}

TEST_CASE_FIXTURE(with_kernel, "a pending error is neither blamed nor swallowed") {
  fake_gpu::thread().pending = cudaErrorInvalidValue;
  on = cudaStreamLegacy;
  check_ok(run(one_warp));
  check_refused(run({1, 2000}), errc::invalid_block, "2000");
  CHECK(fake_gpu::thread().pending == cudaErrorInvalidValue);

  gpu.sticky_error = cudaErrorIllegalAddress;
  const status outcome = run(one_warp);
  check_refused(outcome, errc::earlier_fault, "earlier work on this GPU faulted: error 700");
  CHECK(outcome.cuda_code() == cudaErrorIllegalAddress);
}

TEST_CASE_FIXTURE(with_kernel, "a cluster must be within the device's limits") {
  check_ok(run(config(grid(4, 2), 32).cluster(2, 2)));
  CHECK(gpu.launches.back().attributes.at(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim.y == 2);
  check_ok(run(config(16, 32).cluster(16)));
  check_refused(run(config(32, 32).cluster(32)), errc::invalid_cluster, "allows at most 16");
  on = gpu.stream(1);
  check_refused(run(config(4, 32).cluster(2)), errc::unsupported, "device 1 is sm_80");
  check_ok(run(config(4, 32).cluster(1)));
}

TEST_CASE_FIXTURE(with_kernel, "a compiled cluster binds the launch") {
  code.cluster = 2;
  check_ok(run({4, 32}));
  check_ok(run(config(4, 32).cluster(2)));
  check_refused(run({3, 32}), errc::invalid_cluster, "not divisible by its cluster of 2");
  check_refused(run(config(4, 32).cluster(4)), errc::invalid_cluster, "compiled for clusters of 2");

  code = {.needs_cluster = true};
  gpu.reset(0);
  on = cudaStreamLegacy;
  check_refused(run({4, 32}), errc::invalid_cluster, "give their size");
}

TEST_CASE_FIXTURE(with_kernel, "a cooperative grid must be resident") {
  check_ok(run(config(200, 1024).cooperative()));
  CHECK(gpu.launches.back().attributes.at(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative == 1);
  check_refused(run(config(201, 1024).cooperative()), errc::invalid_grid,
                "only 200 can be resident");
  check_ok(run(config(96, 32).cluster(4).cooperative().dependent()));
  CHECK(gpu.launches.back().attributes.size() == 3);
  check_refused(run(config(100, 32).cluster(4).cooperative()), errc::invalid_grid, "only 96");
  gpu.devices[1].has_cooperative = false;
  on = gpu.stream(1);
  check_refused(run(one_warp.cooperative()), errc::unsupported, "no cooperative launch");
}

TEST_CASE_FIXTURE(with_kernel, "a dependent launch is an ordinary one before sm_90") {
  check_ok(run(one_warp.dependent()));
  CHECK(gpu.launches.back().attributes.contains(
      CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION));
  on = gpu.stream(1);
  check_ok(run(one_warp.dependent()));
  CHECK(gpu.launches.back().attributes.empty());
}

TEST_CASE_FIXTURE(with_kernel, "a dependent launch of code for an older GPU is an ordinary one") {
  code.newest_source = 80;
  check_ok(run(one_warp.dependent()));
  CHECK(gpu.launches.back().attributes.empty());
}

TEST_CASE_FIXTURE(with_kernel, "a launch is held to its context's share of the device") {
  gpu.devices[0].share = 4;
  check_ok(run(config(8, 1024).cooperative()));
  check_refused(run(config(9, 1024).cooperative()), errc::invalid_grid,
                "only 8 can be resident on device 0, in this context's share of it");
  CHECK(gpu.count("cuCtxGetDevResource") == 1);
  check_ok(run(config(8, 32).cluster(4)));
  check_refused(run(config(8, 32).cluster(8)), errc::invalid_cluster, "device 0 allows at most 4");
}

TEST_CASE_FIXTURE(with_kernel, "a cluster is held to the kernel's bound, which is asked for once") {
  code.cluster_bound = 2;
  check_ok(run(config(8, 32).cluster(2)));
  check_ok(run(config(16, 32).cluster(2)));
  CHECK(gpu.count("cuOccupancyMaxActiveClusters") == 1);
  check_refused(run(config(grid(2, 2), 32).cluster(2, 2)), errc::invalid_cluster,
                "has 4 blocks, but the kernel allows fewer");
  CHECK(gpu.launches.size() == 2);
}

TEST_CASE_FIXTURE(with_kernel,
                  "sm_107 gives oversized shared memory, only to launches that need it") {
  gpu.devices[0].major = 10;
  gpu.devices[0].minor = 7;
  gpu.devices[0].oversized_limit = 300 << 10;
  code.static_shared = 1024;
  check_ok(run({1, 32, 200 << 10}));
  const fake_function& function = gpu.functions.begin()->second;
  CHECK(function.shared_mode == 0);
  check_ok(run({1, 32, 299 << 10}));
  CHECK(function.cluster_policy == CU_CLUSTER_SCHEDULING_POLICY_SPREAD);
  check_refused(run({1, 32, 300 << 10}), errc::invalid_shared_memory, "device 0 allows 306176");
}

TEST_CASE_FIXTURE(with_kernel, "occupancy opts in first, and refuses where CUDA would answer 0") {
  const auto kernel = launch<takes<>>;
  code.max_threads = 512;
  CHECK(kernel.occupancy(on, 128, 96 << 10) == 16);
  CHECK(kernel.occupancy(gpu.stream(1), block(16, 16), std::size_t{96} << 10) == 8);
  CHECK(fake_gpu::thread().contexts.empty());
  check_refused(kernel.try_occupancy(on, 1024), errc::invalid_block, "at most 512");
  check_refused(kernel.try_occupancy(on, 0), errc::invalid_block, "0 threads");
  check_refused(kernel.try_occupancy(on, 32, 1 << 20), errc::invalid_shared_memory,
                "allows 232448");
  check_refused(kernel.try_occupancy(on, 32, 1L << 32), errc::invalid_shared_memory, "no GPU has");
  gpu.table.resident_blocks.function = [](int* out, auto...) { return *out = 0, CUDA_SUCCESS; };
  check_refused(kernel.try_occupancy(on, 32), errc::invalid_block, "no such block fits");
  CHECK_THROWS_WITH_AS(kernel.occupancy(on, 32), doctest::Contains("(devices.cpp:"), error);
  CHECK(gpu.launches.empty());
}

TEST_CASE_FIXTURE(with_kernel, "occupancy on a recorder is 1, and calls no driver") {
  recorder dry;
  CHECK(launch<takes<>>.occupancy(dry.stream(), 128, 96 << 10) == 1);
  CHECK(dry.launches().empty());
  CHECK(gpu.calls.empty());
}

TEST_CASE_FIXTURE(with_kernel, "a kernel is found again in its first context, after 500 others") {
  check_ok(run(one_warp));
  for (int i = 0; i < 500; ++i) {
    gpu.reset(1);
    gpu.set_device(1);
    check_ok(launch<takes<>>.try_call(legacy_stream, one_warp));
    check_ok(run(one_warp));
  }
  CHECK(gpu.count("cuKernelGetFunction") == 501);
}

TEST_CASE_FIXTURE(with_kernel, "a kernel chosen at run time is launched and named") {
  fake_kernel& other = gpu.kernel(negate);
  other.symbol = "_Z5scaleILi4EEvPKfPfi";
  gpu.kernel(takes<const float*, float*, int>);
  for (auto* chosen : {&takes<const float*, float*, int>, &negate}) {
    launcher_for(chosen)(on, one_warp, nullptr, nullptr, 0);
    CHECK(gpu.launches.back().kernel == &gpu.kernel(chosen));
  }
  float* four = gpu.allocate(4);
  check_refused(launcher_for<negate_signature>(negate).try_call(on, one_warp, four, four, 5),
                errc::buffer_too_small, "gantry: scale<4>: argument 1 'src'");
}

TEST_CASE_FIXTURE(with_kernel, "what is not a kernel for this device is refused") {
  check_refused(launch<takes<int>>.try_call(on, one_warp, 1), errc::invalid_kernel, "__global__");
  check_refused(launcher_for(static_cast<void (*)()>(nullptr)).try_call(on, one_warp),
                errc::invalid_kernel, "the kernel at 0x0");
  CHECK(fake_gpu::thread().pending == cudaSuccess);
  code.oldest_major = 9;
  on = gpu.stream(1);
  check_refused(run(one_warp), errc::invalid_kernel, "no code for device 1; build it for sm_80");
}

}  // namespace
