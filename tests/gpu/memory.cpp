// Every kind of valid memory passes, and bad pointers are refused, on a real driver.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "kernels.hpp"
#include "support/gpu.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

/// Fills through a raw pointer and through a view, and sees the values arrive.
void check_usable(cudaStream_t on, int* first, int n) {
  const auto length = static_cast<std::size_t>(n);
  check_ok(launch_fill.try_call(on, gantry::cover(n, 256), first, 1, n));
  CHECK(to_host(first + n - 1, 1)[0] == 1);
  check_ok(
      launch_fill.try_call(on, gantry::cover(n, 256), gantry::device_span(first, length), 2, n));
  CHECK(to_host(first + n - 1, 1)[0] == 2);
}

void check_exact(cudaStream_t on, void* first, int n) {
  check_usable(on, static_cast<int*>(first), n);
  check_refused(launch_fill.try_call(on, {1, 32}, static_cast<int*>(first) + 1, 0, n),
                errc::buffer_too_small, "holds " + std::to_string(n - 1) + " elements");
}

TEST_CASE_FIXTURE(with_stream, "each allocator's memory passes, up to its exact end") {
  void* memory = nullptr;
  REQUIRE_CUDA(cudaMalloc(&memory, 1000));
  check_exact(on, memory, 250);
  cudaFree(memory);
  REQUIRE_CUDA(cudaMallocAsync(&memory, 1000, on));
  check_exact(on, memory, 250);
  cudaFreeAsync(memory, on);
  REQUIRE_CUDA(cudaMallocManaged(&memory, 1000));
  check_exact(on, memory, 250);
  cudaFree(memory);
  REQUIRE_CUDA(cudaMallocHost(&memory, 1000));
  check_exact(on, memory, 250);
  cudaFreeHost(memory);
  check_exact(on, device_variable(), 16);
}

TEST_CASE_FIXTURE(with_stream, "a buffer does not run on into the next allocation") {
  constexpr int length = 1 << 19;
  for (const bool pooled : {false, true}) {
    int* all[4] = {};
    for (int*& each : all) {
      REQUIRE_CUDA(pooled ? cudaMallocAsync(&each, length * sizeof(int), on)
                          : cudaMalloc(&each, length * sizeof(int)));
    }
    for (int* each : all) check_exact(on, each, length);
    REQUIRE_CUDA(cudaStreamSynchronize(on));
    for (int* each : all) cudaFree(each);
  }
}

TEST_CASE_FIXTURE(with_stream, "host memory that is registered in two parts passes as one") {
  int has_one_address = 0;
  REQUIRE_CUDA(
      cudaDeviceGetAttribute(&has_one_address, cudaDevAttrCanUseHostPointerForRegisteredMem, 0));
  if (has_one_address == 0) return skip("this GPU sees registered memory at another address");
  constexpr std::size_t part = 65536;
  auto* memory = static_cast<char*>(std::aligned_alloc(part, 2 * part));
  REQUIRE_CUDA(cudaHostRegister(memory, part, cudaHostRegisterDefault));
  REQUIRE_CUDA(cudaHostRegister(memory + part, part, cudaHostRegisterDefault));
  check_usable(on, reinterpret_cast<int*>(memory), 2 * part / sizeof(int));
  cudaHostUnregister(memory);
  cudaHostUnregister(memory + part);
  std::free(memory);
}

void map_chunk(CUdeviceptr at, std::size_t size) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle chunk = 0;
  REQUIRE_CUDA(DRIVER_CALL(cuMemCreate)(&chunk, size, &properties, 0));
  REQUIRE_CUDA(DRIVER_CALL(cuMemMap)(at, size, 0, chunk, 0));
  REQUIRE_CUDA(DRIVER_CALL(cuMemSetAccess)(at, size, &access, 1));
  REQUIRE_CUDA(DRIVER_CALL(cuMemRelease)(chunk));
}

TEST_CASE_FIXTURE(with_stream, "virtual memory passes across chunks and adjacent reservations") {
  constexpr std::size_t chunk = 2 << 20;
  CUdeviceptr first = 0;
  CUdeviceptr next = 0;
  REQUIRE_CUDA(DRIVER_CALL(cuMemAddressReserve)(&first, 4 * chunk, 0, 0, 0));
  for (std::size_t i = 0; i < 4; ++i) map_chunk(first + i * chunk, chunk);
  check_usable(on, reinterpret_cast<int*>(first), 4 * chunk / sizeof(int));

  REQUIRE_CUDA(DRIVER_CALL(cuMemAddressReserve)(&next, chunk, 0, first + 4 * chunk, 0));
  if (next != first + 4 * chunk) return skip("the driver did not reserve the adjacent range");
  map_chunk(next, chunk);
  check_exact(on, reinterpret_cast<void*>(first), 5 * chunk / sizeof(int));
}

