// Pointers against what the driver knows of them, on a stand-in with two devices.
#include <gantry/impl/check/arguments.hpp>
#include <random>

#include "support/fake_driver.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct with_memory {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();

  with_memory() {
    gpu.kernel(negate);
    gpu.kernel(takes<const float*>);
  }
  template <class Buffer>
  status read(const Buffer& buffer) {
    return launch<takes<const float*>>.try_call(on, one_warp, buffer);
  }
  template <class Buffer>
  status read(const Buffer& buffer, int n) {
    return launch<negate, negate_signature>.try_call(on, one_warp, buffer, unchecked(somewhere()),
                                                     n);
  }
};

TEST_CASE_FIXTURE(with_memory, "host, truncated and freed pointers are refused") {
  float* good = gpu.allocate(256);
  float* freed = gpu.allocate(256);
  gpu.free(freed);
  const float object = 0;
  const auto cut = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(good));
  check_refused(read(&object), errc::invalid_pointer, "host pointer, or was freed");
  check_refused(read(freed), errc::invalid_pointer, "argument 1 is 0x2000");
  check_refused(read(freed), errc::invalid_pointer, "with new or malloc");
  check_refused(read(reinterpret_cast<float*>(cut)), errc::invalid_pointer, "cut to 32 bits");
  check_refused(read(device_span<float>(freed, 4)), errc::invalid_pointer, "not GPU memory");
  CHECK(gpu.launches.empty());
  check_ok(read(good));
  CHECK(gpu.launches.size() == 1);
}

TEST_CASE_FIXTURE(with_memory, "valid pointers that the driver does not know pass") {
  float* first = gpu.allocate(256);
  const float host = 0;
  check_ok(read(first + 256));
  check_ok(read(nullptr));
  check_ok(read(device_span<const float>(&host, 0)));
  check_ok(read(&host, 0));
  check_ok(read(unchecked(&host)));
  check_refused(read(first + 256, 1), errc::invalid_pointer, "not GPU memory");
  check_refused(read(first + 257), errc::invalid_pointer, "not GPU memory");

  on = gpu.stream(0, true);
  check_ok(read(&host, 1));
  gpu.devices[1].reads_pageable = true;
  on = gpu.stream(1);
  check_ok(read(&host, 1));
}

TEST_CASE_FIXTURE(with_memory, "a raw pointer is as long as the rest of its allocation") {
  float* first = gpu.allocate(256);
  check_ok(read(first + 128, 128));
  check_refused(read(first + 128, 256), errc::buffer_too_small,
                "'src' holds 128 elements, but n = 256 needs 256");
  check_refused(read(device_ptr<float>(first), 257), errc::buffer_too_small, "holds 256 elements");
  check_refused(read(device_span<float>(first, 300)), errc::buffer_too_small,
                "spans 300 elements, but its allocation ends after 256");
  check_refused(read(device_span<float>(first, SIZE_MAX)), errc::buffer_too_small, "or more");

  gpu.kernel(takes<void*>);
  check_refused(described<out<"workspace", void, bytes<1025>>>.try_call(on, one_warp, first),
                errc::buffer_too_small, "holds 1024 bytes, but its descriptor needs 1025");
}

TEST_CASE_FIXTURE(with_memory, "a negative stride reaches back into the allocation") {
  float* first = gpu.allocate(256);
  check_ok(read(tensor_view<float, 1>(first + 255, {256}, {-1})));
  check_refused(read(tensor_view<float, 1>(first + 254, {256}, {-1})), errc::buffer_too_small,
                "reaches 1020 bytes back, but its allocation begins 1016 bytes before it");
}

TEST_CASE_FIXTURE(with_memory, "adjacent mappings make one buffer, but adjacent mallocs do not") {
  for (const memory kind : {memory::mapped, memory::pinned, memory::device}) {
    float* first = gpu.allocate(1024, 0, kind);
    gpu.allocate(1024, 0, kind, true);
    CHECK(read(first, 2048).ok() == (kind != memory::device));
    CHECK(read(tensor_view<float, 1>(first + 2047, {2048}, {-1})).ok() == (kind != memory::device));
    check_refused(read(first, 2049), errc::buffer_too_small, "needs 2049");
  }
}

