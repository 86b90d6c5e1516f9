// Buffers against their declared shapes, strides, sizes and alignment.
#include <random>

#include "support/stand_ins.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

/// Launches a stand-in with these parameters on a recorder.
template <class... Parameters, class... Given>
status dry_run(const Given&... given) {
  recorder dry;
  return described<Parameters...>.try_call(dry.stream(), one_warp, given...);
}

device_span<float> span_of(std::int64_t length) { return {somewhere(), length}; }

using n_int = scalar<"n", int>;

TEST_CASE("a short buffer is refused with both sizes") {
  recorder dry;
  const auto run = launch<negate, negate_signature>;
  check_ok(run.try_call(dry.stream(), one_warp, span_of(256), span_of(300), 256));
  const status outcome = run.try_call(dry.stream(), one_warp, span_of(256), span_of(128), 256);
  CHECK(outcome.message() ==
        "gantry: gantry_test::negate: argument 2 'dst' holds 128 elements, but n = 256 needs 256 "
        "(extents.cpp:" +
            std::to_string(outcome.line()) + ")");
  CHECK(dry.launches().size() == 1);
}

TEST_CASE("a workspace is measured in bytes") {
  using workspace = inout<"workspace", void, bytes<"8 * 32*n">>;
  check_ok(dry_run<workspace, n_int>(span_of(256), 4));
  check_refused(dry_run<workspace, n_int>(span_of(255), 4), errc::buffer_too_small,
                "'workspace' holds 1020 bytes, but n = 4 needs 1024");
  check_refused(dry_run<in<"x", float, bytes<16>>>(device_span<float>(somewhere(), 3)),
                errc::buffer_too_small, "holds 12 bytes, but its descriptor needs 16");
}

TEST_CASE("a tensor view must have the declared shape") {
  using nhwc = in<"x", float, shape<"n", 14, 14, 1024>>;
  using view = tensor_view<float, 4>;
  check_ok(dry_run<nhwc, n_int>(view(somewhere(), {4, 14, 14, 1024}), 4));
  check_refused(dry_run<nhwc, n_int>(view(somewhere(), {4, 1024, 14, 14}), 4), errc::shape_mismatch,
                "has shape (4, 1024, 14, 14), but needs (n, 14, 14, 1024) with n = 4");
  check_refused(dry_run<nhwc, n_int>(view(somewhere(), {5, 14, 14, 1024}), 4), errc::shape_mismatch,
                "with n = 4");
  check_ok(dry_run<in<"x", float, shape<"_", 14, 14, "_">>>(view(somewhere(), {9, 14, 14, 3})));
}

TEST_CASE("a described buffer is dense unless it declares strides") {
  using view = tensor_view<float, 2>;
  const view transposed(somewhere(), {4, 8}, {1, 4});
  const view sliced(somewhere(), {4, 8}, {16, 1});
  check_refused(dry_run<in<"x", float, shape<4, 8>>>(transposed), errc::shape_mismatch,
                "has shape (4, 8) and strides (1, 4), but needs dense strides (8, 1)");
  check_refused(dry_run<in<"x", float>>(sliced), errc::shape_mismatch, "strides (16, 1)");
  check_ok(dry_run<in<"x", float>>(view(somewhere(), {1, 8}, {999, 1})));
  check_ok(dry_run<in<"x", float>>(view(somewhere(), {0, 8}, {3, 3})));
  check_ok(dry_run<in<"x", float, strides<"_", "_">>>(transposed));

  using padded = in<"x", float, shape<4, 8>, strides<"n", 1>>;
  check_ok(dry_run<padded, n_int>(sliced, 16));
  check_refused(dry_run<padded, n_int>(sliced, 8), errc::shape_mismatch,
                "but needs strides (n, 1) with n = 8");
  check_ok(dry_run<padded, n_int>(span_of(56), 16));
  check_refused(dry_run<padded, n_int>(span_of(55), 16), errc::buffer_too_small, "n = 16 needs 56");

  recorder dry;
  check_ok(launch<takes<float*>>.try_call(dry.stream(), one_warp, transposed));
}

