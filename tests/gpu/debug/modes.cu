// The debugging modes against the real driver: what survives a fault, and what a capture shows.
#include <gantry/impl/debug/journal.hpp>
#include <thread>

#include "support/gpu.hpp"

using namespace gantry;
using namespace gantry_test;

enum class trouble { none, write, read, misaligned, trap, spin };

__global__ void work(int* out, trouble kind, int tag) {
  constexpr long long far = 1LL << 40;
  if (kind == trouble::write) out[far] = 1;
  if (kind == trouble::read) tag = out[far];
  if (kind == trouble::misaligned) out = reinterpret_cast<int*>(reinterpret_cast<char*>(out) + 1);
  if (kind == trouble::trap) __trap();
  if (kind == trouble::spin) {
    for (const long long start = clock64(); clock64() - start < 4000000000;) {
    }
  }
  *out = tag;
}

__global__ void look_up(int* out, const long long* index) { out[*index] = 1; }

/// Unlike `with_stream`, it does not expect CUDA to be healthy afterwards.
struct doomed {
  cudaStream_t on = nullptr;
  device_buffer<int> out{4};

  doomed() { REQUIRE_CUDA(cudaStreamCreateWithFlags(&on, cudaStreamNonBlocking)); }
  /// The launch may already meet the fault.
  void put(trouble kind, int tag) {
    static_cast<void>(launch<work>.try_call(on, {1, 1}, out, kind, tag));
  }

  template <class Body>
  cudaGraphExec_t captured(const Body& body) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    REQUIRE_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    body();
    REQUIRE_CUDA(cudaStreamEndCapture(on, &graph));
    REQUIRE_CUDA(cudaGraphInstantiate(&runnable, graph));
    return runnable;
  }

  void run_between_launches(cudaGraphExec_t runnable) {
    for (int tag = 1; tag <= 200; ++tag) {
      put(trouble::none, tag);
      if (tag == 77) cudaGraphLaunch(runnable, on);
    }
  }

  void check_named(trouble kind) {
    set_debug("marks");
    for (int tag = 1; tag <= 200; ++tag) put(tag == 77 ? kind : trouble::none, tag);
    const status waited = try_synchronize(on);
    check_refused(waited, errc::kernel_fault, "argument 3 = 77\n");
    CHECK(waited.kernel() == "work");
    CHECK(explain(cudaDeviceSynchronize()) == waited.message());
  }
};

TEST_SUITE_BEGIN("faulting");

TEST_CASE_FIXTURE(doomed, "a wild write is named") { check_named(trouble::write); }
TEST_CASE_FIXTURE(doomed, "a wild read is named") { check_named(trouble::read); }
TEST_CASE_FIXTURE(doomed, "a misaligned access is named") { check_named(trouble::misaligned); }
TEST_CASE_FIXTURE(doomed, "a trap is named") { check_named(trouble::trap); }

TEST_CASE_FIXTURE(doomed, "a launch on a fresh thread's default stream is named") {
  on = cudaStreamPerThread;
  std::thread([&] { check_named(trouble::write); }).join();
}

TEST_CASE_FIXTURE(doomed, "a fault in a plain launch is not blamed on its neighbours") {
  set_debug("marks");
  for (int tag = 1; tag <= 200; ++tag) {
    put(trouble::none, tag);
    if (tag == 77) work<<<1, 1, 0, on>>>(out.data(), trouble::write, 0);
  }
  const status waited = try_synchronize(on);
  check_refused(waited, errc::kernel_fault, "other work did it");
  CHECK(waited.kernel().empty());
}

TEST_CASE_FIXTURE(doomed, "a fault in a graph with no marks is not blamed on its neighbours") {
  cudaGraphExec_t runnable = captured([&] { put(trouble::write, 0); });
  set_debug("marks");
  run_between_launches(runnable);
  check_refused(try_synchronize(on), errc::kernel_fault, "other work did it");
}

