// Host functions on a real GPU, in libraries that each have a static CUDA runtime of their own.
#include <memory>
#include <thread>

#include "host_libraries.hpp"
#include "ops.hpp"
#include "support/gpu.hpp"

using namespace gantry;
using namespace gantry_test;

template <class Body>
void for_each_build(Body body) {
  for (const std::string name : {OPS_LIBRARIES}) {
    INFO(name);
    body(shared_library::load(name));
  }
}

using negate_type = cudaError_t(float*, int, cudaStream_t);
using loose_fill = cudaError_t(char*, cudaStream_t, int, short);

TEST_CASE_FIXTURE(with_stream,
                  "an export runs on the stream, also under capture and on a new thread") {
  device_buffer<char> bytes(8);
  for_each_build([&](const shared_library& library) {
    const auto fill = bind<ops::fill_signature>(library, "fill_op");
    const auto loose = bind<loose_fill>(library, "fill_op");
    CHECK(capture_and_run([&] {
            fill(on, bytes, 8, 1);
            loose(on, bytes, 4, 2);
          }) == 2);
    CHECK(to_host(bytes) == std::vector<char>{2, 2, 2, 2, 1, 1, 1, 1});
    std::thread([&] { check_ok(loose.try_call(on, bytes, 8, 3)); }).join();
    CHECK(to_host(bytes) == std::vector<char>(8, 3));
    std::thread([&] { check_ok(fill.try_call(legacy_stream, bytes, 8, 4)); }).join();
    CHECK(to_host(bytes) == std::vector<char>(8, 4));
  });
}

TEST_CASE_FIXTURE(with_stream, "an export refuses bad buffers itself, and the next call works") {
  device_buffer<char> bytes(1024);
  for_each_build([&](const shared_library& library) {
    const auto loose = bind<loose_fill>(library, "fill_op");
    check_refused(loose.try_call(on, bytes, 2048, 1), errc::buffer_too_small,
                  "n = 2048 needs 2048");
    check_refused(loose.try_call(on, bytes.data() + 1, 4, 1), errc::misaligned, "aligned to 4");
    check_refused(loose.try_call(on, nullptr, 4, 1), errc::null_pointer, "argument 1 is null");
    check_ok(loose.try_call(on, bytes, 1024, 5));
    CHECK(to_host(bytes)[1023] == 5);
  });
}

TEST_CASE_FIXTURE(with_stream, "a library's kernels run, and their launch errors come back" *
                                   doctest::test_suite("faulting")) {
  const auto library = shared_library::load("libhost_ops_nvcc.so");
  const auto plain = bind<negate_type>(library, "negate");
  const auto exported = bind<void(float*, int, cudaStream_t)>(library, "negate_op");
  auto values = to_device<float>({1, 2, 3});
  CHECK(capture_and_run([&] { plain(on, values, 3), exported(on, values, 1); }) == 2);
  check_refused(plain.try_call(on, values, 2000), errc::cuda_failure, "negate: returned error");
  check_refused(exported.try_call(on, values, 2000), errc::invalid_block, "negate_kernel");
  plain(on, values, 2);
  CHECK(to_host(values) == std::vector<float>{-1, 2, -3});
}

TEST_CASE_FIXTURE(with_stream,
                  "a host parameter takes pinned and managed memory, but not a buffer") {
  const auto triple = bind<void(int&)>(shared_library::load("libhost_ops_cxx.so"), "triple_op");
  int* readable[2] = {};
  REQUIRE_CUDA(cudaMallocHost(&readable[0], sizeof(int)));
  REQUIRE_CUDA(cudaMallocManaged(&readable[1], sizeof(int)));
  const auto on_heap = std::make_unique<int>();
  for (int* value : {readable[0], readable[1], on_heap.get()}) {
    *value = 2;
    triple(on, value);
    CHECK(*value == 6);
  }
  device_buffer<int> buffer(1);
  check_refused(triple.try_call(on, buffer.data()), errc::invalid_pointer, "is device memory");
  cudaFreeHost(readable[0]);
  cudaFree(readable[1]);
}

TEST_CASE_FIXTURE(with_stream, "a library's own runtime works in the stream's context") {
  const auto current = [] {
    CUcontext context = nullptr;
    REQUIRE_CUDA(DRIVER_CALL(cuCtxGetCurrent)(&context));
    return context;
  };
  CUcontext primary = current();
  CUcontext other = nullptr;
  cudaStream_t elsewhere = nullptr;
  using create = CUresult(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice);
  REQUIRE_CUDA(driver_function<create>("cuCtxCreate")(&other, nullptr, 0, 0, 0));
  REQUIRE_CUDA(cudaStreamCreate(&elsewhere));

  for_each_build([&](const shared_library& library) {
    REQUIRE_CUDA(DRIVER_CALL(cuCtxSetCurrent)(primary));
    void* memory = nullptr;
    bind<cudaError_t(void*&, cudaStream_t)>(library, "allocate")(elsewhere, &memory);
    CUcontext owner = nullptr;
    REQUIRE_CUDA(DRIVER_CALL(cuPointerGetAttribute)(&owner, CU_POINTER_ATTRIBUTE_CONTEXT,
                                                    reinterpret_cast<CUdeviceptr>(memory)));
    CHECK((owner == other && current() == primary));

    REQUIRE_CUDA(DRIVER_CALL(cuCtxSetCurrent)(other));
    bind<cudaError_t(int, cudaStream_t)>(library, "select_device")(elsewhere, 0);
    CHECK(current() == other);
  });
  REQUIRE_CUDA(DRIVER_CALL(cuCtxDestroy)(other));
  REQUIRE_CUDA(cudaSetDevice(0));
}

static cudaError_t clear_then_ask(char* bytes, cudaStream_t on) {
  cudaMemsetAsync(bytes, 0, 4, on);
  return cudaGetLastError();
}
static cudaError_t select_missing_device(cudaStream_t) { return cudaSetDevice(999); }

TEST_CASE_FIXTURE(with_stream, "a host function is not blamed for a pending error" *
                                   doctest::test_suite("faulting")) {
  device_buffer<char> bytes(8);
  auto values = to_device<float>({1});
  const auto negate = bind<negate_type>(shared_library::load("libhost_ops_nvcc.so"), "negate");
  REQUIRE(cudaSetDevice(999) == cudaErrorInvalidDevice);
  check_ok(negate.try_call(on, values, 1));
  for_each_build([&](const shared_library& library) {
    check_ok(bind<ops::fill_signature>(library, "fill_op").try_call(on, bytes, 8, 1));
  });
  const auto select = bind<cudaError_t(int, cudaStream_t)>(
      shared_library::load("libhost_ops_cxx.so"), "select_device");
  check_refused(select.try_call(on, 999), errc::cuda_failure, "101");
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);

  check_refused(host_function<clear_then_ask>.try_call(on, bytes), errc::earlier_error, "101");
  check_refused(host_function<select_missing_device>.try_call(on), errc::cuda_failure, "101");
  check_ok(host_function<clear_then_ask>.try_call(on, bytes));
}
