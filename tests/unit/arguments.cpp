// Which arguments compile, and that each kind arrives as it was given.
#include <cuda_fp16.h>

#include <string>
#include <vector>

#include "support/stand_ins.hpp"

namespace {

struct my_half {
  std::uint16_t bits;
};
struct my_vector {
  float* first;
  int length;
};
struct my_handle {
  const float* first;
};
struct my_matrix {
  float* first;
  int rows, columns;
};
struct counted_copy {
  int value;
  explicit counted_copy(int initial) : value(initial) {}
  // NOLINTNEXTLINE(modernize-use-equals-default): it must not be trivial
  counted_copy(const counted_copy& other) : value(other.value) {}
};
struct unadmitted_copy : counted_copy {
  using counted_copy::counted_copy;
};

}  // namespace

template <>
struct gantry::equivalent_element<my_half> {
  using type = __half;
};
template <>
struct gantry::passable_by_value<counted_copy> : std::true_type {};
template <>
struct gantry::buffer_traits<my_vector> {
  static auto view(my_vector& all) { return device_span<float>(all.first, all.length); }
  static auto view(const my_vector& all) { return device_span<const float>(all.first, all.length); }
};
template <>
struct gantry::buffer_traits<my_handle> {
  static const float* view(const my_handle& handle) { return handle.first; }
};
template <>
struct gantry::buffer_traits<my_matrix> {
  static auto view(const my_matrix& all) {
    return tensor_view<float, 2>(all.first, {all.rows, all.columns});
  }
};