TEST_CASE("property: the predicate for usual arguments accepts only what the full check accepts") {
  using checked =
      signature<in<"a", float, shape<"n", "2*m">, aligned<8>>,
                in<"b", float, shape<"_", "m">, index32>, in<"c", void, bytes<"4*n*m">, nullable>,
                scalar<"n", long>, scalar<"m", long>>;
  fake_driver gpu;
  gpu.set_device(0);
  const detail::device_facts device;
  detail::destination place(gpu.stream());
  place.device = &device;
  const detail::callee target = {[](const detail::callee&) { return std::string(); }};
  std::mt19937_64 random(5);  // NOLINT(bugprone-random-generator-seed)
  const auto any_of = [&](std::initializer_list<long> all) {
    return all.begin()[random() % all.size()];
  };
  const auto size = [&] {
    return any_of({-2, -1, 0, 1, 2, 2, 4, 4, 8, 1L << 31, 1L << 32, 1L << 62});
  };
  float* const starts[] = {gpu.allocate(16), gpu.allocate(1L << 33), gpu.allocate(16, 1),
                           somewhere(), nullptr};

  int accepted = 0;
  for (int round = 0; round < 20000; ++round) {
    float* start = starts[random() % 5];
    if (start != nullptr) start += any_of({0, 0, 1, 8, 16});
    const tensor_view<float, 2> dense(start, {size(), size()});
    const tensor_view<float, 2> strided(start, {size(), size()}, {size(), 1});
    const detail::buffer_argument flat[] = {argument_of(device_ptr<float>(start)),
                                            argument_of(unchecked(start)),
                                            argument_of(device_span<float>(start, size()))};
    const detail::buffer_argument* forms[] = {&argument_of(dense), &argument_of(strided), flat,
                                              flat + 1, flat + 2};
    auto* buffer = const_cast<detail::buffer_argument*>(forms[random() % 5]);
    detail::number_argument n = {}, m = {};
    n.bits = detail::bits_of(size());
    m.bits = detail::bits_of(size());
    void* arguments[] = {buffer, buffer, buffer, &n, &m};
    const detail::call made = {target, detail::description_of<checked>, arguments, {}};
    const detail::dimension_values values(made);
    CHECK(
        detail::check_arguments(detail::make_call<checked>(target, arguments, {}), place).code() ==
        detail::check_each_argument(made, place).code());
    for (int i = 0; i < 3; ++i) {
      if (!detail::is_usual_buffer(made.signature.parameters[i], *buffer, 0, values) ||
          !detail::has_declared_shape(made.signature.parameters[i], *buffer, values)) {
        continue;
      }
      ++accepted;
      check_ok(detail::check_buffer(made, i, place, values));
    }
  }
  CHECK(accepted > 3000);
}

TEST_CASE_FIXTURE(with_memory, "another device's memory must be reachable") {
  const device_span<float> other(gpu.allocate(8, 1), 8);
  check_refused(read(other), errc::wrong_device, "is on device 1, but the stream is on device 0");
  check_ok(read(gpu.allocate(8, 1, memory::managed)));
  check_ok(read(gpu.allocate(8, 1, memory::pinned)));
  gpu.devices[0].reaches_peer = true;
  check_ok(read(other));
  check_refused(read(other.data(), 9), errc::buffer_too_small, "holds 8");
}

TEST_CASE_FIXTURE(with_memory, "a view asks the driver once, and a raw pointer at each launch") {
  float* first = gpu.allocate(8);
  const device_span<float> span(first, 8);
  const device_span<const float> readonly = span;
  check_ok(read(span));
  check_ok(read(readonly));
  check_ok(read(unchecked(first)));
  CHECK(gpu.count("cuPointerGetAttributes") == 1);
  check_ok(read(first));
  check_ok(read(first));
  CHECK(gpu.count("cuPointerGetAttributes") == 3);
}

TEST_CASE_FIXTURE(with_memory, "a view that got no answer asks again at launch") {
  gpu.failing_call = gpu.calls.size();
  const device_ptr<float> early(gpu.allocate(8));
  check_ok(read(early, 8));
  check_refused(read(early, 9), errc::buffer_too_small, "holds 8");
}

TEST_CASE_FIXTURE(with_memory, "a device_buffer frees its memory exactly once") {
  {
    device_buffer<float> first(8);
    device_buffer<float> second = std::move(first);
    check_refused(read(second, 9), errc::buffer_too_small, "holds 8");
    second = device_buffer<float>(16);
    CHECK(second.size() == 16);
    CHECK(gpu.allocations.size() == 1);
    CHECK(device_buffer<float>(0).data() == nullptr);
  }
  CHECK(gpu.allocations.empty());
  CHECK(gpu.count("cudaFree") == 2);

  check_refused(device_buffer<float>::try_allocate(-1), errc::invalid_value, "cannot hold -1");
  check_refused(device_buffer<float>::try_allocate(SIZE_MAX / 4 + 2), errc::invalid_value, "hold");
  check_refused(device_buffer<char>::try_allocate(1L << 40), errc::cuda_failure, "no room");
  CHECK_THROWS_AS(device_buffer<char>(1L << 40), error);
  CHECK(fake_gpu::thread().pending == cudaSuccess);
}

}  // namespace
