// Binding the functions of libraries that g++, clang and nvcc built.
#include <filesystem>
#include <thread>

#include "host_libraries.hpp"
#include "ops.hpp"
#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "support/printed.hpp"

namespace binding_tests {

using namespace gantry;
using namespace gantry_test;

template <class Body>
void for_each_build(Body body) {
  for (const std::string name : {OPS_LIBRARIES}) {
    INFO(name);
    body(shared_library::load(HOST_BUILT + name));
  }
}

template <class X, class With = ops::options, class Result = std::int64_t>
using affine = signature<scalar<"x", X>, scalar<"with", With>, returns<Result>>;

TEST_CASE_FIXTURE(fake_driver, "the debugging modes give a library's hash and compiler") {
  set_debug("log");
  for_each_build([&](const shared_library& library) {
    const auto call = bind<affine<int>>(library, "affine_op");
    check_says(standard_error_of([&] { CHECK(call(stream(), 2, {3, 4}) == 10); }),
               {"affine_op (binding.cpp:", ".so', cksum ", "GCC (", "argument 1 'x' = 2;"});
  });
  set_debug("");
}

TEST_CASE_FIXTURE(fake_driver, "the debugging modes give no hash for a library that was replaced") {
  const std::string path = HOST_BUILT "replaced.so";
  std::filesystem::copy_file(HOST_BUILT "libhost_ops_cxx.so", path,
                             std::filesystem::copy_options::overwrite_existing);
  const auto call = bind<affine<int>>(shared_library::load(path), "affine_op");
  std::filesystem::remove(path);
  std::filesystem::copy_file(HOST_BUILT "libhost_version_1.so", path);
  set_debug("log");
  check_says(standard_error_of([&] { call(stream(), 2, {3, 4}); }), {"changed since"}, {"cksum"});
  set_debug("");
}

TEST_CASE("another size, kind or element type is refused") {
  for_each_build([](const shared_library& library) {
    const errc code = errc::signature_mismatch;
    const status wider = try_bind<affine<double>>(library, "affine_op");
    check_refused(wider, code, "8 bytes");
    check_refused(wider, code, "'x'");
    check_refused(try_bind<affine<float>>(library, "affine_op"), code, "float");
    check_refused(try_bind<affine<int, ops::options, int>>(library, "affine_op"), code, "result");
    check_refused(try_bind<int(double, int)>(library, "sum_17"), code, "8 bytes");
    check_refused(try_bind<int(float, int)>(library, "sum_17"), code, "float");
    check_refused(try_bind<int(const __half*)>(library, "first"), code, "__half");
    check_refused(try_bind<void(int*)>(library, "triple_op"), code, "host");
    CHECK(bind<affine<int>>(library, "affine_op")(legacy_stream, 2, {3, 4}) == 10);
    CHECK(bind<int(float*)>(library, "first").evidence() == evidence_level::types);
  });
}

TEST_CASE("a function that gained a parameter is refused, with both lists") {
  for_each_build([](const shared_library& library) {
    check_refused(try_bind<int(int)>(library, "sum_17"), errc::signature_mismatch, "declared");
    check_refused(try_bind<std::int64_t(int)>(library, "affine_op", unverified),
                  errc::signature_mismatch, "ops::options with");
    CHECK(bind<int(int, int)>(library, "sum_17")(legacy_stream, 2, 3) == 5);
  });
}

// Not local to its case: clang would then name it with no scope, and it might be `ops::options`.
struct options {
  int scale, offset, added;
};

TEST_CASE("a struct of another size is refused") {
  for_each_build([](const shared_library& library) {
    check_refused(try_bind<affine<int, options>>(library, "affine_op"), errc::signature_mismatch,
                  "12 bytes");
    check_refused(try_bind<int(options)>(library, "offset_of"), errc::signature_mismatch,
                  "options");
    CHECK(bind<int(ops::options)>(library, "offset_of")(legacy_stream, {1, 2}) == 2);
  });
}

TEST_CASE("a mangled name is found, and a suffixed or hidden one is pointed out") {
  for_each_build([](const shared_library& library) {
    CHECK(bind<int(int)>(library, std::string("twice"))(legacy_stream, 4) == 8);
    CHECK(bind<float(float)>(library, "ops::twice")(legacy_stream, 0.25) == 0.5);
    check_refused(try_bind<int(int, int)>(library, "sum"), errc::name_not_found, "sum_17");
  });
  const auto with_symbols = shared_library::load(HOST_BUILT "libhost_ops_cxx.so");
  check_refused(try_bind<int(int, int)>(with_symbols, "private_sum"), errc::name_not_found,
                "hides");
}

TEST_CASE("a hidden function is bound on request, unless it is static, a clone or stripped") {
  using sum = int(int, int);
  const auto library = shared_library::load(HOST_BUILT "libhost_ops_cxx.so");
  const auto hidden = bind<sum>(library.with_hidden(), "private_sum");
  CHECK(hidden.evidence() == evidence_level::types);
  CHECK(hidden(legacy_stream, 2, 3) == 5);
  CHECK(bind<sum>(library.with_hidden(), "sum_17")(legacy_stream, 4, 3) == 7);
  check_refused(try_bind<sum>(library, "private_sum"), errc::name_not_found, "with_hidden()");
  check_refused(try_bind<int(int, float)>(library.with_hidden(), "private_sum"),
                errc::signature_mismatch, "float");
  check_refused(try_bind<sum>(library.with_hidden(), "file_sum"), errc::unsupported, "static");
  for (const char* name : {"only_cloned", "_ZN3ops11only_clonedEii.constprop.0"}) {
    check_refused(try_bind<sum>(library.with_hidden(), name, unverified), errc::name_not_found,
                  "has no function of this name");
  }
  const auto stripped = shared_library::load(HOST_BUILT "libhost_ops_nvcc.so").with_hidden();
  check_refused(try_bind<sum>(stripped, "private_sum"), errc::name_not_found, "is stripped");
  check_ok(try_bind<sum>(stripped, "sum_17"));
}

TEST_CASE("a bare C symbol needs unverified, and a minimum is kept to") {
  for_each_build([](const shared_library& library) {
    check_refused(try_bind<int(int, int)>(library, "bare_sum"), errc::insufficient_evidence,
                  "pass gantry::unverified");
    const auto sum = bind<int(int, int)>(library, "bare_sum", unverified);
    CHECK(sum.evidence() == evidence_level::none);
    CHECK(sum(legacy_stream, 2, 3) == 5);
    using by_reference = cudaError_t(void*&, cudaStream_t);
    check_ok(try_bind<by_reference>(library, "allocate", evidence_level::kinds));
    check_refused(try_bind<by_reference>(library, "allocate", evidence_level::types),
                  errc::insufficient_evidence, "gives evidence 'kinds'");
  });
}

TEST_CASE("a noexcept function type is a signature too") {
  for_each_build([](const shared_library& library) {
    CHECK(bind<int(int) noexcept>(library, "successor_op")(legacy_stream, 1) == 2);
  });
}

TEST_CASE("an export keeps its own contracts against a caller that states none") {
  for_each_build([](const shared_library& library) {
    const auto loose = bind<affine<int>>(library, "affine_op");
    const status refused = loose.try_call(legacy_stream, 101, {1, 1});
    check_refused(refused, errc::invalid_value,
                  "affine_op: argument 1 'x' is 101, but must be from 0 to 100 (binding.cpp:");
    CHECK(refused.argument() == 1);
    CHECK(loose(legacy_stream, 100, {1, 1}) == 101);
  });
}

TEST_CASE("failures reach the caller with their message, and outlive the library") {
  std::vector<status> kept;
  for_each_build([&](const shared_library& library) {
    const auto misbehave = bind<ops::misbehave_signature>(library, "misbehave_op");
    int calls = 0;
    const auto call = [&](ops::trouble how) {
      return misbehave.try_call(legacy_stream, how, &calls);
    };
    CHECK(call(ops::trouble::error_code).cuda_code() == cudaErrorNotSupported);
    check_refused(call(ops::trouble::other_exception), errc::callee_threw, "no std::exception");
    check_refused(call(ops::trouble::long_exception), errc::callee_threw, std::string(1000, 'x'));
    kept.push_back(call(ops::trouble::exception));
    check_ok(call(ops::trouble::none));
    CHECK(calls == 5);
    check_refused(bind<void(int)>(library, "give_up").try_call(legacy_stream, 7),
                  errc::callee_threw, "give_up: threw: gave up");
  });
  for (const status& each : kept) check_refused(each, errc::callee_threw, "threw: no such tile");
}

TEST_CASE("a C caller gets a code, and its own thread's message") {
  for (const std::string name : {OPS_LIBRARIES}) {
    void* handle = dlopen((HOST_BUILT + name).c_str(), RTLD_NOW);
    REQUIRE(handle != nullptr);
    const auto find = [&]<class Function>(Function*& out, const char* symbol) {
      out = reinterpret_cast<Function*>(dlsym(handle, symbol));
      REQUIRE((out != nullptr));
    };
    int (*fill)(void*, void*, int, short) = nullptr;
    void (*triple)(int*) = nullptr;
    const char* (*fill_error)() = nullptr;
    const char* (*triple_error)() = nullptr;
    find(fill, "fill_op");
    find(triple, "triple_op");
    find(fill_error, "gantry_error_fill_op");
    find(triple_error, "gantry_error_triple_op");

    CHECK(fill(nullptr, nullptr, 4, -2) == cudaErrorInvalidValue);
    CHECK(std::string(fill_error()) ==
          "gantry: fill_op: argument 3 'value' is -2, but must be from -1 to 127");
    int value = -1;
    triple(&value);
    CHECK(std::string(triple_error()) == "gantry: triple_op: threw: negative");
    std::thread([&] { CHECK(triple_error() == nullptr); }).join();
    value = 2;
    triple(&value);
    CHECK((value == 6 && triple_error() == nullptr && fill_error() != nullptr));
    dlclose(handle);
  }
}

TEST_CASE("an export's checks are skipped only by a caller with the same contracts") {
  for_each_build([](const shared_library& library) {
    const auto same = bind<ops::affine_signature>(library, "affine_op");
    const auto loose = bind<affine<int>>(library, "affine_op");
    CHECK((same.detail_code().address != loose.detail_code().address));
    CHECK(same(legacy_stream, 5, {2, 1}) == 11);
    check_refused(same.try_call(legacy_stream, 101, {1, 1}), errc::invalid_value, "from 0 to 100");
  });
}

}  // namespace binding_tests
