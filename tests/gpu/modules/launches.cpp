// Every kind of image loads, binds and launches, and what the GPU cannot run is refused.
#include "support.hpp"
#include "support/without_decompressors.hpp"

using gantry::errc;
using gantry::evidence_level;
using gantry::kernel_module;
using namespace gantry_test;

namespace {

void check_module(const kernel_module& module, evidence_level of_axpy, cudaStream_t on) {
  const auto axpy = gantry::bind<axpy_prototype>(module, "axpy");
  CHECK(axpy.evidence() == of_axpy);
  check_axpy(axpy, on);

  const auto fill = gantry::bind<void(int*, int)>(module, "fill");
  CHECK(fill.evidence() == evidence_level::types);
  gantry::device_buffer<int> out(32);
  fill(on, {1, 32}, out, -5);
  CHECK(to_host(out) == std::vector<int>(32, -5));

  check_refused(gantry::try_bind<void(float*, const float*, double, int)>(module, "axpy"),
                errc::signature_mismatch, "argument 3 is declared as double (8 bytes)");
  check_refused(gantry::try_bind<void(float*, const float*, float)>(module, "axpy"),
                errc::signature_mismatch, "has 3 parameters, but the code takes 4");
  check_refused(gantry::try_bind<void(float*, int)>(module, "fill"), errc::signature_mismatch,
                "fill<float>");
}

void check_shape(const kernel_module& module, const char* name, cudaStream_t on) {
  const auto kernel = gantry::bind<void(unsigned*)>(module, name);
  auto out = to_device(std::vector<unsigned>(4));
  check_refused(kernel.try_call(on, {5, 64}, out), errc::invalid_cluster, "not divisible");
  check_refused(kernel.try_call(on, gantry::config(8, 64).cluster(4), out), errc::invalid_cluster,
                "compiled for clusters of 2");
  check_ok(kernel.try_call(on, {6, 64}, out));
  CHECK(to_host(out) == std::vector<unsigned>{6 * 64, 6, 64, 2});
}

}  // namespace

TEST_CASE_FIXTURE(with_stream, "NVRTC's cubin launches") {
  check_module(native_module(), evidence_level::sizes, on);
}

TEST_CASE_FIXTURE(with_stream, "NVRTC's PTX launches") {
  check_module(kernel_module::load(compiled_for("compute_75")), evidence_level::kinds, on);
}

TEST_CASE_FIXTURE(with_stream, "a compressed fatbin launches") {
  check_module(kernel_module::load(BUILT "compressed.fatbin"), evidence_level::kinds, on);
}

TEST_CASE_FIXTURE(with_stream, "the kernels inside host code launch") {
  for (const char* name : {HOST_CODE "two_sources.so", HOST_CODE "two_sources.a"}) {
    const auto module = kernel_module::load(name);
    gantry::device_buffer<float> out(1);
    gantry::bind<void(float*, float)>(module, "first")(on, {1, 1}, out, 3);
    CHECK(to_host(out) == std::vector<float>{3});
    gantry::bind<void(float*, float)>(module, "second")(on, {1, 1}, out, 4);
    CHECK(to_host(out) == std::vector<float>{4});
  }
}

TEST_CASE_FIXTURE(with_stream, "a fatbin that gantry cannot expand binds through the driver") {
  const without_decompressors lacking;
  const auto module = kernel_module::load(BUILT "compressed.fatbin");
  check_module(module, evidence_level::sizes, on);
  check_refused(gantry::try_bind<axpy_prototype>(module, "axpi"), errc::name_not_found,
                "near names: axpy");
  check_axpy(gantry::bind<axpy_prototype>(kernel_module::load(BUILT "compressed.fatbin"), "axpy",
                                          evidence_level::none),
             on);
}

TEST_CASE_FIXTURE(with_stream, "a fatbin for an older GPU runs through its compressed PTX") {
  check_module(kernel_module::load(BUILT "older.fatbin"), evidence_level::kinds, on);
}

TEST_CASE_FIXTURE(with_stream, "a cubin for another GPU is refused with both names") {
  const std::string other = capability() == "75" ? "sm_80" : "sm_75";
  const auto axpy = gantry::bind<axpy_prototype>(kernel_module::load(compiled_for(other)), "axpy");
  check_refused(axpy.try_call(on, {1, 1}, nullptr, nullptr, 0, 0), errc::wrong_architecture,
                "has code for " + other + ", but the device is sm_" + capability());
  check_axpy(gantry::bind<axpy_prototype>(native_module(), "axpy"), on);
}

TEST_CASE_FIXTURE(with_stream, "PTX that the driver rejects shows its log") {
  const auto outcome_of = [&](const std::string& version, const std::string& body) {
    const std::string ptx = ".version " + version +
                            "\n.target sm_75\n.address_size 64\n.visible .entry k() {\n" + body +
                            "\n}\n";
    const auto module = kernel_module::load(ptx.data(), ptx.size(), "k.ptx");
    return gantry::bind<void()>(module, "k").try_call(on, {1, 1});
  };
  check_refused(outcome_of("7.0", "frobnicate;"), errc::invalid_file, "frobnicate");
  check_refused(outcome_of("99.0", "ret;"), errc::unsupported, "update the driver");
  check_ok(outcome_of("7.0", "ret;"));
}

TEST_CASE_FIXTURE(with_stream, "a compiled cluster is enforced") {
  if (!has_hopper_features()) return skip("needs clusters");
  check_shape(native_module(), "paired", on);
  const without_decompressors lacking;
  check_shape(kernel_module::load(BUILT "compressed.fatbin"), "paired", on);
}

#if CUDART_VERSION >= 13000
TEST_CASE_FIXTURE(with_stream, "the grid of a __block_size__ kernel still counts blocks") {
  if (!has_hopper_features()) return skip("needs clusters");
  const auto module = native_module();
  check_shape(module, "sized", on);
  check_shape(kernel_module::load(compiled_for("compute_90")), "sized", on);
  check_refused(gantry::bind<void(unsigned*)>(module, "sized").try_call(on, {2, 32}, nullptr),
                errc::invalid_block, "compiled for exactly 64");

  const without_decompressors lacking;
  const auto compressed = kernel_module::load(BUILT "compressed.fatbin");
  check_shape(compressed, "sized", on);
  const auto sized = gantry::bind<void(unsigned*)>(compressed, "sized");
  gantry::device_buffer<unsigned> out(4);
  CHECK(capture_and_run([&] { sized(on, {2, 64}, out); }) == 1);
  check_refused(sized.try_call(on, {2, 1}, out), errc::invalid_block, "count the grid in blocks");
}
#endif