namespace {

using namespace gantry_test;
using gantry::errc;

template <class Parameter, class Given>
constexpr bool fits = gantry::accepts<gantry::launcher<void(Parameter)>, Given>;

enum class colour : short { red, green };
enum plain_enum { first, second };
struct opaque;
struct base {};
struct derived : base {};
struct holds_half2 {
  __half2 pair;
  int count;
};
struct holds_string {
  std::string text;
};

TEST_CASE("accepts tells which buffers compile") {
  CHECK(fits<const float*, float*>);
  CHECK(fits<volatile float*, float* const&>);
  CHECK(fits<void*, float*>);
  CHECK(fits<const void*, gantry::device_span<const int>>);
  CHECK(fits<float**, float**>);
  CHECK(fits<const float* const*, float**>);
  CHECK(fits<float*, std::nullptr_t>);
  CHECK(fits<opaque*, opaque*>);
  CHECK(fits<float (*)[4], float (*)[4]>);
  CHECK(fits<long long*, std::int64_t*>);
  CHECK(fits<const __half*, my_half*>);
  CHECK(fits<my_half**, __half**>);
  CHECK(fits<float*, gantry::device_buffer<float>&>);
  CHECK(fits<const float*, const gantry::device_buffer<float>&>);
  CHECK(fits<float*, const gantry::device_ptr<float>&>);
  CHECK(fits<float*, my_vector&>);

  CHECK_FALSE(fits<__half*, int>);
  CHECK_FALSE(fits<__half*, std::uint64_t>);
  CHECK_FALSE(fits<float*, double*>);
  CHECK_FALSE(fits<float*, void*>);
  CHECK_FALSE(fits<float*, const float*>);
  CHECK_FALSE(fits<void*, const float*>);
  CHECK_FALSE(fits<const float**, float**>);
  CHECK_FALSE(fits<float*, float (&)[4]>);
  CHECK_FALSE(fits<float*, std::vector<float>&>);
  CHECK_FALSE(fits<base*, derived*>);
  CHECK_FALSE(fits<int*, unsigned*>);
  CHECK_FALSE(fits<void*, void (*)()>);
  CHECK_FALSE(fits<float*, const gantry::device_buffer<float>&>);
  CHECK_FALSE(fits<float*, const my_vector&>);
}

TEST_CASE("accepts judges numbers as run-time values") {
  CHECK(fits<int, short>);
  CHECK(fits<int, unsigned>);
  CHECK(fits<double, float>);
  CHECK(fits<float, __half>);
  CHECK(fits<__half, my_half>);
  CHECK(fits<int, decltype(gantry::narrow(1.0))>);
  CHECK(fits<bool, bool>);
  CHECK(fits<colour, const colour&>);

  CHECK_FALSE(fits<int, std::int64_t>);
  CHECK_FALSE(fits<int, const std::size_t>);
  CHECK_FALSE(fits<float, double>);
  CHECK_FALSE(fits<float, int>);
  CHECK_FALSE(fits<__half, float>);
  CHECK_FALSE(fits<int, float>);
  CHECK_FALSE(fits<int, bool>);
  CHECK_FALSE(fits<bool, int>);
  CHECK_FALSE(fits<bool, float*>);
  CHECK_FALSE(fits<int, plain_enum>);
  CHECK_FALSE(fits<plain_enum, int>);
  CHECK_FALSE(fits<int, decltype(gantry::narrow(colour::red))>);
  CHECK_FALSE(fits<std::uint64_t, float*>);
}

TEST_CASE("accepts counts arguments and reads names") {
  using launcher = gantry::launcher<negate_signature>;
  CHECK(gantry::accepts<launcher, float*, float*, decltype(gantry::named<"n">(1))>);
  CHECK_FALSE(gantry::accepts<launcher, float*, float*, decltype(gantry::named<"m">(1))>);
  CHECK_FALSE(gantry::accepts<launcher, float*, float*>);
  CHECK_FALSE(gantry::accepts<launcher, float*, float*, int, int>);
  CHECK_FALSE(gantry::accepts<launcher, std::nullptr_t, float*, int>);
  CHECK_FALSE(gantry::accepts<launcher, gantry::tensor_view<float, 2>, float*, int>);
  CHECK(gantry::accepts<gantry::launcher<void()>>);
}

TEST_CASE("a struct passes by value unless it may own host memory") {
  CHECK(fits<__half2, __half2>);
  CHECK(fits<holds_half2, holds_half2>);
  CHECK(fits<counted_copy, const counted_copy&>);
  CHECK(fits<dim3, unsigned>);
  CHECK(fits<std::pair<int, int>, std::pair<int, int>>);
  const auto holds_pair = [pair = __half2()] { return pair; };
  const auto holds_text = [text = std::string()] { return text; };
  CHECK(fits<decltype(holds_pair), decltype(holds_pair)>);
  CHECK_FALSE(fits<decltype(holds_text), decltype(holds_text)>);
  CHECK_FALSE(fits<dim3, double>);
  CHECK_FALSE(fits<unadmitted_copy, unadmitted_copy>);
  CHECK_FALSE(fits<holds_string, holds_string>);
  CHECK_FALSE(fits<float2, int2>);
}

TEST_CASE("values of every size and alignment arrive whole") {
  struct alignas(128) wide {
    int words[32];
  };
  gantry::recorder dry;
  wide big = {};
  big.words[31] = 77;
  gantry::launch<takes<int*, short, int4, bool, colour, void (*)(), wide, counted_copy, float2>>(
      dry.stream(), one_warp, somewhere<int>(), short{-2}, {1, 2, 3, 4}, true, colour::green,
      takes<>, big, counted_copy(9), {1, 2});
  const gantry::recorded_launch& made = dry.launches().at(0);
  CHECK(made.argument<int*>(1) == somewhere<int>());
  CHECK(made.argument<short>(2) == -2);
  CHECK(made.argument<int4>(3).w == 4);
  CHECK(made.argument<bool>(4));
  CHECK(made.argument<colour>(5) == colour::green);
  CHECK((made.argument<void (*)()>(6) == &takes<>));
  CHECK(made.argument<wide>(7).words[31] == 77);
  CHECK(made.argument<counted_copy>(8).value == 9);
  CHECK(made.argument<float2>(9).y == 2.0f);
}

TEST_CASE("pointers pass however they are declared") {
  struct __attribute__((packed)) {
    char tag;
    float* pointer;
  } packed = {0, somewhere() + 1};
  float* __restrict__ restricted = somewhere();
  const gantry::device_span<const void> bytes = gantry::device_span<void>(somewhere() + 2, 4);
  gantry::recorder dry;
  described<gantry::in<"a", float>, gantry::out<"b", float>, gantry::in<"c", void>,
            gantry::in<"d", float>>(dry.stream(), one_warp, restricted, packed.pointer, bytes,
                                    gantry::named<"d">(restricted));
  CHECK(dry.launches().at(0).argument<float*>(1) == somewhere());
  CHECK(dry.launches().at(0).argument<float*>(2) == somewhere() + 1);
  CHECK(dry.launches().at(0).argument<float*>(3) == somewhere() + 2);
  CHECK(dry.launches().at(0).argument<float*>(4) == somewhere());
  CHECK(fits<float* __restrict__*, float**>);
}

void wrapped(float*) {}
void wrapped(float* data, gantry::stream on) {
  gantry::launch<static_cast<void (*)(float*)>(wrapped)>(on, one_warp, data);
}

TEST_CASE("a cast picks a kernel that shares its name with its host wrapper") {
  gantry::recorder dry;
  wrapped(somewhere(), dry.stream());
  CHECK(dry.launches().at(0).argument<float*>(1) == somewhere());
}

TEST_CASE("NULL passes as nullptr does, and no other long") {
  gantry::recorder dry;
  // NOLINTNEXTLINE(modernize-use-nullptr)
  gantry::launch<takes<float*, const void*, long>>(dry.stream(), one_warp, NULL, NULL, 7L);
  CHECK(dry.launches().at(0).argument<float*>(1) == nullptr);
  CHECK(dry.launches().at(0).argument<void*>(2) == nullptr);
  CHECK(dry.launches().at(0).argument<long>(3) == 7);
  CHECK_FALSE(fits<float*, long>);
}

TEST_CASE("named arguments pass their values on") {
  using gantry::named;
  gantry::recorder dry;
  const gantry::device_span<float> span(somewhere(), 8);
  const std::size_t length = span.size();
  const int2 pair = {5, 6};
  described<gantry::in<"x", float>, gantry::out<"y", float>, gantry::scalar<"n", int>,
            gantry::scalar<"eps", float>, gantry::scalar<"pair", int2>>(
      dry.stream(), one_warp, named<"x">(span), named<"y">(somewhere() + 8),
      named<"n">(gantry::narrow(length)), named<"eps">(1e-5), named<"pair">(pair));
  const gantry::recorded_launch& made = dry.launches().at(0);
  CHECK(made.argument<float*>(1) == somewhere());
  CHECK(made.argument<float*>(2) == somewhere() + 8);
  CHECK(made.argument<int>(3) == 8);
  CHECK(made.argument<float>(4) == 1e-5f);
  CHECK(made.argument<int2>(5).y == 6);
}

TEST_CASE("an adapted buffer keeps its length and shape") {
  gantry::recorder dry;
  my_vector vector = {somewhere(), 128};
  const auto run = gantry::launch<negate, negate_signature>;
  check_ok(run.try_call(dry.stream(), one_warp, my_handle{somewhere()}, vector, 128));
  check_refused(run.try_call(dry.stream(), one_warp, my_handle{somewhere()}, vector, 129),
                errc::buffer_too_small, "'dst' holds 128 elements");

  const auto square = described<gantry::in<"m", float, gantry::shape<"side", "side">>>;
  check_ok(square.try_call(dry.stream(), one_warp, my_matrix{somewhere(), 3, 3}));
  check_refused(square.try_call(dry.stream(), one_warp, my_matrix{somewhere(), 3, 4}),
                errc::shape_mismatch, "has shape (3, 4)");
}

struct defined_later;
using later_rows = gantry::in<"rows", defined_later, gantry::shape<4>>;
struct holds_launcher {
  gantry::launcher<gantry::signature<later_rows>> run;
};
struct alignas(16) defined_later {
  float values[4];
};

TEST_CASE("a launcher can be a member before its element type is defined") {
  const holds_launcher held = {described<later_rows>};
  gantry::recorder dry;
  check_ok(held.run.try_call(dry.stream(), one_warp, somewhere<defined_later>()));
  const auto* shifted = reinterpret_cast<defined_later*>(somewhere() + 1);
  check_refused(held.run.try_call(dry.stream(), one_warp, shifted), errc::misaligned,
                "aligned to 16 bytes");
}

TEST_CASE("passed_as lets a descriptor type a void* prototype") {
  using typed = gantry::signature<gantry::in<"x", __half, gantry::passed_as<void*>>>;
  constexpr auto run = gantry::launch<takes<void*>, typed>;
  CHECK_FALSE(gantry::accepts<decltype(run), float*>);
  gantry::recorder dry;
  run(dry.stream(), one_warp, somewhere<const __half>());
  CHECK(dry.launches().at(0).argument<void*>(1) == somewhere<void>());
  CHECK(run.evidence() == gantry::evidence_level::types);
}

}  // namespace
