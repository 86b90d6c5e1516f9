// Kernel parameters that are spans or mdspans.
#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <span>

#include "support.hpp"
#include "support/fake_driver.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct with_floats {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  float* data = gpu.allocate(64);

  /// What the kernel received is left in `received`.
  template <class Span, class Argument>
  status pass(Argument&& argument, Span& received) {
    gpu.kernel(any_kernel<Span>);
    gpu.on_launch = [&](void** values) { received = *static_cast<Span*>(values[0]); };
    return launch<any_kernel<Span>>.try_call(on, {1, 32}, argument);
  }
};

TEST_CASE_TEMPLATE("a span parameter takes views, and host memory is refused", Span,
                   std::span<float>, cuda::std::span<float>) {
  with_floats fixture;
  float* data = fixture.data;
  Span got;
  check_ok(fixture.pass(device_span<float>(data + 1, 9), got));
  CHECK(got.data() == data + 1);
  CHECK(got.size() == 9);
  check_ok(fixture.pass(tensor_view<float, 2>(data, {3, 4}), got));
  CHECK(got.size() == 12);
  check_ok(fixture.pass(Span(data, 64), got));
  check_ok(fixture.pass(Span(), got));
  check_ok(launch<any_kernel<Span>>.try_call(fixture.on, {1, 32}, {data, 5}));
  CHECK(got.size() == 5);

  check_refused(fixture.pass(Span(data, 65), got), errc::buffer_too_small,
                "argument 1 spans 65 elements");
  check_refused(fixture.pass(tensor_view<float, 1>(data, {4}, {2}), got), errc::shape_mismatch,
                "dense");
  std::vector<float> host(8);
  check_refused(fixture.pass(host, got), errc::invalid_pointer, "not GPU memory");
  check_ok(fixture.pass(unchecked(Span(host)), got));
  CHECK(got.data() == host.data());
  static_assert(!accepts<launcher<void(Span)>, float*>);
  static_assert(!accepts<launcher<void(Span)>, device_ptr<float>>);
  static_assert(!accepts<launcher<void(Span)>, device_span<const float>>);
  static_assert(!accepts<launcher<void(Span)>, device_span<int>>);
}

TEST_CASE_FIXTURE(with_floats, "a span of fixed length needs that many elements") {
  cuda::std::span<const float, 4> got(data, 4);
  check_ok(pass(device_span<float>(data + 8, 4), got));
  CHECK(got.data() == data + 8);
  check_refused(pass(device_span<float>(data, 3), got), errc::buffer_too_small, "holds 3 elements");
}

TEST_CASE_FIXTURE(with_floats, "an mdspan parameter takes a tensor view that fits its layout") {
  using extents = cuda::std::extents<int, cuda::std::dynamic_extent, 4>;
  cuda::std::mdspan<float, extents> dense;
  check_ok(pass(tensor_view<float, 2>(data, {3, 4}), dense));
  CHECK(dense.extent(0) == 3);
  CHECK(dense.data_handle() == data);
  const tensor_view<float, 2> padded(data, {3, 4}, {8, 1});
  check_refused(pass(padded, dense), errc::shape_mismatch, "dense");
  check_refused(pass(tensor_view<float, 2>(data, {3, 5}), dense), errc::shape_mismatch,
                "needs (_, 4)");
  check_refused(pass(decltype(dense)(data, 17), dense), errc::buffer_too_small, "spans 68");
  float host[4] = {};
  check_refused(pass(decltype(dense)(host, 1), dense), errc::invalid_pointer, "not GPU memory");

  cuda::std::mdspan<float, extents, cuda::std::layout_stride> strided;
  check_ok(pass(padded, strided));
  CHECK(strided.stride(0) == 8);
  check_refused(pass(tensor_view<float, 2>(data + 8, {3, 4}, {-4, 1}), strided),
                errc::shape_mismatch, "cannot hold");
  cuda::std::mdspan<float, cuda::std::dextents<signed char, 1>> narrow;
  check_refused(pass(device_span<float>(gpu.allocate(200), 200), narrow), errc::shape_mismatch,
                "cannot hold");
  static_assert(!accepts<launcher<void(cuda::std::mdspan<float, extents, cuda::std::layout_left>)>,
                         tensor_view<float, 2>>);
}

TEST_CASE_FIXTURE(with_recorder, "a field with no path gives contracts to a span") {
  using sized =
      signature<scalar<"x", std::span<const float>, field<in<"x", float, shape<"n">, aligned<16>>>>,
                scalar<"n", int>>;
  check_ok(described<sized>.try_call(on, {1, 32}, span<float>(8), 8));
  check_refused(described<sized>.try_call(on, {1, 32}, span<float>(8), 9), errc::buffer_too_small,
                "argument 1 'x' holds 8");
  check_refused(described<sized>.try_call(on, {1, 32}, std::span(address<float>(4), 8), 8),
                errc::misaligned, "'x'");
}

int total(std::span<const int> sizes) { return sizes[0] + sizes[1]; }

TEST_CASE("a host function's span is of host memory") {
  const std::vector<int> sizes = {3, 4};
  CHECK(host_function<total>(legacy_stream, sizes) == 7);
  CHECK(host_function<total>(legacy_stream, {{1, 2}}) == 3);
  static_assert(!accepts<decltype(host_function<total>), device_span<int>>);
}

TEST_CASE_FIXTURE(with_recorder, "a field with no path keeps what the span's type demands") {
  using four =
      signature<scalar<"x", std::span<float, 4>, field<inout<"x", float, aligned<16>, no_alias>>>>;
  check_ok(described<four>.try_call(on, {1, 32}, span<float>(4)));
  check_refused(described<four>.try_call(on, {1, 32}, span<float>(3)), errc::buffer_too_small,
                "holds 3");

  using grid = cuda::std::mdspan<float, cuda::std::dextents<int, 2>>;
  using wide = signature<scalar<"x", grid, field<in<"x", float, shape<4, 8>>>>>;
  check_ok(described<wide>.try_call(on, {1, 32}, grid(address<float>(), 4, 8)));
  check_refused(described<wide>.try_call(on, {1, 32}, grid(address<float>(), 8, 4)),
                errc::shape_mismatch, "(8, 4)");
}

struct own_span {
  using element_type = float;
  static constexpr std::size_t extent = 1;
  float* first;

  // As `__device__` members are to the host.
  static float* data() { std::abort(); }
  static std::size_t size() { std::abort(); }
  static std::size_t size_bytes() { std::abort(); }
};

TEST_CASE_FIXTURE(with_recorder, "a user's own span type stays opaque, and a null mdspan passes") {
  check_ok(launch<any_kernel<own_span>>.try_call(on, {1, 32}, own_span{}));
  using optional = cuda::std::mdspan<float, cuda::std::dextents<int, 1>>;
  check_ok(launch<any_kernel<optional>>.try_call(on, {1, 32}, optional(nullptr, 8)));
}

}  // namespace
