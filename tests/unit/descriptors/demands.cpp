// What a descriptor asks of a whole call: expects, the config, and as_declared.
#include "support.hpp"
#include "support/fake_driver.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

using grouped =
    signature<scalar<"n", int>, scalar<"k", int>, scalar<"has_map", bool>, in<"map", int, nullable>,
              expects<"n % 8 == 0 && k >= 2">, expects<"!has_map || map">>;

TEST_CASE_FIXTURE(with_recorder, "expects names the comparison that failed, and its values") {
  check_ok(described<grouped>.try_call(on, {1, 32}, 16, 2, false, nullptr));
  check_ok(described<grouped>.try_call(on, {1, 32}, 16, 2, true, span<int>(1)));
  check_refused(described<grouped>.try_call(on, {1, 32}, 12, 2, false, nullptr),
                errc::invalid_value, "expects n % 8 == 0, which is false, with n = 12");
  check_refused(described<grouped>.try_call(on, {1, 32}, 16, 1, false, nullptr),
                errc::invalid_value, "expects k >= 2, which is false, with k = 1");
  check_refused(described<grouped>.try_call(on, {1, 32}, 16, 2, true, nullptr), errc::invalid_value,
                "with has_map = 1, map = 0");
  CHECK(dry.launches().size() == 2);
}

using axpy = signature<inout<"y", float, shape<"n">>, scalar<"n", int>, grid_is<"cdiv(n,256)">,
                       block_is<256>, shared_at_least<"4*n/256">>;

TEST_CASE_FIXTURE(with_recorder,
                  "a config must equal grid_is and block_is, and reach shared_at_least") {
  const auto call = [&](const config& shape) {
    return described<axpy>.try_call(on, shape, span<float>(1000), 1000);
  };
  check_ok(call({4, 256, 15}));
  check_ok(call({4, 256, 64}));
  check_refused(call({3, 256, 15}), errc::invalid_grid,
                "the grid has 3 blocks on x, but needs cdiv(n,256) = 4, with n = 1000");
  check_refused(call({{4, 2}, 256, 15}), errc::invalid_grid, "2 blocks on y, but needs 1");
  check_refused(call({4, 128, 15}), errc::invalid_block,
                "the block has 128 threads on x, but needs 256");
  check_refused(call({4, 256}), errc::invalid_shared_memory,
                "has 0 bytes of dynamic shared memory, but needs at least 4*n/256 = 15");
}

TEST_CASE_FIXTURE(with_recorder,
                  "an empty grid still has its expects, grid_is and block_is checked") {
  check_ok(described<axpy>.try_call(on, {0, 256}, span<float>(0), 0));
  check_ok(described<axpy>.try_call(on, as_declared, span<float>(0), 0));
  check_refused(described<axpy>.try_call(on, {0, 256}, span<float>(9), 9), errc::invalid_grid,
                "has 0 blocks on x");
  check_refused(described<axpy>.try_call(on, {0, 64}, span<float>(0), 0), errc::invalid_block,
                "64 threads");
  check_refused(described<grouped>.try_call(on, {0, 32}, 12, 2, false, nullptr),
                errc::invalid_value, "n % 8");
  check_refused(described<axpy>.try_call(on, as_declared, span<float>(9), -5), errc::invalid_value,
                "negative size");
  CHECK(dry.launches().empty());
}

TEST_CASE_FIXTURE(with_recorder,
                  "as_declared takes the config from the descriptor, and keeps its modifiers") {
  described<axpy>(on, as_declared.cluster(2).dependent(), span<float>(1000), 1000);
  CHECK(last_config().grid().x == 4);
  CHECK(last_config().grid().y == 1);
  CHECK(last_config().block().x == 256);
  CHECK(last_config().shared_bytes() == 15);
  CHECK(last_config().cluster().x == 2);
  CHECK(last_config().is_dependent());
  described<axpy>(on, as_declared.shared_bytes(99), span<float>(1000), 1000);
  CHECK(last_config().shared_bytes() == 99);
  check_refused(described<axpy>.try_call(on, as_declared.shared_bytes(4), span<float>(1000), 1000),
                errc::invalid_shared_memory, "at least");
  check_refused(described<axpy>.try_call(on, as_declared, span<float>(999), 1000),
                errc::buffer_too_small, "999");
}

