// Generated headers, on a recorder.
#include <dlfcn.h>

#include "device_desc.hpp"
#include "from_cubin.hpp"
#include "from_fatbin.hpp"
#include "from_ptx.hpp"
#include "inputs/affine.hpp"
#include "names.hpp"
#include "negate.hpp"
#include "scalars.hpp"
#include "support/outcome.hpp"
#include "two_sources.hpp"

namespace {

using gantry::errc;
using gantry::evidence_level;
using gantry_test::check_ok;
using gantry_test::check_refused;

template <const auto& Launcher, class... Arguments>
constexpr bool takes = gantry::accepts<decltype(Launcher), Arguments...>;

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

bool launches() {
  gantry::recorder dry;
  return odd::names::nothing.try_call(dry.stream(), {1, 1}).ok() &&
         kernels::negate.try_call(dry.stream(), 1, at<__half>(256), at<__half>(512), 1).ok();
}

// Made before the first launch, so it is destroyed after anything that the launch made.
const struct launch_at_exit {
  ~launch_at_exit() {
    if (!launches()) std::abort();
  }
} at_exit;
const bool launched_before_main = launches();

}  // namespace

TEST_CASE("static constructors and destructors may launch") { CHECK(launched_before_main); }

TEST_CASE("a C++ name gives types") {
  static_assert(from_cubin::ops_fill_int.evidence() == evidence_level::types);
  static_assert(takes<from_cubin::ops_fill_half, __half*, __half>);
  static_assert(!takes<from_cubin::ops_fill_int, float*, int>);
  static_assert(!takes<from_cubin::ops_fill_int, const int*, int>);
  static_assert(takes<from_cubin::ops_gather, volatile int*, const float* const*, float2, bool>);
  CHECK(from_cubin::ops_fill_half.as().evidence() == evidence_level::types);
  CHECK(from_fatbin::ops_gather.as().evidence() == evidence_level::types);

  gantry::recorder dry;
  from_cubin::ops_fill_int(dry.stream(), {2, 32}, at<int>(256), 7);
  CHECK(dry.launches().at(0).argument<int>(2) == 7);
}

TEST_CASE("a header holds kernels from several source files of a library") {
  gantry::recorder dry;
  check_ok(from_library::first.try_call(dry.stream(), {1, 1}, at<float>(256), 1));
  check_ok(from_library::second.try_call(dry.stream(), {1, 1}, at<float>(256), 2));
  CHECK(dry.launches().at(1).argument<float>(2) == 2);
}

TEST_CASE("a cubin gives sizes, and PTX kinds") {
  static_assert(from_cubin::axpy.evidence() == evidence_level::sizes);
  static_assert(takes<from_cubin::axpy, double*, gantry::device_span<int>, int, float, double>);
  static_assert(!takes<from_cubin::axpy, float*, float*, double, int, long>);
  static_assert(!takes<from_cubin::axpy, float*, float*, float, int, int>);
  static_assert(!takes<from_cubin::axpy, float*, float*, float, float*, long>);
  static_assert(!takes<from_cubin::axpy, std::vector<float>, float*, float, int, long>);
  static_assert(!takes<from_cubin::axpy, float (&)[2], float*, float, int, long>);

  static_assert(from_ptx::axpy.evidence() == evidence_level::kinds);
  static_assert(from_fatbin::axpy.evidence() == evidence_level::kinds);
  static_assert(takes<from_ptx::axpy, double*, std::nullptr_t, float, unsigned, long>);
  static_assert(!takes<from_ptx::axpy, float*, float*, int, int, long>);
  static_assert(!takes<from_ptx::axpy, float*, float*, float, float, long>);

  gantry::recorder dry;
  const gantry::device_span<const float> x(at<float>(512), 4);
  from_cubin::axpy(dry.stream(), {1, 32}, at<float>(256), x, 2.0f, 4, gantry::named<"arg5">(-3L));
  const gantry::recorded_launch& launch = dry.launches().at(0);
  CHECK(launch.argument<const float*>(2) == x.data());
  CHECK(reinterpret_cast<std::intptr_t>(launch.argument<void*>(5)) == -3);
}

