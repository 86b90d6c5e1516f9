// Buffers that may share no memory.
#include <random>
#include <set>

#include "support.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_recorder, "no_alias compares what the kernel uses of each buffer") {
  using copy = signature<out<"y", float, shape<"n">, no_alias>,
                         in<"x", float, shape<"n">, nullable>, scalar<"n", int>>;
  const auto call = [&](const auto& x, int n) {
    return described<copy>.try_call(on, {1, 32}, span<float>(100), x, n);
  };
  check_ok(call(span<float>(100, 40), 10));
  check_ok(call(nullptr, 10));
  check_ok(call(span<float>(100), 0));
  check_refused(call(span<float>(100, 36), 10), errc::invalid_pointer,
                "argument 1 'y' overlaps argument 2 'x', but is declared no_alias");
  check_refused(call(address<float>(36), 10), errc::invalid_pointer, "overlaps");
}

using any_layout = strides<"_", "_", "_">;
using strided =
    signature<out<"y", float, any_layout, no_alias>, in<"x", std::uint16_t, any_layout>>;

TEST_CASE_FIXTURE(with_recorder,
                  "slices of one tensor may interleave, but a broadcast output is refused") {
  const auto slice = [](std::ptrdiff_t part) {
    return tensor_view<std::uint16_t, 3>(address<std::uint16_t>() + 2048 * part, {4096, 16, 128},
                                         {3 * 2048, 128, 1});
  };
  const tensor_view<float, 3> first(address<float>(), {4096, 16, 64}, {3 * 1024, 64, 1});
  check_ok(described<strided>.try_call(on, {1, 32}, first, slice(1)));
  check_refused(described<strided>.try_call(on, {1, 32}, first, slice(3)), errc::invalid_pointer,
                "overlaps");
  const tensor_view<float, 3> broadcast(address<float>(1 << 28), {4, 2, 8}, {8, 0, 1});
  check_refused(described<strided>.try_call(on, {1, 32}, broadcast, slice(1)),
                errc::invalid_pointer, "make its elements overlap");
}

template <class T>
tensor_view<T, 3> random_tensor(std::mt19937& random, std::multiset<std::uintptr_t>& bytes) {
  const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
  const tensor_view<T, 3> view(address<T>(4096) + below(60),
                               {1 + below(3), 1 + below(3), 1 + below(3)},
                               {below(41) - 10, below(21) - 5, below(9) - 2});
  for (int i = 0; i < 27; ++i) {
    if (i / 9 >= view.extent(0) || i / 3 % 3 >= view.extent(1) || i % 3 >= view.extent(2)) continue;
    const T* element =
        view.data() + i / 9 * view.stride(0) + i / 3 % 3 * view.stride(1) + i % 3 * view.stride(2);
    for (std::size_t byte = 0; byte < sizeof(T); ++byte)
      bytes.insert(reinterpret_cast<std::uintptr_t>(element) + byte);
  }
  return view;
}

TEST_CASE_FIXTURE(with_recorder,
                  "property: no_alias refuses exactly the tensors that share a byte") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  const std::size_t rounds = 5000;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::multiset<std::uintptr_t> written, read;
    const auto y = random_tensor<float>(random, written);
    const auto x = random_tensor<std::uint16_t>(random, read);
    bool is_shared = false;
    for (const std::uintptr_t byte : written)
      is_shared |= written.count(byte) + read.count(byte) > 1;
    REQUIRE(described<strided>.try_call(on, {1, 32}, y, x).ok() == !is_shared);
  }
  CHECK(dry.launches().size() > rounds / 4);
  CHECK(dry.launches().size() < rounds * 3 / 4);
}

}  // namespace
