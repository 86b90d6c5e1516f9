// Linked host functions: their checks, their device and their failures, on the stand-in driver.
#include <pthread.h>

#include <memory>
#include <stdexcept>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace linked_tests {

using namespace gantry;
using namespace gantry_test;

struct {
  int calls = 0, device = -1, n = 0;
  const void* data = nullptr;
  cudaStream_t on = nullptr;
} seen;

cudaError_t scale(float* data, cudaStream_t on, int n) {
  seen = {seen.calls + 1, fake_gpu::current()->ordinal, n, data, on};
  return cudaSuccess;
}

void pool(void*, const short* height, std::int64_t* out_height, void*) {
  *out_height = height != nullptr ? *height / 2 : 0;
}
template <class... Contracts>
using pool_signature =
    signature<in<"x", float, shape<"h", 4>, passed_as<void*>>, host<"h", const short, Contracts...>,
              host<"out_h", std::int64_t>, stream_slot>;

cudaError_t run_body(const std::function<cudaError_t()>& body, cudaStream_t) { return body(); }

status run_as_callee(stream on, const std::function<cudaError_t()>& body) {
  return host_function<run_body>.try_call(on, &body);
}

struct alignas(64) tile {
  int rows, columns;
};
double area(tile of, bool halve, float factor) {
  return of.rows * of.columns * (halve ? 0.5 : 1.0) * factor;
}
bool is_event(cudaEvent_t event) { return event != nullptr; }

TEST_CASE_FIXTURE(fake_driver, "a function type's stream is filled in, and its device is current") {
  set_device(0);
  float* data = allocate(8, 1);
  cudaStream_t second = stream(1);
  host_function<scale>(second, data, 8);
  CHECK((seen.device == 1 && seen.data == data && seen.on == second && seen.n == 8));
  CHECK(current()->ordinal == 0);
  CHECK(host_function<scale>.evidence() == evidence_level::types);
}

TEST_CASE_FIXTURE(fake_driver, "the caller's device is restored after a throw or a cudaSetDevice") {
  set_device(0);
  CHECK(!run_as_callee(stream(1), []() -> cudaError_t { throw 1; }).ok());
  CHECK(current()->ordinal == 0);
  for (const int device : {0, 1}) {
    check_ok(run_as_callee(stream(device), [&] {
      thread().contexts.back() = &devices[1 - device];
      return cudaSuccess;
    }));
    CHECK(thread().contexts == std::vector{&devices[0]});
  }
}

TEST_CASE_FIXTURE(fake_driver, "a later call in a primary context asks less, and refuses as much") {
  set_device(0);
  const device_span<float> near(allocate(8, 0), 8);
  const device_span<float> far(allocate(8, 1), 8);
  cudaStream_t on = stream(0);
  host_function<scale>(on, near, 8);
  host_function<scale>(stream(1), far, 8);
  CHECK((devices[0].retained == 0 && devices[1].retained == 0));
  calls.clear();
  host_function<scale>(on, near, 8);
  CHECK(calls == std::vector<std::string>{"cuCtxGetCurrent", "cuStreamGetCtx", "cuCtxGetCurrent"});
  check_refused(host_function<scale>.try_call(on, far, 8), errc::wrong_device, "is on device 1");
  check_refused(host_function<scale>.try_call(stream(1), near, 8), errc::wrong_device,
                "is on device 0");
}

TEST_CASE_FIXTURE(fake_driver, "a host function's buffers get the checks of a launch") {
  using sized = signature<inout<"data", float, shape<"n">, aligned<16>>, stream_slot,
                          scalar<"n", int, in_range<0, 64>>, returns<cudaError_t>>;
  constexpr auto call = host_function<scale, sized>;
  float* data = allocate(8);
  const auto on_host = std::make_unique<tile>();
  seen = {};
  check_refused(call.try_call(stream(), data, 9), errc::buffer_too_small,
                "scale: argument 1 'data' holds 8 elements, but n = 9 needs 9 (linked.cpp:");
  check_refused(call.try_call(stream(), data + 1, 4), errc::misaligned, "aligned to 16");
  check_refused(call.try_call(stream(1), data, 8), errc::wrong_device, "is on device 0");
  check_refused(call.try_call(stream(), data, 65), errc::invalid_value, "argument 2 'n' is 65");
  check_refused(call.try_call(stream(), reinterpret_cast<float*>(on_host.get()), 1),
                errc::invalid_pointer, "not GPU memory");
  CHECK(seen.calls == 0);
  check_ok(call.try_call(legacy_stream, device_span<float>(data, 8), 8));
  CHECK(seen.calls == 1);
}

TEST_CASE_FIXTURE(fake_driver, "a host parameter gives an extent its value, or takes a result") {
  constexpr auto call = host_function<pool, pool_signature<>>;
  const tensor_view<float, 2> x(allocate(24), {6, 4});
  short heights[] = {6, 7, -1};
  std::int64_t out_height = 0;
  calls.clear();
  check_ok(call.try_call(stream(), x, heights, named<"out_h">(&out_height)));
  CHECK(out_height == 3);
  CHECK(count("cuPointerGetAttributes") == 0);
  check_refused(call.try_call(stream(), x, &heights[1], &out_height), errc::shape_mismatch,
                "needs (h, 4) with h = 7");
  check_refused(call.try_call(stream(), x.data(), &heights[2], &out_height), errc::invalid_value,
                "negative size that h = -1");
  check_ok(
      host_function<pool, pool_signature<nullable>>.try_call(stream(), x, nullptr, &out_height));
  CHECK(out_height == 0);
}

