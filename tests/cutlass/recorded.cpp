// The checks that need no GPU, through a recorder.
#include "gemms.hpp"
#include "support/outcome.hpp"

using namespace gantry_test;
using gantry::errc;

namespace {

gemm_spec placed(gemm_spec spec) {
  std::uintptr_t address = 0;
  for (const auto& [operand, name] : operands) {
    (spec.*operand).data = reinterpret_cast<std::uint16_t*>(address += 1U << 28);
  }
  return spec;
}

workspace_span workspace_of(std::size_t size) { return {reinterpret_cast<char*>(0x1000), size}; }

/// How many launches it records.
std::size_t passes(const gemm_under_test& gemm, const gemm_spec& spec,
                   workspace_span workspace = {}) {
  gantry::recorder dry;
  check_ok(gemm.launch(dry.stream(), spec, workspace));
  return dry.launches().size();
}

void refused(const gemm_under_test& gemm, const gemm_spec& spec, errc code,
             const std::string& words, workspace_span workspace = {}) {
  gantry::recorder dry;
  const gantry::status outcome = gemm.launch(dry.stream(), spec, workspace);
  INFO(gemm.name, ": ", outcome.message(), "; expected: ", words);
  CHECK(outcome.code() == code);
  CHECK(outcome.message().find(words) != std::string::npos);
  CHECK(dry.launches().empty());
  CHECK_THROWS_AS(gemm.prepare(dry.stream(), spec, workspace), gantry::error);
}

}  // namespace

TEST_CASE("a GEMM is recorded with the caller's operands and sizes") {
  for (const gemm_under_test& gemm : gemms()) {
    INFO(gemm.name);
    const gemm_spec spec = placed(gemm.dense(256, 128, 64));
    gantry::recorder dry;
    const relaunch again = gemm.prepare(dry.stream(), spec, {});
    CHECK(dry.launches().empty());
    CHECK(again(dry.stream()).ok());
    CHECK(again(dry.stream()).ok());
    REQUIRE(dry.launches().size() == 2);

    const gantry::recorded_launch& made = dry.launches()[1];
    CHECK(made.kernel().starts_with("cutlass::gemm::device::Gemm"));
    CHECK(made.argument<void*>(1) == spec.a.data);
    CHECK(made.argument<void*>(2) == spec.b.data);
    CHECK(made.argument<void*>(4) == spec.d.data);
    CHECK(made.argument<std::int64_t>(9) == 256);
    CHECK(made.argument<std::int64_t>(10) == 128);
    CHECK(made.argument<std::int64_t>(11) == 64);
    const dim3 grid = made.config().grid();
    const bool sm90 = gemm.family == gemm_family::sm90;
    if (gemm.family != gemm_family::stream_k) CHECK(grid.x * grid.y * grid.z == (sm90 ? 2 : 8));
    CHECK(made.config().cluster().x == (sm90 ? 2 : 1));
  }
}

TEST_CASE("a null, misaligned or badly strided operand is named") {
  for (const gemm_under_test& gemm : gemms()) {
    const gemm_spec right = placed(gemm.dense(256, 128, 64));
    for (const auto& [operand, name] : operands) {
      const std::string quoted = std::string("'") + name + "' ";
      gemm_spec null = right, shifted = right, strided = right;
      (null.*operand).data = nullptr;
      (shifted.*operand).data += 1;
      (strided.*operand).leading = 260;
      refused(gemm, null, errc::null_pointer, quoted + "is null");
      refused(gemm, shifted, errc::misaligned, quoted + "is at 0x");
      refused(gemm, strided, errc::misaligned,
              quoted + "has a leading dimension of 260, but needs a multiple of 8 elements");
      if (gemm.family == gemm_family::basic) continue;
      gemm_spec batched = placed(gemm.dense(256, 128, 64, 2, gemm_mode::batched));
      CHECK(passes(gemm, batched) == 1);
      (batched.*operand).batch_stride += 4;
      refused(gemm, batched, errc::misaligned, quoted + "has a batch stride");
    }
  }
}

TEST_CASE("C is needed only if beta says so") {
  for (const gemm_under_test& gemm : gemms()) {
    gemm_spec spec = placed(gemm.dense(256, 128, 64));
    spec.c = {};
    refused(gemm, spec, errc::null_pointer, "'C' is null, but the kernel reads it");
    spec.beta_ptr = reinterpret_cast<const float*>(0x100);
    CHECK(passes(gemm, spec) == 1);
    spec.beta_ptr = nullptr;
    spec.beta = 0;
    CHECK(passes(gemm, spec) == 1);
  }
}

TEST_CASE("an input may overlap itself, and the output may not") {
  for (const gemm_under_test& gemm : gemms()) {
    gemm_spec spec = placed(gemm.dense(128, 128, 64));
    spec.c.leading = 0;
    CHECK(passes(gemm, spec) == 1);
    spec.d.leading = 120;
    refused(gemm, spec, errc::shape_mismatch, "of 120, but needs at least 128");
    if (gemm.family == gemm_family::basic) continue;
    spec = placed(gemm.dense(128, 128, 64, 2, gemm_mode::batched));
    spec.d.batch_stride = 0;
    refused(gemm, spec, errc::shape_mismatch, "its 2 batches overlap");
  }
}

TEST_CASE("an empty problem does nothing, whatever its pointers") {
  for (const gemm_under_test& gemm : gemms()) {
    CHECK(passes(gemm, gemm.dense(0, 100, 7)) == 0);
    CHECK(passes(gemm, gemm.dense(100, 0, 0)) == 0);
    if (gemm.family == gemm_family::basic) continue;
    CHECK(passes(gemm, gemm.dense(64, 64, 64, 0, gemm_mode::batched)) == 0);
  }
}

TEST_CASE("sizes that no kernel can run") {
  for (const gemm_under_test& gemm : gemms()) {
    refused(gemm, placed(gemm.dense(-8, 64, 32)), errc::invalid_value, "m = -8, n = 64, k = 32");
    refused(gemm, placed(gemm.dense(64, 64, 64, 0)), errc::invalid_value, "into 0 slices");
    if (gemm.family > gemm_family::universal) continue;
    refused(gemm, placed(gemm.dense(1 << 23, 1 << 23, 8)), errc::invalid_grid, "on y");
  }
}

TEST_CASE("what can_implement refuses") {
  for (const gemm_under_test& gemm : gemms()) {
    // The rows and columns are padded, so only the size is at fault.
    gemm_spec spec = placed(gemm.dense(128, 128, 128));
    (gemm.a_by_rows ? spec.k : spec.m) = 100;
    refused(gemm, spec, errc::misaligned, "'A' has a contiguous extent of 100");
    if (gemm.family == gemm_family::basic) continue;
    refused(gemm, placed(gemm.dense(64, 64, 64, 1, gemm_mode::grouped)), errc::unsupported,
            "can_implement refuses m = 64, n = 64, k = 64");
  }
}

TEST_CASE("split-K needs its workspace") {
  for (const gemm_under_test& gemm : gemms()) {
    if (gemm.family > gemm_family::universal) continue;
    const gemm_spec spec = placed(gemm.dense(256, 128, 512, 2));
    refused(gemm, spec, errc::null_pointer, "'workspace' is null, but this problem needs 32 bytes");
    refused(gemm, spec, errc::buffer_too_small, "'workspace' holds 31 bytes", workspace_of(31));
    CHECK(passes(gemm, spec, workspace_of(32)) == 1);
  }
}
