// Choosing the modes, and the modes other than `marks`.
#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_queues, "GANTRY_DEBUG is read once, and a misspelt mode is reported") {
  detail::debug_state.store(detail::modes_unread);
  setenv("GANTRY_DEBUG", " mark, log\r\n", 1);
  check_says(standard_error_of([&] { check_ok(negate_first(7, on)); }),
             {"GANTRY_DEBUG: 'mark' is no debugging mode; the modes are marks,", "'n' = 7"});
  setenv("GANTRY_DEBUG", "sync", 1);
  check_says(standard_error_of([&] { check_ok(negate_first(8, on)); }), {"'n' = 8"}, {"'mark'"});
  unsetenv("GANTRY_DEBUG");
  CHECK(gpu.count("cuStreamSynchronize") + gpu.count("cuStreamWriteValue32_v2") == 0);
}

TEST_CASE_FIXTURE(with_queues,
                  "a misspelt list from code changes nothing, and an empty one ends all") {
  set_debug("sync,pointers");
  check_refused(try_set_debug("log,snyc"), errc::invalid_value, "'snyc' is no debugging mode");
  CHECK(standard_error_of([&] { check_ok(negate_first(1, on)); }).empty());
  CHECK(gpu.count("cuStreamSynchronize") == 1);
  set_debug("");
  check_ok(negate_first(1, on));
  CHECK(gpu.count("cuStreamSynchronize") == 1);
}

TEST_CASE_FIXTURE(with_queues, "with no mode on, a report says how to turn one on") {
  set_debug("");
  check_ok(negate_first(1, on));
  check_ok(try_synchronize(on));
  check_says(gpu.fault(), {"GANTRY_DEBUG=marks", "compute-sanitizer"}, {"negate"});
  check_refused(try_synchronize(on), errc::kernel_fault, "GANTRY_DEBUG=marks");
  check_says(explain(cudaErrorMemoryAllocation), {"out of memory", "no launch is to blame"});
  check_says(explain(cudaSuccess), {"no error"});
}

TEST_CASE_FIXTURE(with_queues, "sync: the launch that faults is the call that fails") {
  set_debug("sync");
  check_ok(negate_first(1, on));
  gpu.faults_in_next_kernel = true;
  check_refused(negate_first(2, on), errc::kernel_fault, "'n' = 2\n");
}

TEST_CASE_FIXTURE(with_queues, "the modes leave a captured stream and a recorder alone") {
  set_debug("marks sync pointers streams log");
  cudaStream_t captured = gpu.stream(0, true);
  recorder dry;
  const std::string printed = standard_error_of([&] {
    check_ok(negate_first(1, captured));
    check_ok(negate_first(2, dry.stream()));
  });
  check_says(printed, {"'n' = 1; captured\n"}, {"'n' = 2"});
  check_refused(try_synchronize(captured), errc::unsupported, "while it is captured");
  check_ok(try_synchronize(dry.stream()));
  CHECK(gpu.count("cuStreamSynchronize") + gpu.count("cuStreamWriteValue32_v2") == 0);
}

TEST_CASE_FIXTURE(with_queues, "a refused launch is neither marked nor logged") {
  set_debug("marks,log");
  CHECK(standard_error_of([&] { CHECK(!negate_first(1 << 20, on).ok()); }).empty());
  CHECK(gpu.count("cuStreamWriteValue32_v2") == 0);
}

TEST_CASE_FIXTURE(with_queues, "marks on a driver that lacks them get a sentence") {
  set_debug("marks");
  gpu.table.write_value.function = nullptr;
  gpu.table.write_value.missing = cudaErrorCallRequiresNewerDriver;
  check_refused(negate_first(1, on), errc::unsupported, "update the driver");
  CHECK(gpu.launches.empty());
}

TEST_CASE_FIXTURE(with_queues, "pointers: a view of freed memory is refused") {
  set_debug("pointers");
  const auto kind = gantry_test::memory::device;
  data = device_span<float>(gpu.allocate(1024), 1024);
  check_ok(negate_first(1, on));
  const auto address = reinterpret_cast<std::uintptr_t>(data.data());
  gpu.free(data.data());
  check_refused(negate_first(1, on), errc::invalid_pointer, "was freed after the view was made (");
  for (const std::size_t size : {4096U, 8192U}) {
    gpu.allocations.push_back({address, size, 0, kind});
    check_refused(negate_first(1, on), errc::invalid_pointer, "belongs to another allocation");
    gpu.allocations.pop_back();
  }
  CHECK(gpu.launches.size() == 1);
}

TEST_CASE_FIXTURE(with_queues, "pointers: remapped virtual memory and older views are no alarm") {
  set_debug("pointers");
  check_ok(negate_first(1, on));
  data = device_span<float>(gpu.allocate(1024, 0, gantry_test::memory::mapped), 1024);
  gpu.allocations.back().id += 1;
  check_ok(negate_first(1, on));
}

TEST_CASE_FIXTURE(with_queues, "pointers: an end pointer outlives the allocation that follows it") {
  set_debug("pointers");
  gpu.kernel(takes<float*>);
  float* next = gpu.allocate(64, 0, gantry_test::memory::device, true);
  const device_ptr<float> end(next);
  gpu.free(next);
  check_ok(launch<takes<float*>>.try_call(on, one_warp, end));
  gpu.free(data.data());
  check_refused(launch<takes<float*>>.try_call(on, one_warp, end), errc::invalid_pointer, "freed");
}
