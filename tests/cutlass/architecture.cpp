// A GEMM is refused exactly when the code that the driver loaded lacks its instructions.
#include "build_target.hpp"
#include "support/gpu.hpp"

using namespace gantry_test;

namespace {

/// Whether the checked launch ran. That must agree with what the code itself reports.
bool runs(built_gemm* launch) {
  gantry::device_buffer<int> flag(1);
  const auto read = [&] {
    int value = -1;
    REQUIRE(cudaMemcpy(&value, flag.data(), sizeof value, cudaMemcpyDefault) == cudaSuccess);
    REQUIRE(cudaMemset(flag.data(), 0xFF, sizeof value) == cudaSuccess);
    return value;
  };
  check_ok(launch(flag.data(), false));
  const bool has_sm90a = read() == 1;

  const gantry::status outcome = launch(flag.data(), true);
  INFO(outcome.message());
  CHECK(outcome.code() == (has_sm90a ? gantry::errc::ok : gantry::errc::invalid_kernel));
  CHECK(read() == (has_sm90a ? 1 : -1));
  return outcome.ok();
}

}  // namespace

TEST_CASE("each file's own architecture decides") {
  CHECK(!runs(built_for_90));
  CHECK(runs(built_for_90a));
  CHECK(!runs(built_for_90));
}

TEST_CASE("in a fat binary, the image that the driver chose decides") {
  MESSAGE("sm_90 first: ", runs(built_for_90_90a), "; sm_90a first: ", runs(built_for_90a_90));
}

TEST_CASE("an SM80 GEMM that was built for sm_75") {
  gantry::device_buffer<char> operands(128);
  const gantry::status outcome = built_for_75(operands.data());
  INFO(outcome.message());
  CHECK(outcome.code() == gantry::errc::invalid_kernel);
  CHECK(outcome.message().find("needs sm_80 instructions, but was built for sm_75") !=
        std::string::npos);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}
