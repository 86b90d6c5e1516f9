// The language of extents: its arithmetic, its limits, and the refusals that show a formula.
#include <optional>
#include <random>

#include "support.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;
using detail::flaw;
using detail::wide_int;

/// Parses and works out one formula at run time, of the parameters `a`, `b`, `c` and `flag`.
class formula {
 public:
  using names = signature<scalar<"a", std::int64_t>, scalar<"b", std::int64_t>,
                          scalar<"c", std::uint64_t>, scalar<"flag", bool>>;

  explicit formula(std::string words) : words_(std::move(words)) {
    const detail::signature_text& source = detail::text_of<names>;
    int uses[detail::max_dimensions] = {};
    detail::dimension_table table(source.all, source.count, dimensions_, uses,
                                  detail::max_dimensions);
    whole_ = detail::formula_parser(table, words_).parse();
    first_flaw = table.first_flaw;
    signature_.dimensions = dimensions_;
    signature_.dimension_count = table.size;
    signature_ = detail::completed(signature_);
  }

  std::optional<std::int64_t> operator()(std::int64_t a, std::int64_t b = 0, std::uint64_t c = 0,
                                         bool flag = false) const {
    REQUIRE(first_flaw == flaw::none);
    void* const arguments[] = {&a, &b, &c, &flag};
    const detail::callee nameless = {};
    const detail::call made = {nameless, signature_, arguments, {}};
    const std::int64_t value = detail::dimension_values(made).value(whole_);
    return value == detail::unstated ? std::nullopt : std::optional(value);
  }

  flaw first_flaw;

 private:
  std::string words_;
  detail::dimension dimensions_[detail::max_dimensions];
  detail::signature_description signature_ = detail::description_of<names>;
  int whole_;
};

TEST_CASE("operators bind as in C++, but division rounds down") {
  CHECK(formula("a + b*2 - 1")(3, 4) == 10);
  CHECK(formula("a - b - 1")(9, 4) == 4);
  CHECK(formula("(a + b) * 2")(3, 4) == 14);
  CHECK(formula("a / b / 2")(24, 3) == 4);
  CHECK(formula("-a / b")(7, 2) == -4);
  CHECK(formula("a % b")(-7, 2) == 1);
  CHECK(formula("cdiv(a, b)")(7, 2) == 4);
  CHECK(formula(" round_up( a , 128 ) * cdiv(b,64) ")(129, 65) == 512);
  CHECK(formula("max(1, min(a, b))")(5, 0) == 1);
  CHECK(formula("a * flag")(5, 0, 0, true) == 5);
  CHECK(formula("a < b || a == 9 && b == 9")(1, 2) == 1);
  CHECK(formula("!flag && !(a >= b)")(1, 2) == 1);
}

TEST_CASE("the right of && and || is worked out only if it matters") {
  CHECK(formula("b == 0 || a % b == 0")(7, 0) == 1);
  CHECK(formula("b != 0 && a % b == 0")(7, 0) == 0);
  CHECK_FALSE(formula("a % b == 0 || b == 0")(7, 0).has_value());
}

TEST_CASE("a formula that is malformed, too long or too deep is refused") {
  for (const char* words :
       {"", "a +", "a b", "(a", "a)", "min(a)", "min(a, b, a)", "sqrt(a)", "a = b", "a & b", "1.5",
        "grid.w", "a < b < 3", "(a < b) + 1", "9223372036854775808", "_ + 1", "a\xff"}) {
    CHECK_MESSAGE(formula(words).first_flaw == flaw::bad_extent, words);
  }
  CHECK(formula("a && flag").first_flaw == flaw::bad_condition);
  CHECK(formula("!a").first_flaw == flaw::bad_condition);
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "a" + std::string(depth, ')');
  };
  CHECK(formula(nested(16))(3) == 3);
  CHECK(formula(nested(17)).first_flaw == flaw::too_long);
  CHECK(formula(std::string(200, '-') + "a").first_flaw == flaw::too_long);
  CHECK(formula("a" + std::string(254, ' ') + "+1").first_flaw == flaw::too_long);
  CHECK(formula("a" + std::string(253, ' ') + "+1")(1) == 2);
}

/// A random formula, and its value in 128 bits. It has none if any step leaves the 64-bit range.
struct reference {
  std::string words;
  std::optional<wide_int> value;
};

wide_int floor_of(wide_int a, wide_int b) {
  wide_int quotient = a / b;
  while (b > 0 ? quotient * b > a : quotient * b < a) --quotient;
  return quotient;
}

bool fits(wide_int value) { return value >= -INT64_MAX && value <= INT64_MAX; }

std::optional<wide_int> exactly(std::size_t op, wide_int a, wide_int b) {
  const bool only_compares = op >= 7;
  if (only_compares ? !fits(a) && !fits(b) : !fits(a) || !fits(b)) return std::nullopt;
  if (op >= 3 && op <= 6 && b == 0) return std::nullopt;
  const wide_int divisor = b == 0 ? 1 : b;
  const wide_int down = floor_of(a, divisor);
  const wide_int up = down * divisor == a ? down : down + 1;
  const wide_int product = only_compares ? 0 : a * b;
  const bool truths[] = {a < b, a <= b, b < a, b <= a, a == b, a != b};
  if (op >= 9) return truths[op - 9] ? 1 : 0;
  const wide_int all[] = {a + b, a - b,        product,        down,          a - down * divisor,
                          up,    up * divisor, std::min(a, b), std::max(a, b)};
  return fits(all[op]) ? std::optional(all[op]) : std::nullopt;
}