TEST_CASE("tensor views must agree on a dimension that no parameter gives") {
  using a = in<"a", float, shape<"2*m", "k">>;
  using b = in<"b", float, shape<"k", "m">>;
  using view = tensor_view<float, 2>;
  check_ok(dry_run<a, b>(view(somewhere(), {6, 5}), view(somewhere(), {5, 3})));
  check_refused(dry_run<a, b>(view(somewhere(), {6, 5}), view(somewhere(), {4, 3})),
                errc::shape_mismatch, "(k, m) with m = 3 (from 'a'), k = 5 (from 'a')");
  check_refused(dry_run<a, b>(view(somewhere(), {7, 5}), somewhere()), errc::shape_mismatch, "2*m");
  check_refused(dry_run<a, b>(span_of(29), view(somewhere(), {5, 3})), errc::buffer_too_small,
                "holds 29 elements, but m = 3 (from 'b'), k = 5 (from 'b') need 30");
  check_ok(dry_run<a, b>(span_of(1), span_of(100)));

  using flat = in<"flat", float, shape<"k*m">>;
  check_refused(
      dry_run<flat, b>(tensor_view<float, 1>(somewhere(), {16}), view(somewhere(), {5, 3})),
      errc::shape_mismatch, "argument 1 'flat' has shape (16)");
}

TEST_CASE("null passes only where it is allowed or the buffer is empty") {
  float* null = nullptr;
  using needed = in<"x", float, shape<"n">>;
  using optional = in<"x", float, shape<"n">, nullable>;
  check_refused(dry_run<needed, n_int>(null, 1), errc::null_pointer, "'x' is null");
  check_refused(dry_run<in<"x", float>>(null), errc::null_pointer, "nullable");
  check_ok(dry_run<needed, n_int>(null, 0));
  check_ok(dry_run<in<"x", float>>(device_span<float>()));
  check_ok(dry_run<in<"x", void, bytes<"n">>, n_int>(null, 0));
  check_ok(dry_run<in<"x", float, shape<"_", "n">>, n_int>(null, 0));
  check_ok(dry_run<optional, n_int>(nullptr, 5));
  check_ok(dry_run<optional, n_int>(null, -1));
  check_refused(dry_run<optional, n_int>(span_of(4), 5), errc::buffer_too_small, "holds 4");
}

TEST_CASE("negative sizes are refused, and never cancel") {
  using square = in<"x", float, shape<"n*n">>;
  check_refused(dry_run<square, n_int>(span_of(9), -3), errc::invalid_value, "n = -3");
  check_refused(dry_run<in<"x", float>>(span_of(-1)), errc::invalid_value, "negative size, -1");
  check_refused(dry_run<in<"x", float>>(tensor_view<float, 2>(somewhere(), {-2, -2})),
                errc::invalid_value, "negative size");
}

TEST_CASE("a misaligned buffer is refused with the remainder") {
  using vectorised = in<"x", float, aligned<16>>;
  check_ok(dry_run<vectorised>(somewhere() + 4));
  check_refused(dry_run<vectorised>(device_span<float>(somewhere() + 1, 8)), errc::misaligned,
                "must be aligned to 16 bytes; the remainder is 4");
  check_refused(dry_run<vectorised>(unchecked(somewhere() + 1)), errc::misaligned, "16 bytes");
  check_ok(dry_run<vectorised>(device_span<float>(somewhere() + 1, 0)));

  recorder dry;
  auto* odd = reinterpret_cast<float4*>(somewhere() + 2);
  check_refused(launch<takes<float4*>>.try_call(dry.stream(), one_warp, odd), errc::misaligned,
                "the remainder is 8");
  check_ok(launch<takes<float4*>>.try_call(dry.stream(), one_warp, unchecked(odd)));
}

