// Each kind of bad access is named and skipped, and the context lives on.
#include "support.hpp"

using namespace gantry_test;

TEST_CASE_FIXTURE(with_bounds,
                  "a write past the end is named, with the lowest thread and the line") {
  REQUIRE_CUDA(cudaMemset(x.data(), 0, 4));
  REQUIRE_CUDA(cudaMemset(x.data() + 1, 0x40, 4092));
  REQUIRE_CUDA(cudaDeviceSynchronize());
  const gantry::status outcome = launch<move, move_signature>.try_call(on, {4, 256}, y, x, 0, 1000);
  check_named(outcome,
              "gantry: move: wrote element 1000 of argument 1 'y', which holds 1000 (block 3, "
              "thread 232, kernels.cu:1000), launched at planted.cpp:");
  CHECK(outcome.argument() == 1);
  CHECK(outcome.parameter() == "y");
  CHECK(at(999) > 3);
  CHECK(at(1000) == 0);  // It is x's first.
  check_ok(launch<move, move_signature>.try_call(on, {4, 250}, y, x, 0, 1000));
}

TEST_CASE_FIXTURE(with_bounds,
                  "the bounds are the declared extent, else the view or the allocation") {
  check_named(launch<move, move_signature>.try_call(on, {1, 32}, y, x, 0, 31),
              "element 31 of argument 1 'y', which holds 31 (block 0, thread 31");
  check_named(launch<move>.try_call(on, {1, 32}, y, x, 969, 0),
              "element 1000 of argument 1, which holds 1000 (block 0, thread 31");
  check_ok(launch<move>.try_call(on, {1, 32}, y.data(), x, 969, 0));
  check_named(launch<move>.try_call(on, {1, 32}, y.data(), x, 3070, 0),
              "element 3072 of argument 1, whose allocation holds elements -1024 to 3071");
}

TEST_CASE_FIXTURE(with_bounds,
                  "an index that is negative, gathered or wrapped at 32 bits is named") {
  check_named(launch<move, move_signature>.try_call(on, {1, 32}, y, x, -1, 1000),
              "wrote element -1 of argument 1 'y'");
  const auto index = to_device(std::vector<int>{5, 1 << 28, 7, 1024});
  check_named(launch<gather>.try_call(on, {1, 4}, y, x, index),
              "read element 268435456 of argument 2, which holds 1024 (block 0, thread 1,");
  CHECK(to_host(y.data(), 4) == std::vector<float>{1, 0, 1, 0});
  device_buffer<char> large((std::size_t{1} << 31) + 4096);
  check_named(launch<row_start>.try_call(on, {1, 1}, large, 1 << 21, 1024),
              "wrote byte -2147483648 of argument 1, which holds 2147487744");
}

TEST_CASE_FIXTURE(with_bounds, "a misaligned access is named, even through a loaded pointer") {
  check_named(launch<sum_four>.try_call(on, {1, 1}, y, x, 1),
              "read 16 bytes at byte 4 of argument 2, an address that is no multiple of 16");
  const auto table = to_device(std::vector<float*>{y.data(), nullptr});
  const std::string said = standard_error_of([&] {
    check_named(launch<through_table>.try_call(on, {1, 1}, table, 2), "which is no multiple of 4");
    check_named(launch<through_table>.try_call(on, {1, 1}, table.data() + 1, 8),
                "wrote 4 bytes at 0x8, through a null pointer");
  });
  check_says(said, {"does not check the range of 1 of its 2 global accesses"});
  CHECK(said.find("gantry:") == said.rfind("gantry:"));
}

TEST_CASE_FIXTURE(with_bounds, "slack lets a kernel read past the end, by that much") {
  using tight = signature<out<"y", float>, in<"x", float, shape<6>>, scalar<"first", int>>;
  using loose =
      signature<out<"y", float>, in<"x", float, shape<6>, gantry::slack<8>>, scalar<"first", int>>;
  check_named(launch<sum_four, tight>.try_call(on, {1, 1}, y, x, 4),
              "read element 6 of argument 2 'x', which holds 6, in an access of 16 bytes");
  check_ok(launch<sum_four, loose>.try_call(on, {1, 1}, y, x, 4));
  CHECK(at(0) == 4);
  check_named(launch<sum_four, loose>.try_call(on, {1, 1}, y, x, 8), "read element 8");
}