TEST_CASE_FIXTURE(fake_driver, "a host parameter refuses what the host cannot read") {
  constexpr auto call = host_function<pool, pool_signature<>>;
  float* x = allocate(24);
  const auto height = std::make_unique<short>(6);
  std::int64_t out[2] = {};
  check_refused(call.try_call(stream(), x, allocate<short>(1), out), errc::invalid_pointer,
                "is device memory, but the function uses it on the host");
  check_refused(call.try_call(stream(), x, static_cast<short*>(nullptr), out), errc::null_pointer,
                "argument 2 'h' is null");
  auto* odd = reinterpret_cast<std::int64_t*>(reinterpret_cast<char*>(out) + 1);
  check_refused(call.try_call(stream(), x, height.get(), odd), errc::misaligned, "aligned to 8");
  for (const memory kind : {memory::pinned, memory::managed}) {
    allocations.push_back({reinterpret_cast<std::uintptr_t>(height.get()), 2, 0, kind});
    check_ok(call.try_call(stream(), x, height.get(), out));
    allocations.pop_back();
  }
  calls.clear();
  check_ok(call.try_call(stream(), unchecked(x), unchecked(height.get()), out));
  CHECK(count("cuPointerGetAttributes") == 0);

  using launcher = decltype(call);
  static_assert(accepts<launcher, float*, const short*, std::int64_t*>);
  static_assert(!accepts<launcher, float*, short*, const std::int64_t*>);
  static_assert(!accepts<launcher, float*, int*, std::int64_t*>);
  static_assert(!accepts<launcher, float*, short, std::int64_t*>);
  static_assert(!accepts<launcher, float*, std::nullptr_t, std::int64_t*>);
  static_assert(!accepts<launcher, float*, device_ptr<short>, std::int64_t*>);
}

TEST_CASE_FIXTURE(fake_driver, "a function with no buffer or stream makes no CUDA call") {
  CHECK(host_function<area>(legacy_stream, {3, 4}, true, 2.0) == 12);
  CHECK(host_function<area>.try_call(per_thread_stream, {3, 4}, false, 1).value() == 12);
  CHECK(host_function<is_event>(legacy_stream, somewhere<CUevent_st>()));
  CHECK(calls.empty());
}

TEST_CASE("with no driver, a wrong argument is still the error that is reported") {
  const detail::driver_table none(nullptr);
  detail::active_driver.store(&none);
  check_refused(host_function<scale>.try_call(legacy_stream, nullptr, narrow(1L << 40)),
                errc::invalid_value, "does not fit");
  check_refused(host_function<scale>.try_call(legacy_stream, nullptr, 1), errc::no_driver, "");
  detail::active_driver.store(nullptr);
}

TEST_CASE_FIXTURE(fake_driver, "a failing code or an exception becomes the error") {
  const status failed =
      run_as_callee(stream(), [] { return thread().pending = cudaErrorNotReady; });
  check_refused(failed, errc::cuda_failure, "run_body: returned error 600");
  CHECK(failed.cuda_code() == cudaErrorNotReady);
  CHECK(thread().pending == cudaSuccess);
  check_refused(run_as_callee(stream(), []() -> cudaError_t { throw std::logic_error("why"); }),
                errc::callee_threw, "run_body: threw: why (linked.cpp:");
  const auto inner = [&] { return host_function<scale>(stream(), somewhere(), 1), cudaSuccess; };
  check_refused(run_as_callee(stream(), inner), errc::invalid_pointer, "scale: argument 1 is");
}

TEST_CASE_FIXTURE(fake_driver, "the caller's pending error is neither blamed nor lost") {
  set_device(0);
  thread().pending = cudaErrorInvalidDevice;
  check_ok(run_as_callee(stream(), [] { return cudaSuccess; }));
  check_refused(run_as_callee(stream(), [] { return cudaErrorNotReady; }), errc::cuda_failure,
                "600");
  CHECK(thread().pending == cudaErrorInvalidDevice);

  for (const bool returns_it : {true, false}) {
    thread().pending = cudaErrorInvalidDevice;
    const status taken = run_as_callee(stream(), [&] {
      const cudaError_t last = std::exchange(thread().pending, cudaSuccess);
      return returns_it ? last : cudaSuccess;
    });
    check_refused(taken, errc::earlier_error, "which earlier work had left pending");
    CHECK(taken.cuda_code() == cudaErrorInvalidDevice);
  }
}

TEST_CASE_FIXTURE(fake_driver, "a thread may exit inside a host function") {
  const auto body = [](void*) -> void* {
    static_cast<void>(run_as_callee(legacy_stream, []() -> cudaError_t { pthread_exit(&seen); }));
    return nullptr;
  };
  pthread_t worker = {};
  void* left = nullptr;
  REQUIRE(pthread_create(&worker, nullptr, body, nullptr) == 0);
  pthread_join(worker, &left);
  CHECK(left == &seen);
}

TEST_CASE("a recorder checks and keeps a host call, and does not run it") {
  recorder dry;
  const short height = 6;
  std::int64_t out_height = -1;
  constexpr auto call = host_function<pool, pool_signature<>>;
  call(dry.stream(), device_span<float>(somewhere(), 24), &height, &out_height);
  check_refused(
      call.try_call(dry.stream(), device_span<float>(somewhere(), 23), &height, &out_height),
      errc::buffer_too_small, "h = 6 needs 24");
  CHECK(host_function<area>(dry.stream(), {3, 4}, true, 2.0) == 0);
  CHECK(out_height == -1);
  REQUIRE(dry.launches().size() == 2);
  CHECK(dry.launches()[0].kernel() == "linked_tests::pool");
  CHECK(dry.launches()[0].argument<const short*>(2) == &height);
  CHECK(dry.launches()[1].argument<float>(3) == 2);
}

}  // namespace linked_tests
