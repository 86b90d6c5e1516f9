// Signatures, hints, folded arguments and sets, on a recorder.
#include "support.hpp"

namespace gantry_test {
namespace {

using gantry::in, gantry::out, gantry::scalar, gantry::signature, gantry::triton::folded;

const auto halves = somewhere<__half>();
const auto floats = somewhere<float>();

/// What an opt-in header makes of a tensor that holds other elements.
struct other_dtype : gantry::detail::view<float> {
  other_dtype() : view(gantry::detail::refused_buffer(word, 0)) {}
  static gantry::status word(std::uint64_t) {
    return gantry::detail::fail(errc::wrong_dtype, {}, {"has another dtype"});
  }
};

}  // namespace

TEST_CASE("a signature is compared with the IR's types") {
  const fs::path entry = fixture("3.6.0/negate");
  CHECK(load<kernels::negate>(entry).evidence() == gantry::evidence_level::types);
  check_ok(try_load<void(__half*, __half*, unsigned)>(entry));
  // Compilers differ on a space before the star.
  for (const char* words :
       {"argument 1 is declared as __nv_bfloat16", "* (8 bytes), but the code takes __half*"}) {
    check_refused(try_load<void(kernels::bfloat*, __half*, int)>(entry), errc::signature_mismatch,
                  words);
  }
  check_refused(try_load<void(__half*, __half*, float)>(entry), errc::signature_mismatch,
                "argument 3");
  check_refused(try_load<void(__half*, __half*, int, int)>(entry), errc::signature_mismatch,
                "Triton drops constexpr arguments");
  check_ok(try_load<void(CUtensorMap, float*)>(fixture("3.2.0/own_map")));
  check_refused(try_load<void(char*, float*)>(fixture("3.2.0/own_map")), errc::signature_mismatch,
                "takes CUtensorMap (128 bytes)");
  using swapped = signature<out<"dst", __half>, in<"src", __half>, scalar<"n", int>>;
  check_refused(try_load<swapped>(entry), errc::signature_mismatch, "changed places");
}

TEST_CASE_FIXTURE(gantry::recorder,
                  "the launcher supplies the block, shared memory and attributes") {
  auto* matrix = somewhere<kernels::bfloat>();
  load<kernels::matmul<kernels::bfloat>>(fixture("3.6.0/matmul"))(
      stream(), gantry::grid(2, 3), matrix, matrix, matrix, 5, 16, 32);
  load<kernels::cluster2>(fixture("3.1.0/cluster2"))(stream(), 5, somewhere<int>(),
                                                     somewhere<int>(), 9);
  load<kernels::negate>(fixture("3.6.0/negate_flags"))(stream(), dim3(2), halves, halves, 9);
  REQUIRE(launches().size() == 3);
  CHECK(launches()[0].kernel() == "matmul");
  CHECK(launches()[0].argument<int>(6) == 32);  // The launcher is gone by now.
  CHECK(launches()[0].config().block().x == 256);
  CHECK(launches()[0].config().grid().y == 3);
  CHECK(launches()[0].config().shared_bytes() == 98304);
  CHECK(launches()[1].config().grid().x == 10);
  CHECK(launches()[1].config().cluster().x == 2);
  CHECK(launches()[2].config().is_cooperative());
  CHECK(launches()[2].config().is_dependent());
}

TEST_CASE_FIXTURE(gantry::recorder, "cover serves as a grid, and a real block is refused") {
  const auto negate = load<kernels::negate>(fixture("3.6.0/negate"));
  negate(stream(), gantry::cover(5000, 1024), halves, halves, 5000);
  negate(stream(), gantry::cover(0, 1024), halves + 1, halves, 0);
  for (const gantry::config& more :
       {gantry::config(5, 128), gantry::cover(9, 1024).shared_bytes(8), gantry::cover(9, 0)}) {
    check_refused(negate.try_call(stream(), more, halves, halves, 9), errc::invalid_block,
                  "a grid alone");
  }
  check_refused(negate.try_call(stream(), {1, 65536}, halves, halves, 9), errc::invalid_grid,
                "on y");
  REQUIRE(launches().size() == 1);
  CHECK(launches()[0].config().grid().x == 5);
  CHECK(launches()[0].config().block().x == 128);
}

TEST_CASE_FIXTURE(gantry::recorder, "hints become contracts") {
  const auto negate = load<void(__half*, __half*, int)>(fixture("3.9.0/negate_n16"));
  check_ok(negate.try_call(stream(), 1, halves + 8, halves, 48));
  check_refused(negate.try_call(stream(), 1, halves, halves + 1, 48), errc::misaligned,
                "argument 2 is at 0x100000000002, but must be aligned to 16");
  check_refused(negate.try_call(stream(), 1, gantry::unchecked(halves + 1), halves, 48),
                errc::misaligned, "argument 1");
  check_refused(negate.try_call(stream(), 1, halves, halves, 46), errc::invalid_value,
                "multiple of 16; the remainder is 14");
}

TEST_CASE_FIXTURE(gantry::recorder, "a folded argument takes no other value") {
  for (const char* entry : {"2.0.0/strided", "3.6.0/strided"}) {
    const auto strided = load<kernels::unit_source>(fixture(entry));
    check_ok(strided.try_call(stream(), 1, floats, floats, 1, 3, 9));
    check_refused(strided.try_call(stream(), 1, floats, floats, 2, 3, 9), errc::invalid_value,
                  "argument 3 'src_step' is 2, but was folded to 1");
    check_refused(try_load<kernels::unit_destination>(fixture(entry)), errc::signature_mismatch,
                  "has 5 parameters, but the code takes 4");
  }
  const auto optional = load<kernels::optional>(fixture("3.9.0/optional"));
  check_refused(optional.try_call(stream(), 1, floats, floats, floats, 0, 9), errc::invalid_value,
                "'extra' is a buffer, but the kernel was compiled for None");
  const auto needed = load<kernels::optional>(fixture("3.9.0/optional_extra"));
  check_refused(needed.try_call(stream(), 1, floats, nullptr, floats, 0, 9), errc::null_pointer,
                "'extra'");
}

TEST_CASE("an argument is not passed in the place of another") {
  using one_step = signature<in<"src", float>, out<"dst", float>,
                             scalar<"src_step", int, folded<1>>, scalar<"n", int>>;
  check_ok(try_load<one_step>(fixture("3.6.0/strided_dst1")));
  check_refused(try_load<one_step>(fixture("3.6.0/strided")), errc::signature_mismatch,
                "takes 'dst_step' in its place");
  const std::vector<fs::path> both = {fixture("3.6.0/strided"), fixture("3.6.0/strided_dst1")};
  check_refused(try_load<void(const float*, float*, int, int)>(both), errc::signature_mismatch,
                "argument 3 is 'src_step'");
}

TEST_CASE("which argument was folded is never guessed") {
  using either = signature<in<"src", int>, out<"dst", int>, scalar<"a", int, folded<1>>,
                           scalar<"b", int, folded<1>>>;
  check_refused(try_load<either>(fixture("3.1.0/cluster2")), errc::signature_mismatch,
                "folded 1 of the 2 arguments");
}

TEST_CASE_FIXTURE(gantry::recorder, "a call takes the most specialised code that it satisfies") {
  std::vector<fs::path> set = {fixture("3.6.0/negate"), fixture("3.9.0/negate_any"),
                               fixture("3.9.0/negate_n1"), fixture("3.9.0/negate_n16")};
  for (int order = 0; order < 4; ++order) {
    std::rotate(set.begin(), set.begin() + 1, set.end());
    const auto negate = load<kernels::negate>(set);
    const auto warps = [&](int offset, int n) {
      negate(stream(), 1, halves + offset, halves, n);
      return launches().back().config().block().x / 32;
    };
    CHECK(warps(0, 1) == 1);
    CHECK(warps(0, 32) == 8);
    CHECK(warps(0, 33) == 4);
    CHECK(warps(1, 32) == 2);
    CHECK(warps(1, 1) == 2);
  }
  const auto aligned = load<kernels::negate>({fixture("3.9.0/negate_n1"), fixture("3.6.0/negate")});
  check_refused(aligned.try_call(stream(), 1, halves + 1, halves, 7), errc::misaligned, "'src'");
}

TEST_CASE_FIXTURE(gantry::recorder,
                  "a tensor descriptor's layout and the scratch size are checked") {
  using view = gantry::tensor_view<float, 2>;
  const auto add = load<kernels::host_desc>(fixture("3.6.0/host_desc"));
  const view good(floats, {9, 6}, {8, 1});
  const auto from = [&](const auto& src) { return add.try_call(stream(), 1, src, good, 1); };
  check_ok(from(good));
  check_refused(from(floats), errc::shape_mismatch, "pass a gantry::tensor_view of rank 2");
  check_refused(from(view(floats, {9, 6})), errc::misaligned, "a stride of 24 bytes on axis 0");
  check_refused(from(view(floats, {8, 8}, {-8, 1})), errc::misaligned, "-32 bytes");
  check_refused(from(view(floats, {8, 8}, {16, 2})), errc::shape_mismatch, "last stride must be 1");
  check_refused(from(view(floats, {0, 8})), errc::shape_mismatch, "from 1 to");
  check_refused(from(view(floats + 1, {8, 8})), errc::misaligned, "aligned to 16");
  check_refused(from(other_dtype()), errc::wrong_dtype, "'src' has another dtype");

  const auto scratchy = load<kernels::device_desc>(fixture("3.6.0/device_desc"));
  check_ok(scratchy.try_call(stream(), (1 << 23) - 1, floats, floats, 1, 16));
  check_refused(scratchy.try_call(stream(), 1 << 23, floats, floats, 1, 16), errc::invalid_grid,
                "2 GiB");
}

TEST_CASE_FIXTURE(gantry::recorder, "a sealed description binds only with its own code") {
  const std::string small = read_file(fixture("3.6.0/bias_transpose_small/bias_transpose.cubin"));
  const std::string large = read_file(fixture("3.6.0/bias_transpose_large/bias_transpose.cubin"));
  // As a generated header has it. Every later release must accept this very seal.
  gantry::triton::specialisation embedded = {
      .kernel = {.name = "bias_transpose",
                 .parameters = {{.type = "*bf16", .name = "src", .divisibility = 16},
                                {.type = "*fp32", .name = "bias", .divisibility = 16},
                                {.type = "*bf16", .name = "dst", .divisibility = 16},
                                {.type = "i32", .name = "rows"},
                                {.type = "i32", .name = "cols"}},
                 .hidden = {{}, {}},
                 .warps = 4,
                 .shared_bytes = 512},
      .cubin = small,
      .seal = 0x4f00c28bd9c9b9ed};
  const auto bound = [&] { return gantry::triton::try_bind<kernels::bias_transpose>({embedded}); };
  CHECK(embedded.seal == seal_of(fixture("3.6.0/bias_transpose_small")));
  auto* matrix = somewhere<kernels::bfloat>();
  bound().value()(stream(), 1, matrix, floats, matrix, 4, 4);
  CHECK(launches().at(0).config().shared_bytes() == 512);

  embedded.cubin = large;
  check_refused(bound(), errc::invalid_file, "not those that were sealed together");
  embedded.cubin = small;
  embedded.kernel.shared_bytes = 256;
  check_refused(bound(), errc::invalid_file, "not those that were sealed together");
}

}  // namespace gantry_test