TEST_CASE_FIXTURE(with_bounds, "static and dynamic shared memory are held to their sizes") {
  check_ok(launch<static_tile>.try_call(on, {1, 32}, y, 0));
  CHECK(at(0) == 3);
  check_named(launch<static_tile>.try_call(on, {1, 32}, y, 1),
              "wrote byte 128 of the shared variable 'tile', which holds 128 (block 0, thread 31");
  check_named(launch<static_tile>.try_call(on, {1, 32}, y, -1), "wrote byte -4 of the shared");
  check_ok(launch<dynamic_tile>.try_call(on, {1, 256, 100'000}, y));
  check_named(launch<dynamic_tile>.try_call(on, {1, 256, 512}, y),
              "read byte 1020 of the dynamic shared memory, which holds 512 (block 0, thread 0");
  check_named(launch<dynamic_tile>.try_call(on, {1, 256}, y), "which holds 0");
}

TEST_CASE_FIXTURE(with_bounds,
                  "an atomic, a write to an input and a read of a constant are tested") {
  auto bins = to_device(std::vector<int>(4));
  check_named(launch<count_into>.try_call(on, {{2, 3}, {4, 5}}, bins, 4),
              "wrote element 4 of argument 1, which holds 4 (block (0, 0, 0), thread (0, 0, 0)");
  check_named(launch<scribble, signature<in<"x", float>>>.try_call(on, {1, 1}, y),
              "wrote element 3 of argument 1 'x', which is declared 'in'");
  CHECK(at(3) == 1);
  check_named(launch<read_constant>.try_call(on, {1, 1}, y, 4),
              "read byte 16 of the variable 'weights', which holds 16");
}

TEST_CASE_FIXTURE(with_bounds,
                  "pointers in a struct are held to their fields or their allocations") {
  using gantry::field;
  using described =
      signature<scalar<"p", strided, field<in<"from", float, shape<8>>, &strided::from>,
                       field<out<"to", float>, &strided::to>>>;
  check_named(launch<copy_strided, described>.try_call(on, {1, 8}, strided{4, x.data(), y.data()}),
              "read element 8 of argument 1 'p', field 'from', which holds 8");
  check_ok(launch<copy_strided>.try_call(on, {1, 8}, strided{4, x.data(), y.data()}));
  check_named(launch<copy_strided>.try_call(on, {1, 8}, strided{1 << 20, x.data(), y.data()}),
              "read byte 1048576 of the pointer at byte 8 of argument 1, whose allocation holds");
  check_named(launch<copy_strided>.try_call(on, {1, 8}, strided{0, x.data(), nullptr}),
              "wrote byte 0 of the pointer at byte 16 of argument 1, which is null");
  if (reads_pageable_memory()) return;
  const std::vector<float> host(8);
  check_named(launch<copy_strided>.try_call(on, {1, 8}, strided{0, host.data(), y.data()}),
              "which points to host memory");
}

TEST_CASE_FIXTURE(with_bounds, "a pointer is followed into and out of a device function") {
  check_ok(launch<through_function>.try_call(on, {1, 1}, y, x, 999));
  CHECK(to_host(y.data() + 999, 2) == std::vector<float>{4, 3});
  check_named(launch<through_function>.try_call(on, {1, 1}, y, x, -2),
              "wrote element -2 of argument 1, which holds 1000");
}

TEST_CASE_FIXTURE(with_bounds,
                  "cp.async is held to the bytes that it reads, and ldmatrix to its lanes") {
  if (!has_hopper_features()) return skip("needs sm_90");
  const device_span<float> six(x.data(), 6);
  check_ok(launch<stage>.try_call(on, {1, 1}, y, six, 4, 8));
  CHECK(at(0) == 2);
  check_ok(launch<stage>.try_call(on, {1, 1}, y, six, 1 << 28, 0));
  check_named(launch<stage>.try_call(on, {1, 1}, y, six, 4, 12), "read element 6 of argument 2");

  device_buffer<unsigned> loaded(32);
  check_ok(launch<load_matrix>.try_call(on, {1, 32}, loaded, 16));
  CHECK(to_host(loaded) == std::vector<unsigned>(32, 5));
  check_named(launch<load_matrix>.try_call(on, {1, 32}, loaded, 32),
              "read byte 128 of the shared variable 'rows', which holds 128 (block 0, thread 4");
}

TEST_CASE_FIXTURE(with_bounds, "a skipped access causes neither an endless loop nor a trap") {
  auto flags = to_device(std::vector<int>(4));
  check_named(launch<wait_for_flag>.try_call(on, {1, 32}, flags, 4), "read element 4");
  check_named(launch<wait_for_block>.try_call(on, {2, 1}, flags, 4), "wrote element 4");
  check_named(launch<find_one>.try_call(on, {1, 1}, flags, flags), "read element 4 of argument 2");
  check_named(launch<wait_in_block>.try_call(on, {1, 64}, flags, 4), "wrote element 4");
  check_named(launch<insist>.try_call(on, {1, 1}, flags, 4), "read element 4");
  check_ok(launch<wait_for_block>.try_call(on, {2, 1}, flags, 0));

  device_buffer<int> steps(1);
  check_named(launch<trust_calls>.try_call(on, {1, 1}, steps, flags, 5, 0), "read element 5");
  check_named(launch<trust_calls>.try_call(on, {1, 1}, steps, flags, 0, 6), "read element 6");
  check_ok(launch<trust_calls>.try_call(on, {1, 1}, steps, flags, 0, 0));
  CHECK(to_host(steps)[0] == 8);
}
