// What a file shows is refused at `bind`, without one call to CUDA.
#include <cuda_fp16.h>
#include <sys/socket.h>

#include <functional>

#include "../binary/inputs/types.hpp"
#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

namespace {

struct offline {
  fake_loader gpu;

  offline() = default;
  offline(const offline&) = delete;
  offline& operator=(const offline&) = delete;
  ~offline() { CHECK(gpu.calls.empty()); }
};

template <class A>
using axpy_descriptor = signature<inout<"y", float, shape<"n">>, in<"x", float, shape<"n">>,
                                  scalar<"a", A>, scalar<"n", int>>;

constexpr const char* readable[] = {"kernels.cubin", "kernels.ptx", "kernels.fatbin",
                                    "default.fatbin"};

}  // namespace

TEST_CASE_FIXTURE(offline, "a parameter of another size is refused") {
  for (const char* file : readable) {
    check_ok(try_bind<axpy_descriptor<float>>(built(file), "axpy"));
    const auto wrong = try_bind<axpy_descriptor<double>>(built(file), "axpy");
    check_refused(wrong, errc::signature_mismatch,
                  "argument 3 'a' is declared as double (8 bytes)");
    check_refused(wrong, errc::signature_mismatch, "4 bytes");
    CHECK(wrong.file() == __FILE__);
    CHECK_THROWS_AS(gantry::bind<axpy_descriptor<double>>(built(file), "axpy"), gantry::error);
  }
}

TEST_CASE_FIXTURE(offline, "a kernel that gained a parameter is refused") {
  for (const char* file : readable) {
    const auto wrong = try_bind<void(float*, const float*, float)>(built(file), "axpy");
    check_refused(wrong, errc::signature_mismatch, "has 3 parameters, but the code takes 4");
    check_refused(wrong, errc::signature_mismatch, "compiled");
    check_refused(wrong, errc::signature_mismatch, "const float");
  }
}

TEST_CASE_FIXTURE(offline, "another type of the same size is refused where the evidence can tell") {
  using swapped = void(float*, const float*, int, float);
  check_refused(try_bind<swapped>(built("kernels.ptx"), "axpy"), errc::signature_mismatch,
                "32-bit floating");
  const auto cubin = built("kernels.cubin");
  CHECK(gantry::bind<swapped>(cubin, "axpy").evidence() == evidence_level::sizes);
  check_refused(try_bind<void(float*, const __half*, int)>(cubin, "negate"),
                errc::signature_mismatch, "the code takes __half*");
  CHECK(gantry::bind<void(__half*, const __half*, int)>(cubin, "negate").evidence() ==
        evidence_level::types);
}

TEST_CASE_FIXTURE(offline, "a struct that changed size is refused") {
  for (const char* file : readable) {
    check_refused(try_bind<void(options, int*)>(built(file), "configure"), errc::signature_mismatch,
                  "options (8 bytes), but the code takes options (12 bytes)");
    check_ok(try_bind<void(int*, lookup_table, tensor_map, int)>(built(file), "long_list"));
  }
}

TEST_CASE_FIXTURE(offline,
                  "mangled and internal names are found, and a suffixed one is pointed out") {
  for (const char* file : readable) {
    const auto module = built(file);
    check_ok(try_bind<void(float*, const float*, float)>(module, "scale"));
    check_ok(try_bind<void(int*, int)>(module, "fill"));
    check_ok(try_bind<void(int*)>(module, "internal"));
    using of_double = void(double*, const double*, double);
    check_refused(try_bind<of_double>(module, "scale"), errc::ambiguous_name, "scale<double, 8>");
    check_ok(try_bind<of_double>(module, "ops::scale<double, 8>"));
    check_refused(try_bind<void(float*)>(module, "gemm_rcr"), errc::name_not_found,
                  "near names: gemm_rcr_17");
  }
}

TEST_CASE_FIXTURE(offline, "a caller may demand more evidence") {
  check_refused(try_bind<axpy_prototype>(built("kernels.cubin"), "axpy", evidence_level::kinds),
                errc::insufficient_evidence, "gives evidence 'sizes'");
  const auto ptx = built("kernels.ptx");
  check_ok(try_bind<axpy_prototype>(ptx, "axpy", evidence_level::kinds));
  check_refused(try_bind<axpy_prototype>(ptx, "axpy", evidence_level::types),
                errc::insufficient_evidence, "gives evidence 'kinds'");
}

TEST_CASE_FIXTURE(offline, "an unqualified bind is neither std::bind nor the socket call") {
  auto module = from_text(axpy_ptx);
  std::string name = "axpy";
  static_assert(
      std::is_same_v<decltype(bind<axpy_prototype>(module, name)), launcher<axpy_prototype>>);
  CHECK(bind<axpy_prototype>(module, name, evidence_level::kinds).evidence() ==
        evidence_level::kinds);
}

TEST_CASE_FIXTURE(offline, "a recorder enforces the compiled block and cluster") {
  recorder dry;
  const auto block = gantry::bind<void(int*, float)>(built("two.fatbin"), "block");
  check_refused(block.try_call(dry.stream(), {1, 128}, nullptr, 1), errc::invalid_block,
                "compiled for exactly 64 x 2");
  check_ok(block.try_call(dry.stream(), {1, {64, 2}}, nullptr, 1));

  const auto clustered = gantry::bind<void(int*)>(built("kernels.cubin"), "clustered");
  check_refused(clustered.try_call(dry.stream(), {{2, 2}, 32}, nullptr), errc::invalid_cluster,
                "not divisible by its cluster of 2 x 3");
  check_refused(clustered.try_call(dry.stream(), config({2, 3}, 32).cluster(2), nullptr),
                errc::invalid_cluster, "compiled for clusters of 2 x 3");
  check_ok(clustered.try_call(dry.stream(), {{4, 3}, 32}, nullptr));
  REQUIRE(dry.launches().size() == 2);
  CHECK(dry.launches()[1].kernel() == "clustered");
}
