// Host memory, on stand-in devices that read pageable memory or give pinned memory a second
// address.
#include <sys/mman.h>
#include <unistd.h>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct with_host_memory {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  /// One readable page between two that are not, as CUDA leaves freed memory.
  const std::size_t page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const int length = static_cast<int>(page / sizeof(float));
  void* mapping = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  float* host = static_cast<float*>(mapping) + length;

  with_host_memory() {
    REQUIRE(mprotect(host, page, PROT_READ | PROT_WRITE) == 0);
    gpu.kernel(negate);
    gpu.kernel(takes<const float*>);
  }
  ~with_host_memory() { munmap(mapping, 3 * page); }

  template <class Buffer>
  status read(const Buffer& buffer) const {
    return launch<takes<const float*>>.try_call(on, one_warp, buffer);
  }
  status read(const float* buffer, int n) const {
    return launch<negate, negate_signature>.try_call(on, one_warp, buffer, unchecked(somewhere()),
                                                     n);
  }
};

TEST_CASE_FIXTURE(with_host_memory,
                  "a device that reads pageable memory takes what the host can read") {
  gpu.devices[0].reads_pageable = true;
  SUBCASE("before its first use") {}
  SUBCASE("after it") { host[0] = 1; }
  const float local = 0;
  check_ok(read(&local, 1));
  check_ok(read(host, length));
  check_ok(read(host + length));
  check_ok(read(tensor_view<float, 1>(host + 9, {10}, {-1})));
  check_refused(read(host, length + 1), errc::buffer_too_small, "host memory that ends before");
  check_refused(read(tensor_view<float, 1>(host + 9, {11}, {-1})), errc::buffer_too_small,
                "reaches 40 bytes back");
}

TEST_CASE_FIXTURE(with_host_memory, "no device takes an address that the host cannot read either") {
  SUBCASE("one that reads pageable memory") { gpu.devices[0].reads_pageable = true; }
  SUBCASE("one that does not") {}
  float* live = gpu.allocate(1000);
  float* freed = gpu.allocate(1000);
  gpu.free(freed);
  for (const float* gone : {freed, live + 1000, host + length}) {
    check_refused(read(gone, 4), errc::invalid_pointer, "not GPU memory; it was freed");
  }
  for (const std::intptr_t cut : {4L, 0x40L, 0x2000L, -0x2d200000L}) {
    check_refused(read(reinterpret_cast<float*>(cut)), errc::invalid_pointer, "cut to 32 bits");
  }
  CHECK(gpu.launches.empty());
  check_ok(read(live + 1000));
}

TEST_CASE_FIXTURE(with_host_memory, "pinned memory is refused where the device sees it elsewhere") {
  float* same = gpu.allocate(8, 0, memory::pinned);
  float* moved = gpu.allocate(8, 0, memory::pinned);
  gpu.allocations.back().device_offset = 0x1000000;
  const device_span<float> made_with_no_context(moved, 8);
  gpu.set_device(0);
  for (int round = 0; round < 2; ++round) {
    check_ok(read(same, 8));
    for (const status& outcome : {read(moved), read(moved, 8), read(made_with_no_context),
                                  read(device_span<float>(moved, 8))}) {
      check_refused(outcome, errc::invalid_pointer, "device 0 sees at 0x200001");
    }
  }
  gpu.devices[1].uses_host_addresses = true;
  on = gpu.stream(1);
  check_ok(read(made_with_no_context));
}

TEST_CASE_FIXTURE(with_host_memory,
                  "where pinned memory has one address, it costs no further query") {
  gpu.devices[0].uses_host_addresses = true;
  check_ok(read(nullptr));
  check_ok(read(gpu.allocate(8, 0, memory::pinned), 8));
  CHECK(gpu.count("cuPointerGetAttributes") == 1);
}

}  // namespace