reference random_formula(std::mt19937_64& random, const wide_int (&given)[3], int depth,
                         bool is_whole) {
  if (depth == 0 || (!is_whole && random() % 3 == 0)) {
    const std::size_t which = random() % 4;
    if (which < 3) return {std::string(1, "abc"[which]), given[which]};
    const std::uint64_t number = random() % 2 == 0 ? random() % 4 : random() >> (1 + random() % 63);
    return {std::to_string(number), number};
  }
  const char* const signs[] = {"+",   "-", "*",  "/", "%",  "cdiv", "round_up", "min",
                               "max", "<", "<=", ">", ">=", "==",   "!="};
  const std::size_t op = random() % (is_whole ? 15 : 9);
  const reference left = random_formula(random, given, depth - 1, false);
  const reference right = random_formula(random, given, depth - 1, false);
  const std::string words = op >= 5 && op <= 8
                                ? signs[op] + ("(" + left.words) + "," + right.words + ")"
                                : "(" + left.words + signs[op] + right.words + ")";
  return {words, left.value && right.value ? exactly(op, *left.value, *right.value) : std::nullopt};
}

TEST_CASE("property: formulas agree with 128-bit arithmetic at the edges of overflow") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  const auto edge = [&] {
    const int powers[] = {0, 1, 31, 32, 62, 63};
    const std::uint64_t near = (std::uint64_t{1} << powers[random() % 6]) + random() % 5 - 2;
    return random() % 3 == 0 ? 0 - near : near;
  };
  int with_value = 0;
  const int rounds = 20000;
  for (int round = 0; round < rounds; ++round) {
    const auto a = static_cast<std::int64_t>(edge());
    const auto b = static_cast<std::int64_t>(edge());
    const std::uint64_t c = edge();
    const reference expected = random_formula(random, {a, b, c}, 1 + round % 3, true);
    const std::optional<std::int64_t> found = formula(expected.words)(a, b, c);
    with_value += found ? 1 : 0;
    REQUIRE_MESSAGE((found == expected.value), expected.words, " of ", a, ", ", b, ", ", c);
  }
  CHECK(with_value > rounds / 4);
  CHECK(with_value < rounds * 3 / 4);
}

using packed =
    signature<in<"b", int, shape<"k", "n/8">>, in<"scales", float, shape<"k/g", "n">, nullable>,
              scalar<"k", int>, scalar<"n", int>, scalar<"g", std::int64_t>>;

TEST_CASE_FIXTURE(with_recorder, "a refusal shows the formula and its values") {
  const auto call = [&](const auto& b) {
    return described<packed>.try_call(on, {1, 32}, b, nullptr, 4, 64, 2);
  };
  check_ok(call(matrix<int>(4, 8)));
  check_ok(call(span<int>(32)));
  check_refused(call(matrix<int>(4, 64)), errc::shape_mismatch,
                "needs (k, n/8) with k = 4, n = 64, n/8 = 8");
  check_refused(call(span<int>(31)), errc::buffer_too_small,
                "holds 31 elements, but k = 4, n = 64, n/8 = 8 need 32");
}

TEST_CASE_FIXTURE(with_recorder,
                  "overflow and division by zero refuse a launch, unless the buffer is absent") {
  check_refused(described<packed>.try_call(on, {1, 32}, span<int>(32), span<float>(128), 4, 64, 0),
                errc::invalid_value,
                "argument 2 'scales' has no size: cannot work out k/g, because it divides by zero, "
                "with k = 4, g = 0");
  check_ok(described<packed>.try_call(on, {1, 32}, span<int>(32), nullptr, 4, 64, 0));
  using padded = signature<out<"y", void, bytes<"(n + 1) / 2">>, scalar<"n", std::int64_t>>;
  check_refused(described<padded>.try_call(on, {1, 32}, span<char>(8), INT64_MAX),
                errc::invalid_value, "because n + 1 overflows 64 bits");
  check_refused(described<padded>.try_call(on, {1, 32}, span<char>(8), -9), errc::invalid_value,
                "negative size");
}

TEST_CASE_FIXTURE(with_recorder,
                  "a formula uses a dimension that a view gives, and is not checked without one") {
  using ragged =
      signature<in<"starts", int, shape<"groups + 1">>, in<"sizes", int, shape<"groups">>>;
  const tensor_view<int, 1> sizes(address<int>(), {4});
  check_ok(described<ragged>.try_call(on, {1, 32}, span<int>(5), sizes));
  check_refused(described<ragged>.try_call(on, {1, 32}, span<int>(4), sizes),
                errc::buffer_too_small, "groups = 4 (from 'sizes'), groups + 1 = 5 need 5");
  check_ok(described<ragged>.try_call(on, {1, 32}, span<int>(1), span<int>(4)));
}

void count_rows(const std::int64_t*) {}

TEST_CASE_FIXTURE(with_recorder, "in_range and multiple_of hold a host integer") {
  using rows =
      signature<host<"rows", const std::int64_t, in_range<0, 100>, multiple_of<4>, nullable>>;
  const auto call = [&](std::int64_t given) {
    return host_function<count_rows, rows>.try_call(on, &given);
  };
  check_ok(call(8));
  check_ok(host_function<count_rows, rows>.try_call(on, nullptr));
  check_refused(call(-4), errc::invalid_value, "'rows' is -4, but must be from 0 to 100");
  check_refused(call(6), errc::invalid_value, "must be a multiple of 4");
}

}  // namespace