TEST_CASE_FIXTURE(doomed, "the launch that faults in a graph's later run is named") {
  set_debug("marks");
  auto index = to_device(std::vector<long long>(1));
  cudaGraphExec_t runnable = captured([&] {
    for (int tag = 1; tag <= 100; ++tag) {
      put(trouble::none, tag);
      if (tag % 30 == 0) work<<<1, 1, 0, on>>>(out.data(), trouble::none, 0);
      if (tag == 77) launch<look_up>(on, config(1, 1).dependent(), out, index);
    }
  });
  REQUIRE_CUDA(cudaGraphLaunch(runnable, on));
  synchronize(on);
  REQUIRE_CUDA(cudaMemsetAsync(index.data(), 1, 6, on));
  run_between_launches(runnable);
  const status waited = try_synchronize(on);
  check_refused(waited, errc::kernel_fault, "in a graph: launch 78, look_up");
  CHECK(waited.kernel() == "look_up");
}

TEST_CASE_FIXTURE(doomed, "other work inside a marked graph is not blamed on its neighbours") {
  set_debug("marks");
  cudaGraphLaunch(captured([&] {
                    put(trouble::none, 1);
                    work<<<1, 1, 0, on>>>(out.data(), trouble::write, 0);
                    put(trouble::none, 2);
                  }),
                  on);
  check_refused(try_synchronize(on), errc::kernel_fault, "other work did it");
}