TEST_CASE_FIXTURE(with_recorder, "the grid may use the block, and shared memory and extents both") {
  using tiled = signature<out<"partial", float, shape<"grid.x">>, scalar<"n", int>,
                          shared_at_least<"4*block.x + grid.x">, grid_is<"cdiv(n, block.x)">,
                          block_is<"min(round_up(n, 32), 1024)">>;
  described<tiled>(on, as_declared, span<float>(3), 2500);
  CHECK(last_config().grid().x == 3);
  CHECK(last_config().shared_bytes() == 4099);
  check_refused(described<tiled>.try_call(on, as_declared, span<float>(2), 2500),
                errc::buffer_too_small, "grid.x = 3 needs 3");
}

TEST_CASE_FIXTURE(with_recorder, "as_declared is refused unless the descriptor gives every axis") {
  check_refused(described<grouped>.try_call(on, as_declared, 8, 2, false, nullptr),
                errc::invalid_grid, "grid_is");
  check_refused(described<void(int)>.try_call(on, as_declared, 1), errc::invalid_grid,
                "as_declared needs");
  check_refused(described<signature<grid_is<1>>>.try_call(on, as_declared), errc::invalid_block,
                "block_is");
  using open = signature<grid_is<"_", 2>, block_is<32>>;
  check_ok(described<open>.try_call(on, {{7, 2}, 32}));
  check_refused(described<open>.try_call(on, as_declared), errc::invalid_grid, "every axis");
  using circular = signature<grid_is<"grid.y">, block_is<32>>;
  check_refused(described<circular>.try_call(on, as_declared), errc::invalid_value,
                "no value for grid.y");
}

TEST_CASE_FIXTURE(with_recorder, "an entry whose name gets no value is refused, not skipped") {
  using rows = signature<out<"y", float, shape<"tokens", 4>>, grid_is<"tokens">>;
  check_ok(described<rows>.try_call(on, {16, 32}, matrix<float>(16, 4)));
  check_refused(described<rows>.try_call(on, {17, 32}, matrix<float>(16, 4)), errc::invalid_grid,
                "needs tokens = 16");
  check_refused(described<rows>.try_call(on, {16, 32}, span<float>(64)), errc::invalid_value,
                "no argument gives 'tokens' a value; pass a tensor view");
}

TEST_CASE("usual arguments on a device are held to the same demands") {
  fake_driver gpu;
  gpu.kernel(kernel_for<axpy>);
  const device_span<float> y(gpu.allocate(1000), 1000);
  cudaStream_t on = gpu.stream();
  check_ok(described<axpy>.try_call(on, as_declared, y, 1000));
  check_ok(described<axpy>.try_call(on, {4, 256, 15}, y, 1000));
  check_refused(described<axpy>.try_call(on, {5, 256, 15}, y, 1000), errc::invalid_grid, "needs");
  check_refused(described<axpy>.try_call(on, {4, 256, 14}, y, 1000), errc::invalid_shared_memory,
                "needs");
  check_refused(described<axpy>.try_call(on, as_declared.shared_bytes(14), y, 1000),
                errc::invalid_shared_memory, "needs");
  REQUIRE(gpu.launches.size() == 2);
  CHECK(gpu.launches[0].config.gridDimX == 4);
  CHECK(gpu.launches[0].config.sharedMemBytes == 15);
}

void split(int, int) {}

TEST_CASE("a host function is held to expects") {
  using even = signature<scalar<"n", int>, scalar<"parts", int>, expects<"n % parts == 0">>;
  check_ok(host_function<split, even>.try_call(legacy_stream, 8, 4));
  check_refused(host_function<split, even>.try_call(legacy_stream, 8, 3), errc::invalid_value,
                "with n = 8, parts = 3");
  check_refused(host_function<split, even>.try_call(legacy_stream, 8, 0), errc::invalid_value,
                "n % parts divides by zero");
}

}  // namespace
