// Numbers reach a kernel whole, or the launch is refused.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <utility>

#include "support/stand_ins.hpp"

namespace {

using namespace gantry_test;
using gantry::errc;

/// What a kernel that takes a `T` receives for a narrowed value.
template <class T, class Given>
gantry::result<T> narrowed(Given value) {
  gantry::recorder dry;
  gantry::status outcome =
      gantry::launch<takes<T>>.try_call(dry.stream(), one_warp, gantry::narrow(value));
  if (!outcome.ok()) return outcome;
  return dry.launches()[0].template argument<T>(1);
}

template <class T>
bool same_bits(T a, T b) {
  return gantry::detail::bits_of(a) == gantry::detail::bits_of(b);
}

/// Mostly within a few steps of a power of two, where conversions change their answer.
std::uint64_t edgy_bits(std::mt19937_64& random) {
  const std::uint64_t near = (std::uint64_t{1} << (random() % 64)) + random() % 5 - 2;
  const std::uint64_t bits = random() % 4 == 0 ? random() >> (random() % 64) : near;
  return random() % 2 == 0 ? bits : 0 - bits;
}

/// Any double, or one beside a rounding tie or the largest value of a narrower format.
double edgy_double(std::mt19937_64& random) {
  if (random() % 4 == 0) return __builtin_bit_cast(double, random());
  const int precisions[] = {8, 11, 24};
  const int exponents[] = {-150, -133, -126, -25, -14, 0, 7, 15, 31, 63, 127};
  const int digits = precisions[random() % 3] + 1;
  const std::uint64_t lead = std::uint64_t{1} << (digits - 1);
  const std::uint64_t mantissa = lead | (random() % 2 == 0 ? lead - 1 : random() % lead);
  const int exponent = exponents[random() % 11] + static_cast<int>(random() % 3) - 1;
  double value = std::ldexp(static_cast<double>(mantissa), exponent - digits + 1);
  if (random() % 2 == 0) value = std::nextafter(value, random() % 2 == 0 ? 0.0 : HUGE_VAL);
  return random() % 2 == 0 ? value : -value;
}

template <class To, class From>
gantry::detail::conversion convert(From value) {
  using namespace gantry::detail;
  return gantry::detail::convert(bits_of(value), format_of<From>(), format_of<To>());
}

template <class To, class From>
bool integer_is_right(From value) {
  const auto made = convert<To>(value);
  if (!std::in_range<To>(value)) return made.overflowed;
  return !made.overflowed && made.bits == gantry::detail::bits_of(static_cast<To>(value));
}

template <class... T>
bool all_integer_pairs_are_right(std::uint64_t bits) {
  const auto from = [](auto value) { return (integer_is_right<T>(value) && ...); };
  return (from(static_cast<T>(bits)) && ...);
}

template <class To>
bool real_is_right(double value, To expected) {
  const auto made = convert<To>(value);
  const auto wide = static_cast<double>(static_cast<float>(expected));
  if (std::isnan(value)) {
    const auto back = gantry::detail::convert(made.bits, gantry::detail::format_of<To>(),
                                              gantry::detail::format_of<double>());
    return !made.overflowed && std::isnan(__builtin_bit_cast(double, back.bits));
  }
  return made.bits == gantry::detail::bits_of(expected) && made.rounded == (wide != value) &&
         made.overflowed == (std::isinf(wide) && !std::isinf(value));
}

template <class To>
bool rounds_to_integer(double value) {
  const long double whole = std::nearbyint(static_cast<long double>(value));
  const bool fits = whole >= static_cast<long double>(std::numeric_limits<To>::min()) &&
                    whole <= static_cast<long double>(std::numeric_limits<To>::max());
  const auto made = convert<To>(value);
  if (!fits) return made.overflowed;
  return !made.overflowed && made.bits == gantry::detail::bits_of(static_cast<To>(whole));
}

TEST_CASE("property: integers convert exactly when they are in range") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 20000; ++i) {
    const std::uint64_t bits = edgy_bits(random);
    CAPTURE(bits);
    REQUIRE(all_integer_pairs_are_right<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                        std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(
        bits));
    const auto value = static_cast<std::int64_t>(bits);
    REQUIRE(convert<float>(value).bits == gantry::detail::bits_of(static_cast<float>(value)));
    REQUIRE(convert<double>(bits).bits == gantry::detail::bits_of(static_cast<double>(bits)));
    REQUIRE(convert<float>(value).rounded == (static_cast<long double>(static_cast<float>(value)) !=
                                              static_cast<long double>(value)));
  }
}

TEST_CASE("property: floating values round as the processor and CUDA round them") {
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 50000; ++i) {
    const double value = edgy_double(random);
    CAPTURE(value);
    REQUIRE(real_is_right(value, static_cast<float>(value)));
    REQUIRE(real_is_right(value, __double2half(value)));
    REQUIRE(real_is_right(value, __double2bfloat16(value)));
    REQUIRE((rounds_to_integer<std::int8_t>(value) && rounds_to_integer<std::uint16_t>(value) &&
             rounds_to_integer<int>(value) && rounds_to_integer<std::int64_t>(value) &&
             rounds_to_integer<std::uint64_t>(value)));
  }
}