TEST_CASE_FIXTURE(with_stream, "memory of another process passes") {
  // The case runs again in a child, which finds the handle in its environment.
  constexpr const char* variable = "GANTRY_TEST_IPC_HANDLE";
  cudaIpcMemHandle_t handle = {};
  if (const char* letters = std::getenv(variable)) {
    for (char& byte : handle.reserved) {
      byte = static_cast<char>((letters[0] - 'a') * 16 + letters[1] - 'a');
      letters += 2;
    }
    void* opened = nullptr;
    REQUIRE_CUDA(cudaIpcOpenMemHandle(&opened, handle, cudaIpcMemLazyEnablePeerAccess));
    check_usable(on, static_cast<int*>(opened), 250);
    REQUIRE_CUDA(cudaIpcCloseMemHandle(opened));
    return;
  }
  auto shared = to_device(std::vector<int>(250));
  REQUIRE_CUDA(cudaIpcGetMemHandle(&handle, shared.data()));
  std::string letters;
  for (const char byte : handle.reserved) {
    letters += {static_cast<char>('a' + (byte >> 4 & 15)), static_cast<char>('a' + (byte & 15))};
  }
  setenv(variable, letters.c_str(), 1);
  std::string program(4096, '\0');
  REQUIRE(readlink("/proc/self/exe", program.data(), program.size()) > 0);
  std::string filter = "--test-case=memory of another process passes";
  char* arguments[] = {program.data(), filter.data(), nullptr};
  pid_t child = 0;
  int exit_status = -1;
  REQUIRE(posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments, environ) == 0);
  waitpid(child, &exit_status, 0);
  CHECK(exit_status == 0);
  CHECK(to_host(shared)[249] == 2);
}

TEST_CASE_FIXTURE(with_stream, "an end pointer passes") {
  gantry::device_buffer<int> values(250);
  gantry::launch<distance>(on, {1, 1}, values, values.data(), values.data() + 250);
  CHECK(to_host(values.data(), 1)[0] == 250);
}

TEST_CASE_FIXTURE(with_stream, "memory that is allocated under capture passes") {
  gantry::device_buffer<int> out(1);
  capture_and_run([&] {
    int* scratch = nullptr;
    REQUIRE_CUDA(cudaMallocAsync(&scratch, 4, on));
    launch_fill(on, {1, 32}, scratch, 6, 1);
    launch_fill(on, {1, 32}, gantry::device_span(scratch, 1), 7, 1);
    REQUIRE_CUDA(cudaMemcpyAsync(out.data(), scratch, 4, cudaMemcpyDefault, on));
    REQUIRE_CUDA(cudaFreeAsync(scratch, on));
  });
  CHECK(to_host(out)[0] == 7);
}

TEST_CASE_FIXTURE(with_stream, "bad pointers are refused, and the next launch works") {
  gantry::device_buffer<int> good(250);
  check_usable(on, good.data(), 250);  // Loading the kernel could take the freed address.
  int* freed = gantry::device_buffer<int>(1 << 20).data() + 64;
  auto* cut =
      reinterpret_cast<int*>(reinterpret_cast<std::uintptr_t>(good.data() + 1) & UINT32_MAX);
  for (int* bad : {cut, freed, reinterpret_cast<int*>(0x40)}) {
    check_refused(launch_fill.try_call(on, {1, 32}, bad, 0, 1), errc::invalid_pointer, "'out'");
    check_refused(gantry::launch<fill>.try_call(on, {1, 32}, bad, 0, 1), errc::invalid_pointer,
                  "not GPU memory");
  }
  check_ok(launch_fill.try_call(on, gantry::cover(0, 256), static_cast<int*>(nullptr), 0, 0));
  check_usable(on, good.data(), 250);
}

TEST_CASE_FIXTURE(with_stream,
                  "a host pointer passes exactly if the device reads pageable memory") {
  std::vector<int> host(250);
  if (reads_pageable_memory()) return check_usable(on, host.data(), 250);
  check_refused(launch_fill.try_call(on, {1, 32}, host.data(), 0, 1), errc::invalid_pointer,
                "it is a host pointer");
}

TEST_CASE_FIXTURE(with_stream, "memory from new in a kernel is named, and passes unchecked") {
  gantry::device_buffer<int*> slot(1);
  gantry::launch<make_array>(on, {1, 1}, slot);
  int* made = to_host(slot)[0];
  check_refused(launch_fill.try_call(on, {1, 32}, made, 0, 32), errc::invalid_pointer,
                "with new or malloc, which looks the same; pass such memory as gantry::unchecked");
  check_ok(launch_fill.try_call(on, {1, 32}, gantry::unchecked(made), 0, 32));
}

TEST_CASE_FIXTURE(with_stream, "write-combined memory passes by its address on the device") {
  void* host = nullptr;
  void* mapped = nullptr;
  REQUIRE_CUDA(cudaHostAlloc(&host, 1000, cudaHostAllocWriteCombined | cudaHostAllocMapped));
  REQUIRE_CUDA(cudaHostGetDevicePointer(&mapped, host, 0));
  check_usable(on, static_cast<int*>(mapped), 250);
  cudaFreeHost(host);
}

}  // namespace