TEST_CASE_FIXTURE(doomed, "a fault with two streams in flight lists both launches") {
  set_debug("marks");
  cudaStream_t second = nullptr;
  REQUIRE_CUDA(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  put(trouble::spin, 11);
  launch<work>(second, {1, 1}, out, trouble::write, 22);
  const status waited = try_synchronize(second);
  check_refused(waited, errc::kernel_fault, "cannot tell which");
  check_refused(waited, errc::kernel_fault, "argument 3 = 11\n");
  check_refused(waited, errc::kernel_fault, "argument 3 = 22\n");
}

TEST_CASE_FIXTURE(doomed, "a fault met on another stream is not pinned on a bystander") {
  set_debug("marks");
  put(trouble::spin, 11);
  cudaStream_t second = nullptr;
  REQUIRE_CUDA(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  work<<<1, 1, 0, second>>>(out.data(), trouble::write, 0);
  const status waited = try_synchronize(second);
  check_refused(waited, errc::kernel_fault, "which was waited for");
  CHECK(waited.kernel().empty());
}

TEST_CASE_FIXTURE(doomed, "sync: the launch that faults is the call that fails") {
  set_debug("sync");
  launch<work>(on, {1, 1}, out, trouble::none, 1);
  check_refused(launch<work>.try_call(on, {1, 1}, out, trouble::write, 2), errc::kernel_fault,
                "work: was in flight when the GPU faulted: error 700");
  check_refused(launch<work>.try_call(on, {1, 1}, out, trouble::none, 3), errc::earlier_fault,
                "argument 3 = 2\n");
}

TEST_CASE_FIXTURE(doomed, "with no mode on, a fault says how to turn one on") {
  set_debug("");
  put(trouble::write, 1);
  check_refused(try_synchronize(on), errc::kernel_fault, "GANTRY_DEBUG=marks");
}

TEST_SUITE_END();

cudaError_t on_given(int* out, cudaStream_t on) {
  void* scratch = nullptr;
  if (const cudaError_t failed = cudaMalloc(&scratch, 64)) return failed;
  work<<<1, 1, 0, on>>>(out, trouble::none, 5);
  if (const cudaError_t failed = cudaStreamSynchronize(on)) return failed;
  return cudaFree(scratch);
}
cudaError_t launch_only(int* out, cudaStream_t on) {
  work<<<1, 1, 0, on>>>(out, trouble::none, 6);
  return cudaGetLastError();
}
cudaError_t through_another(int* out, cudaStream_t on) {
  return host_function<on_given>.try_call(on, out).cuda_code();
}
void on_legacy(int* out, cudaStream_t) {
  work<<<1, 1, 0, cudaStreamLegacy>>>(out, trouble::none, 7);
}
cudaError_t clears_on_legacy(int* out, cudaStream_t) { return cudaMemset(out, 0, 4); }
cudaError_t waits_for_all(int*, cudaStream_t) { return cudaDeviceSynchronize(); }
void on_per_thread(int* out, cudaStream_t) {
  work<<<1, 1, 0, cudaStreamPerThread>>>(out, trouble::none, 8);
}

TEST_CASE_FIXTURE(with_stream, "streams: a host function that ignores its stream is reported") {
  device_buffer<int> out(1);
  set_debug("streams,marks");
  cudaStream_t blocking = nullptr;
  REQUIRE_CUDA(cudaStreamCreate(&blocking));
  for (cudaStream_t given : {on, blocking}) {
    check_refused(host_function<on_legacy>.try_call(given, out), errc::wrong_stream,
                  "legacy default");
    check_refused(host_function<clears_on_legacy>.try_call(given, out), errc::wrong_stream,
                  "legacy default");
    check_refused(host_function<on_per_thread>.try_call(given, out), errc::wrong_stream,
                  "per-thread");
    check_refused(host_function<waits_for_all>.try_call(given, out), errc::unsupported,
                  "cannot be audited");
    CHECK(cudaGetLastError() == cudaSuccess);
    check_ok(host_function<on_given>.try_call(given, out));
    check_ok(host_function<through_another>.try_call(given, out));
    CHECK(to_host(out)[0] == 5);
  }
  check_ok(host_function<on_legacy>.try_call(legacy_stream, out));
  CHECK(to_host(out)[0] == 7);
  REQUIRE_CUDA(cudaStreamDestroy(blocking));
}

TEST_CASE_FIXTURE(with_stream, "pointers: a view is refused once its memory is freed") {
  set_debug("pointers");
  int* memory = nullptr;
  REQUIRE_CUDA(cudaMalloc(&memory, 256));
  const device_span<int> view(memory, 64);
  const auto use = [&](auto buffer) {
    return launch<work>.try_call(on, {1, 1}, buffer, trouble::none, 1);
  };
  check_ok(use(view));
  REQUIRE_CUDA(cudaFree(memory));
  check_refused(use(view), errc::invalid_pointer, "was freed after the view was made");
  const device_buffer<int> successor(64);  // It usually gets the same address.
  check_refused(use(view), errc::invalid_pointer, "was freed after the view was made");

  REQUIRE_CUDA(cudaMallocAsync(&memory, 256, on));
  const device_span<int> pooled(memory, 64);
  check_ok(use(pooled));
  synchronize(on);
  check_ok(use(pooled));
  REQUIRE_CUDA(cudaFreeAsync(memory, on));
  synchronize(on);
  check_refused(use(pooled), errc::invalid_pointer, "was freed after the view was made");
}

TEST_CASE_FIXTURE(with_stream,
                  "the modes add only marks to a capture, and break none beside them") {
  device_buffer<int> out(1), other(1);
  cudaStream_t beside = nullptr;
  REQUIRE_CUDA(cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking));
  set_debug("marks,sync,pointers,streams");
  CHECK(capture_and_run([&] {
          launch<work>(on, {1, 1}, out, trouble::none, 1);
          check_ok(launch<work>.try_call(beside, {1, 1}, other, trouble::none, 2));
          check_ok(host_function<launch_only>.try_call(beside, other));
          host_function<launch_only>(on, out);
          check_refused(try_synchronize(on), errc::unsupported, "while it is captured");
        }) == 5);
  CHECK(to_host(out)[0] == 6);
  CHECK(to_host(other)[0] == 6);
  REQUIRE_CUDA(cudaStreamDestroy(beside));
}

TEST_CASE("marks go on after a reset, in the same journal" * doctest::test_suite("faulting")) {
  set_debug("marks");
  for (int tag = 1; tag <= 2; ++tag) {
    {
      device_buffer<int> out(1);
      launch<work>(legacy_stream, {1, 1}, out, trouble::none, tag);
      CHECK(to_host(out)[0] == tag);
    }
    REQUIRE_CUDA(cudaDeviceReset());
  }
  CHECK(detail::newest_journal.load()->older == nullptr);
  doomed().check_named(trouble::write);
}