TEST_CASE("index32 allows 2^31 elements and no more") {
  constexpr std::int64_t limit = std::int64_t{1} << 31;
  using small = in<"x", float, index32>;
  using shaped = in<"x", float, shape<"n">, index32>;
  using n_long = scalar<"n", std::int64_t>;
  check_ok(dry_run<small>(span_of(limit)));
  check_refused(dry_run<small>(span_of(limit + 1)), errc::invalid_value, "2147483649 elements");
  check_refused(dry_run<shaped, n_long>(somewhere(), limit + 1), errc::invalid_value, "32 bits");
  check_ok(dry_run<shaped, n_long>(span_of(limit * 2), 100));
  check_refused(dry_run<in<"x", float, strides<"_", 1>, index32>>(
                    tensor_view<float, 2>(somewhere(), {2, 2}, {limit, 1})),
                errc::invalid_value, "2147483650 elements");
}

std::int64_t edgy_size(std::mt19937_64& random) {
  if (random() % 3 == 0) return static_cast<std::int64_t>(random() % 4);
  return static_cast<std::int64_t>(((std::uint64_t{1} << (random() % 63)) + random() % 3 - 1));
}

/// Exact up to 2^63, and above it only large.
detail::wide_int capped(detail::wide_int value) {
  return value > INT64_MAX ? detail::wide_int{1} << 63 : value;
}

TEST_CASE("property: a product of extents never wraps") {
  std::mt19937_64 random(3);  // NOLINT(bugprone-random-generator-seed)
  using buffer = in<"x", float, shape<"3*a", "b*c">>;
  int refused = 0;
  for (int i = 0; i < 20000; ++i) {
    const std::int64_t a = edgy_size(random), b = edgy_size(random);
    const auto c = static_cast<std::uint64_t>(edgy_size(random)) * (1 + random() % 3);
    const detail::wide_int needed = capped(capped(capped(detail::wide_int{3} * a) * b) * capped(c));
    const detail::wide_int near = needed + static_cast<int>(random() % 3) - 1;
    const std::int64_t held =
        near >= 0 && near < INT64_MAX ? static_cast<std::int64_t>(near) : edgy_size(random);
    const status outcome = dry_run<buffer, scalar<"a", std::int64_t>, scalar<"b", std::int64_t>,
                                   scalar<"c", std::uint64_t>>(span_of(held), a, b, c);
    INFO(a, " ", b, " ", c, " ", held);
    REQUIRE(outcome.code() == (held >= needed ? errc::ok : errc::buffer_too_small));
    refused += outcome.ok() ? 0 : 1;
  }
  CHECK((refused > 5000 && refused < 15000));
}

TEST_CASE("property: the footprint of a strided view never wraps") {
  std::mt19937_64 random(4);  // NOLINT(bugprone-random-generator-seed)
  const auto stride = [&] { return edgy_size(random) * (random() % 2 == 0 ? 1 : -1); };
  for (int i = 0; i < 20000; ++i) {
    const tensor_view<float, 3> view(nullptr,
                                     {edgy_size(random), edgy_size(random), edgy_size(random)},
                                     {stride(), stride(), stride()});
    detail::wide_int ahead = 1, behind = 0;
    bool empty = false;
    for (int axis = 0; axis < 3; ++axis) {
      const detail::wide_int step = detail::wide_int{view.extent(axis) - 1} * view.stride(axis);
      (step < 0 ? behind : ahead) += step < 0 ? -step : step;
      empty = empty || view.extent(axis) == 0;
    }
    const auto expected = [&](detail::wide_int exact) {
      return empty ? 0 : static_cast<std::int64_t>(std::min<detail::wide_int>(exact, INT64_MAX));
    };
    REQUIRE(argument_of(view).span.ahead == expected(ahead));
    REQUIRE(argument_of(view).span.behind == expected(behind));
  }
}

}  // namespace