TEST_CASE("a user's type is untyped until the user states it") {
  constexpr const auto& by_value = from_cubin::ops_apply_float_ptr_affine;
  static_assert(by_value.evidence() == evidence_level::sizes);
  gantry::recorder dry;
  check_ok(by_value.try_call(dry.stream(), {1, 32}, at<float>(256), affine{1, 2, 3}));
  CHECK(by_value.as<void(float*, affine)>().evidence() == evidence_level::types);
  check_refused(by_value.try_as<void(int*, affine)>(), errc::signature_mismatch, "argument 1");
}

TEST_CASE("any name yields a launcher of its own kernel") {
  gantry::recorder dry;
  const auto kernel_of = [&](const auto& launcher) {
    launcher(dry.stream(), gantry::config(1, 1), 0);
    return dry.launches().back().kernel();
  };
  CHECK(kernel_of(odd::names::class_) == "class");
  CHECK(kernel_of(odd::names::linux_) == "linux");
  CHECK(kernel_of(odd::names::gantry_code_) == "gantry_code");
  CHECK(kernel_of(odd::names::kernel) == "__");
  CHECK(kernel_of(odd::names::kernel_9lives) == "_9lives");
  CHECK(kernel_of(odd::names::x) == "x");
  static_assert(EOF == -1);  // The header has a kernel of this name, and restores the macro.
}

TEST_CASE("a Triton entry gives types, names and hints") {
  static_assert(takes<kernels::negate, const __half*, __half*, int>);
  static_assert(!takes<kernels::negate, __half*, const __half*, int>);
  static_assert(takes<kernels::device_desc, const float*, const float*, int, int>);
  static_assert(
      std::is_same_v<gantry::detail::nth<4, decltype(kernels::scalars)::detail_parameters>,
                     gantry::scalar<"count", std::uint32_t>>);
  CHECK(kernels::scalars.as().evidence() == evidence_level::types);

  gantry::recorder dry;
  check_ok(kernels::negate.try_call(dry.stream(), 3, at<__half>(258), at<__half>(512), 9));
  check_ok(kernels::negate.try_call(dry.stream(), 3, at<__half>(256), at<__half>(512), 9));
  CHECK(dry.launches().at(0).config().block().x == 64);  // The code that needs no alignment.
  CHECK(dry.launches().at(1).config().block().x == 128);
  check_refused(
      kernels::device_desc.try_call(dry.stream(), 1, at<float>(260), at<float>(512), 1, 16),
      errc::misaligned, "'src'");
}

namespace {

/// The code of negate.hpp, as if a build had paired it with other metadata.
struct mixed_up {
  static std::vector<gantry::triton::specialisation> specialisations() {
    auto all = code_of(kernels::negate);
    all[0].kernel.shared_bytes += 512;
    return all;
  }
  template <class Signature, class Code>
  static std::vector<gantry::triton::specialisation> code_of(
      gantry::embedded::triton_kernel<Signature, Code>) {
    return Code::specialisations();
  }
};

}  // namespace

TEST_CASE("a header whose code and metadata are not those sealed refuses every call") {
  const gantry::embedded::triton_kernel<kernels::negate_signature, mixed_up> negate = {};
  gantry::recorder dry;
  for (int call = 0; call < 2; ++call) {
    const auto outcome = negate.try_call(dry.stream(), 1, at<__half>(256), at<__half>(512), 1);
    check_refused(outcome, errc::invalid_file, "sealed together");
    CHECK(outcome.file().ends_with("headers.cpp"));
  }
  CHECK(dry.launches().empty());
}

// Its code stays loaded for good, as documented.
TEST_CASE("a library keeps its copy of a header to itself, and can be unloaded" *
          doctest::test_suite("leaking")) {
  void* library = dlopen(COPY, RTLD_NOW);
  REQUIRE(library != nullptr);
  {
    gantry::recorder dry;
    const auto fill =
        reinterpret_cast<bool (*)(gantry::stream, int*)>(dlsym(library, "fill_from_copy"));
    CHECK(fill(dry.stream(), at<int>(256)));
    CHECK(dry.launches().size() == 1);
  }
  dlclose(library);
  CHECK(dlopen(COPY, RTLD_NOW | RTLD_NOLOAD) == nullptr);
  CHECK(from_cubin::ops_fill_int.try_as().ok());
}
