// Blocks, shared memory and launch attributes, against a real device's limits.
#include <thread>

#include "kernels.hpp"
#include "support/gpu.hpp"

namespace {

using namespace gantry_test;
using gantry::config;
using gantry::errc;

int attribute(cudaDeviceAttr which) {
  int value = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

TEST_CASE_FIXTURE(with_stream, "the largest grid axes run") {
  gantry::device_buffer<int> out(1);
  launch_fill(on, {gantry::grid(1, 65535), 1}, out, 1, 1);
  launch_fill(on, {gantry::grid(1, 1, 65535), gantry::block(1, 1, 64)}, out, 2, 1);
  check_refused(launch_fill.try_call(on, {gantry::grid(1, 65536), 1}, out, 3, 1),
                errc::invalid_grid, "on y");
  CHECK(to_host(out)[0] == 2);
}

TEST_CASE_FIXTURE(with_stream, "a block is refused with the kernel's real limit") {
  gantry::device_buffer<int> out(1);
  gantry::launch<bounded>(on, {1, 128}, out);
  check_refused(gantry::launch<bounded>.try_call(on, {1, 256}, out), errc::invalid_block,
                "at most 128, by its __launch_bounds__");
  CHECK(to_host(out)[0] == 128);

  cudaFuncAttributes real = {};
  REQUIRE_CUDA(cudaFuncGetAttributes(&real, reinterpret_cast<const void*>(hungry)));
  auto values = to_device(std::vector<float>(96));
  check_ok(gantry::launch<hungry>.try_call(on, {1, real.maxThreadsPerBlock}, values));
  check_refused(gantry::launch<hungry>.try_call(on, {1, 1024}, values), errc::invalid_block,
                "at most " + std::to_string(real.maxThreadsPerBlock) + ", at " +
                    std::to_string(real.numRegs) + " registers");
}

TEST_CASE_FIXTURE(with_stream, "large shared memory needs no set-up") {
  const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
  auto count = to_device<int>({0});
  const auto run = [&](int bytes) {
    return gantry::launch<use_shared>.try_call(on, {1, 1, bytes}, count, bytes);
  };
  const auto lower = [] {
    REQUIRE_CUDA(cudaFuncSetAttribute(reinterpret_cast<const void*>(use_shared),
                                      cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
  };
  check_ok(run(4096));
  lower();
  check_ok(run(4096));
  check_ok(run(48 << 10));
  check_ok(run(std::min(most, 200 << 10)));
  lower();
  CHECK(capture_and_run([&] { check_ok(run(most)); }) == 1);
  check_refused(run(most + 1), errc::invalid_shared_memory, "allows " + std::to_string(most));
  CHECK(to_host(count)[0] == 5);
}

TEST_CASE_FIXTURE(with_stream, "occupancy sizes a grid before any launch has opted in") {
  constexpr int bytes = 60 << 10;
  const auto kernel = gantry::launch<use_shared>;
  auto count = to_device<int>({0});
  REQUIRE_CUDA(cudaFuncSetAttribute(reinterpret_cast<const void*>(use_shared),
                                    cudaFuncAttributeMaxDynamicSharedMemorySize, 16));
  int each = 0;
  CHECK(capture_and_run([&] {
          each = kernel.occupancy(on, 1, bytes);
          kernel(on, {each, 1, bytes}, count, bytes);
        }) == 1);
  int by_cuda = 0;
  REQUIRE_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&by_cuda, use_shared, 1, bytes));
  CHECK(each == by_cuda);
  CHECK(to_host(count)[0] == each);
  CHECK(each > 0);
}

TEST_CASE("two threads launch one kernel with different shared sizes") {
  auto count = to_device<int>({0});
  const auto work = [&](int bytes) {
    for (int i = 0; i < 500; ++i) {
      check_ok(gantry::launch<use_shared>.try_call(gantry::per_thread_stream, {1, 1, bytes}, count,
                                                   bytes));
    }
    CHECK(cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess);
  };
  std::thread small(work, 4 << 10);
  std::thread large(work, 64 << 10);
  small.join();
  large.join();
  CHECK(to_host(count)[0] == 1000);
}

TEST_CASE_FIXTURE(with_stream, "clusters run, and wrong ones are refused") {
  if (!has_hopper_features()) return skip("needs sm_90");
  gantry::device_buffer<int> out(64);
  gantry::launch<neighbour_rank>(on, config(8, 1).cluster(4), out);
  CHECK(to_host(out.data(), 8) == std::vector{1, 2, 3, 0, 1, 2, 3, 0});
  gantry::launch<neighbour_rank>(on, config(16, 1).cluster(16), out);
  CHECK(to_host(out.data() + 14, 2) == std::vector{15, 0});
  check_refused(gantry::launch<neighbour_rank>.try_call(on, config(64, 1).cluster(64), out),
                errc::invalid_cluster, "allows at most 16");

  const auto pairs = gantry::launch<neighbour_of_two>;
  pairs(on, config(4, 1).cluster(2), out);
  pairs(on, {4, 1}, out);
  CHECK(to_host(out.data(), 4) == std::vector{1, 0, 1, 0});
  check_refused(pairs.try_call(on, {3, 1}, out), errc::invalid_cluster, "not divisible");
  check_refused(pairs.try_call(on, config(4, 1).cluster(4), out), errc::invalid_cluster,
                "compiled for clusters of 2");
}

TEST_CASE_FIXTURE(with_stream, "a cooperative grid runs up to what is resident") {
  int each = 0;
  REQUIRE_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, count_blocks, 512, 0));
  const int most = each * attribute(cudaDevAttrMultiProcessorCount);
  auto counts = to_device<int>({0, 0});
  const auto run = gantry::launch<count_blocks>;
  const std::size_t nodes = capture_and_run([&] {
    check_refused(run.try_call(on, config(most + 1, 512).cooperative(), counts), errc::invalid_grid,
                  "only " + std::to_string(most) + " can be resident");
    check_ok(run.try_call(on, config(most, 512).cooperative(), counts));
  });
  CHECK(nodes == 1);
  CHECK(to_host(counts)[1] == most);

  if (!has_hopper_features()) return skip("its clusters need sm_90");
  check_ok(run.try_call(on, config(8, 512).cluster(2).cooperative(), counts));
  check_refused(run.try_call(on, config(2 * most, 512).cluster(2).cooperative(), counts),
                errc::invalid_grid, "can be resident");
  CHECK(to_host(counts)[1] == most + 8);
}

TEST_CASE_FIXTURE(with_stream, "dependent launches keep their order") {
  auto value = to_device<int>({0});
  for (int i = 0; i < 20; ++i) gantry::launch<slow_increment>(on, config(1, 1).dependent(), value);
  CHECK(to_host(value)[0] == 20);
}

}  // namespace