TEST_CASE("every half widens to the float that CUDA gives") {
  for (unsigned bits = 0; bits <= 0xffff; ++bits) {
    const __half value = __half_raw{static_cast<unsigned short>(bits)};
    const float expected = __half2float(value);
    if (std::isnan(expected)) continue;
    REQUIRE(convert<float>(value).bits == gantry::detail::bits_of(expected));
  }
}

TEST_CASE("constants arrive with their value") {
  gantry::recorder dry;
  constexpr double epsilon = 1e-5;
  const int tile = 256;
  const auto in_lambda = [&dry] {
    gantry::launch<takes<float, float, float, short, __half, double>>(dry.stream(), one_warp, 0.125,
                                                                      epsilon, 2, tile, -3, 7);
  };
  in_lambda();
  const gantry::recorded_launch& made = dry.launches().at(0);
  CHECK(made.argument<float>(1) == 0.125f);
  CHECK(made.argument<float>(2) == 1e-5f);
  CHECK(made.argument<float>(3) == 2.0f);
  CHECK(made.argument<short>(4) == 256);
  CHECK(__half2float(made.argument<__half>(5)) == -3.0f);
  CHECK(made.argument<double>(6) == 7.0);
}

TEST_CASE("narrower values widen") {
  gantry::recorder dry;
  struct {
    int field : 5;
  } packed = {-7};
  int minus_one = -1;
  gantry::launch<takes<std::int64_t, long long, double, float, int>>(
      dry.stream(), one_warp, minus_one, 4'000'000'000U, 0.1f, __float2half(1.5f), packed.field);
  const gantry::recorded_launch& made = dry.launches().at(0);
  CHECK(made.argument<std::int64_t>(1) == -1);
  CHECK(made.argument<std::int64_t>(2) == 4'000'000'000);
  CHECK(made.argument<double>(3) == static_cast<double>(0.1f));
  CHECK(made.argument<float>(4) == 1.5f);
  CHECK(made.argument<int>(5) == -7);
}

TEST_CASE("a change of sign is checked at launch") {
  gantry::recorder dry;
  check_ok(gantry::launch<takes<std::size_t>>.try_call(dry.stream(), one_warp, 5));
  check_refused(gantry::launch<takes<std::size_t>>.try_call(dry.stream(), one_warp, -1),
                errc::invalid_value, "argument 1 is -1, which does not fit uint64_t");
  check_ok(gantry::launch<takes<int>>.try_call(dry.stream(), one_warp, 0x7fffffffU));
  check_refused(gantry::launch<takes<int>>.try_call(dry.stream(), one_warp, 0x80000000U),
                errc::invalid_value, "is 2147483648, which does not fit int32_t");
  CHECK(dry.launches().size() == 2);
}

TEST_CASE("narrow refuses only overflow") {
  CHECK(narrowed<int>(std::size_t{2'000'000'000}).value() == 2'000'000'000);
  check_refused(narrowed<int>(2'500'000'000), errc::invalid_value, "is 2500000000");
  check_refused(narrowed<unsigned char>(256), errc::invalid_value, "uint8_t");
  CHECK(narrowed<float>(0.1).value() == 0.1f);
  CHECK(narrowed<float>(16'777'217).value() == 16'777'216.0f);
  CHECK(std::isinf(narrowed<float>(HUGE_VAL).value()));
  check_refused(narrowed<float>(1e300), errc::invalid_value, "is 1e+300, which does not fit float");
  CHECK(same_bits(narrowed<__half>(0.1f).value(), __float2half(0.1f)));
  check_refused(narrowed<__half>(70000.0f), errc::invalid_value,
                "is 70000, which does not fit half");
  CHECK(narrowed<int>(2.75).value() == 3);
  check_refused(narrowed<int>(std::nan("")), errc::invalid_value, "nan");
}

TEST_CASE("integer contracts give the value and the remainder") {
  gantry::recorder dry;
  const auto run = [&](int k, std::uint64_t n) {
    return described<gantry::scalar<"k", int, gantry::multiple_of<16>>,
                     gantry::scalar<"n", std::uint64_t, gantry::in_range<1, UINT64_MAX - 1>>>
        .try_call(dry.stream(), one_warp, k, n);
  };
  check_ok(run(48, 1));
  check_ok(run(-32, UINT64_MAX - 1));
  check_refused(run(46, 1), errc::invalid_value,
                "argument 1 'k' is 46, but must be a multiple of 16; the remainder is 14");
  check_refused(run(0, 0), errc::invalid_value, "is 0, but must be from 1 to 18446744073709551614");
  check_refused(run(0, UINT64_MAX), errc::invalid_value, "is 18446744073709551615");
}

}  // namespace
