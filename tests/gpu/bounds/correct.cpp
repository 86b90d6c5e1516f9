// Correct kernels get no false alarm, and give the same results.
#include <barrier>
#include <thread>

#include "support.hpp"

using namespace gantry_test;

TEST_CASE_FIXTURE(with_bounds, "the checked kernel uses the original's variables") {
  for (const float value : {10.0F, 20.0F}) {
    REQUIRE_CUDA(set_variables(value, 100));
    CHECK(standard_error_of([&] { launch<use_variables>(on, {1, 4}, y); }).empty());
    CHECK(to_host(y.data(), 2) == std::vector<float>{value * value, 2 * value});
    CHECK(read_count() == 104);
  }
}

TEST_CASE_FIXTURE(with_bounds, "launches with and without the mode share a managed variable") {
  device_buffer<int> seen(1);
  for (const char* modes : {"", "bounds", ""}) {
    gantry::set_debug(modes);
    launch<use_managed>(on, {1, 1}, seen);
  }
  CHECK(to_host(seen)[0] == 43);
}

TEST_CASE_FIXTURE(with_bounds, "a pointer that only passes near an argument is not held to it") {
  auto other = to_device(std::vector<float>(128, 5));
  const auto table = to_device(std::vector<float*>{other.data()});
  check_ok(launch<choose_pointer>.try_call(on, {1, 1}, y, x, table.data(), false));
  CHECK(at(0) == 5);
  check_ok(launch<rebase>.try_call(on, {1, 1}, table, x, device_span<float>(x.data() + 3, 1)));
  CHECK(to_host(other)[3] == 9);
  const device_buffer<float> next(128);  // It may begin where the other ends.
  check_ok(launch<reverse>.try_call(on, {1, 8}, y, other.data() + 128));
  CHECK(at(7) == 5);
}

TEST_CASE_FIXTURE(with_bounds,
                  "an atomic on a buffer's first or last byte may take its whole word") {
  auto bytes = to_device(std::vector<unsigned char>(12));
  const device_span<unsigned char> middle(bytes.data() + 3, 2);
  for (const int index : {0, 1}) check_ok(launch<set_byte>.try_call(on, {1, 1}, middle, index));
  check_named(launch<set_byte>.try_call(on, {1, 1}, middle, 5), "wrote byte 5");
  CHECK(to_host(bytes) == std::vector<unsigned char>{0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE_FIXTURE(with_bounds, "three floats may be read by one load of four, as nvcc does") {
  check_ok(launch<sum_three>.try_call(on, {1, 3}, y));
  CHECK(at(0) == 3);
}

TEST_CASE_FIXTURE(with_bounds, "local arrays, the maths library, printf, assert and malloc work") {
  check_ok(launch<use_locals>.try_call(on, {1, 1}, y, 7));
  CHECK(at(0) == 6);
  device_buffer<int> result(1);
  check_says(standard_error_of([&] { launch<use_services>(on, {1, 1}, result); }), {},
             {"cannot check"});
  CHECK(to_host(result)[0] >= 8);
}

TEST_CASE_FIXTURE(with_bounds,
                  "a kernel that cannot be copied runs as it is, and that is said once") {
  device_buffer<int> result(1);
  const std::string said = standard_error_of([&] {
    for (const int which : {0, 1}) launch<call_indirectly>(on, {1, 1}, result, which);
  });
  CHECK(said ==
        "gantry: call_indirectly: the mode 'bounds' cannot check it: it uses function pointers or "
        "virtual functions\n");
  CHECK(to_host(result)[0] == 2);
}

TEST_CASE_FIXTURE(with_bounds, "the largest block and the largest cooperative grid still fit") {
  int multiprocessors = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  const int blocks = multiprocessors * launch<whole_grid>.occupancy(on, 256);
  device_buffer<int> seen(blocks);
  auto count = to_device(std::vector<int>(1));
  const std::string said = standard_error_of([&] {
    launch<many_registers>(on, {1, 32}, y, x);
    launch<many_registers>(on, {1, 1024}, x, device_span<float>(pool.data(), 48));
    launch<whole_grid>(on, gantry::config(blocks, 256).cooperative(), seen, count);
  });
  check_says(said, {}, {"cannot check"});
  CHECK(to_host(x.data(), 1024) == std::vector<float>(1024, 48));
  CHECK(to_host(seen) == std::vector<int>(seen.size(), 256 * blocks));
}

TEST_CASE_FIXTURE(with_bounds, "threads that race on one kernel each get their own verdict") {
  constexpr int threads = 8;
  std::barrier start(threads);
  std::vector<int> wrong(threads);
  std::vector<std::thread> running;
  running.reserve(threads);
  for (int t = 0; t < threads; ++t) {
    running.emplace_back([&, t] {
      device_buffer<float> own(32);
      const std::string words = "element " + std::to_string(100 + t) + " of";
      start.arrive_and_wait();
      for (int round = 0; round < 200; ++round) {
        const bool is_bad = (round + t) % 2 == 0;
        const gantry::status outcome =
            launch<move>.try_call(cudaStreamPerThread, {1, 32}, own, x, is_bad ? 100 + t : 0, 0);
        const bool is_named = outcome.message().find(words) != std::string::npos;
        wrong[static_cast<std::size_t>(t)] += (is_bad ? is_named : outcome.ok()) ? 0 : 1;
      }
    });
  }
  for (std::thread& each : running) each.join();
  CHECK(wrong == std::vector<int>(threads));
}

TEST_CASE("the mode goes on after a reset" * doctest::test_suite("faulting")) {
  for (int round = 0; round < 2; ++round) {
    {
      const with_bounds fresh;
      check_ok(launch<use_variables>.try_call(fresh.on, {1, 4}, fresh.y));
      CHECK(read_count() == 4);
      check_named(launch<use_variables>.try_call(fresh.on, {1, 5}, fresh.y), "'weights'");
    }
    REQUIRE_CUDA(cudaDeviceReset());
  }
}
