// The recorder, the limits it applies to a config, and what an error carries.
#include <thread>

#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

status dry_run(const config& shape) {
  recorder dry;
  return launch<takes<>>.try_call(dry.stream(), shape);
}

TEST_CASE("a recorder keeps the kernel, the config and the arguments") {
  recorder dry;
  const auto shape =
      config(grid(6, std::size_t{2}), block(384)).shared_bytes(200 << 10).cluster(2).dependent();
  launch<negate>(dry.stream(), shape, somewhere(), nullptr, 7);
  REQUIRE(dry.launches().size() == 1);
  const recorded_launch& made = dry.launches()[0];
  CHECK(made.kernel() == "gantry_test::negate");
  CHECK(made.config().grid().y == 2);
  CHECK(made.config().block().x == 384);
  CHECK(made.config().shared_bytes() == 204800);
  CHECK(made.config().cluster().x == 2);
  CHECK(made.config().is_dependent());
  CHECK_FALSE(made.config().is_cooperative());
  CHECK(made.argument_count() == 3);
  CHECK(made.argument<float*>(2) == nullptr);
  CHECK(made.argument<int>(3) == 7);
  check_refused(made.try_argument<float>(3), errc::invalid_value, "is of type int, not float");
  check_refused(made.try_argument<int>(0), errc::invalid_value, "has arguments 1 to 3, but no 0");
  CHECK_THROWS_AS(made.argument<int>(4), error);
  dry.clear();
  CHECK(dry.launches().empty());
}

TEST_CASE("a recorder takes launches from many threads") {
  recorder dry;
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([&] {
      for (int i = 0; i < 500; ++i) launcher_for(takes<int>)(dry.stream(), one_warp, i);
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK(dry.launches().size() == 2000);
}

TEST_CASE("a config takes what <<<>>> takes") {
  enum { threads = 128 };
  constexpr config from_dim3 = {dim3(2, 3, 4), dim3(8, 4), std::size_t{64}};
  CHECK(from_dim3.grid().z == 4);
  CHECK(from_dim3.block().y == 4);
  CHECK(from_dim3.shared_bytes() == 64);
  CHECK(config(std::integral_constant<int, 3>{}, threads).block().x == 128);
  CHECK(config({2, 3}, {16, 16}).grid().y == 3);
  CHECK(cover(1000, 256).grid().x == 4);
  CHECK(cover(std::size_t{1024}, 256U).grid().x == 4);
  CHECK(cover({33, 16}, {16, 16}).grid().x == 3);
  CHECK(cover({33, 16}, {16, 16}).grid().y == 1);
}

TEST_CASE("an empty grid succeeds, and nothing runs") {
  recorder dry;
  float* null = nullptr;
  const auto run = launch<negate, negate_signature>;
  check_ok(run.try_call(dry.stream(), cover(0, 256), null, null, 0));
  check_ok(run.try_call(dry.stream(), {grid(100000, 100000, 0), 0}, null, null, 5));
  check_refused(run.try_call(dry.stream(), {0, 32}, null, null, narrow(std::int64_t{1} << 32)),
                errc::invalid_value, "4294967296");
  CHECK(dry.launches().empty());
}

TEST_CASE("a grid out of range is refused with the axis and the limit") {
  check_ok(dry_run({grid(INT32_MAX, 65535, 65535), 32}));
  check_refused(dry_run({grid(1, 65536), 32}), errc::invalid_grid,
                "the grid has 65536 blocks on y, but the limit is 0 to 65535");
  check_refused(dry_run({std::int64_t{1} << 32, 32}), errc::invalid_grid,
                "4294967296 blocks on x, but the limit is 0 to 2147483647");
  check_refused(dry_run({grid(0, 1, -1), 32}), errc::invalid_grid, "-1 blocks on z");
  check_refused(dry_run(cover(-5, 256)), errc::invalid_grid, "-5 blocks on x");
  check_refused(dry_run({SIZE_MAX, 32}), errc::invalid_grid, "or more blocks on x");
}

TEST_CASE("a block that no GPU allows is refused") {
  check_ok(dry_run({1, block(32, 32)}));
  check_refused(dry_run({1, block(64, 32)}), errc::invalid_block, "64 x 32 = 2048 threads");
  check_refused(dry_run({1, block(1, 1, 65)}), errc::invalid_block,
                "on z, but the limit is 1 to 64");
  check_refused(dry_run(cover(10, 0)), errc::invalid_block, "0 threads on x");
  check_refused(dry_run({1, (std::int64_t{1} << 32) + 32}), errc::invalid_block, "4294967328");
  check_refused(dry_run({1, 32, -1}), errc::invalid_shared_memory, "-1 bytes");
}

TEST_CASE("a cluster must divide the grid") {
  check_ok(dry_run(config(grid(4, 6), 32).cluster(2, 3)));
  check_refused(dry_run(config(grid(4, 5), 32).cluster(2, 3)), errc::invalid_cluster,
                "the grid of 4 x 5 blocks is not divisible by its cluster of 2 x 3");
  check_refused(dry_run(config(4, 32).cluster(0)), errc::invalid_cluster, "0 blocks on x");
}

status forwarding(stream on, int n, std::source_location where = std::source_location::current()) {
  const device_span<float> four(somewhere(), 4);
  return launch<negate, negate_signature>.try_call(on, one_warp, somewhere(), four, n, where);
}

TEST_CASE("a status carries the kernel, the parameter and the caller's line") {
  recorder dry;
  const unsigned line = __LINE__ + 1;
  status outcome = forwarding(dry.stream(), 5);
  CHECK(outcome.code() == errc::buffer_too_small);
  CHECK(outcome.cuda_code() == cudaSuccess);
  CHECK(outcome.kernel() == "gantry_test::negate");
  CHECK(outcome.argument() == 2);
  CHECK(outcome.parameter() == "dst");
  CHECK(outcome.file() == __FILE__);
  CHECK(outcome.line() == line);

  const status copy = outcome;
  outcome = forwarding(dry.stream(), 4);
  CHECK(outcome.ok());
  CHECK(outcome.message().empty());
  CHECK(copy.parameter() == "dst");
}

TEST_CASE("the throwing form throws the same error") {
  recorder dry;
  try {
    launch<takes<>>(dry.stream(), {1, 2000});
    FAIL("nothing was thrown");
  } catch (const error& thrown) {
    CHECK(thrown.code() == errc::invalid_block);
    CHECK(thrown.message() == static_cast<const std::exception&>(thrown).what());
  }
}

TEST_CASE("a stream converts only from cudaStream_t") {
  CHECK(std::is_convertible_v<cudaStream_t, stream>);
  CHECK_FALSE(std::is_convertible_v<int, stream>);
  CHECK_FALSE(std::is_convertible_v<std::nullptr_t, stream>);
  CHECK_FALSE(std::is_convertible_v<void*, stream>);
  CHECK(stream::adopt(somewhere<void>()).native() == somewhere<CUstream_st>());
  CHECK(stream::adopt(std::int64_t{0x100000000000}).native() == somewhere<CUstream_st>());
  CHECK(stream::adopt(nullptr).native() == nullptr);
  CHECK(legacy_stream.native() == cudaStreamLegacy);
  CHECK(per_thread_stream.native() == cudaStreamPerThread);
}

}  // namespace
