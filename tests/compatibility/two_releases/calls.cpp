// A library built with the headers of release 0.1 and one built with these, on one stand-in driver.
#include <dlfcn.h>
#include <doctest/doctest.h>

#include "library.hpp"
#include "support/fake_driver.hpp"

namespace {

using gantry::errc;
using namespace two_releases;

struct loaded : library {
  const char* path;
};

/// With RTLD_GLOBAL, any symbol that the two have in common is taken from the first.
loaded load(const char* path, gantry_test::fake_driver& gpu) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  REQUIRE_MESSAGE(handle != nullptr, std::string(dlerror()));
  const loaded opened = {*static_cast<const library*>(dlsym(handle, "this_library")), path};
  std::vector<void*> functions;
  for_each_entry(gpu.table, [&](auto from) { functions.push_back(reinterpret_cast<void*>(from)); });
  opened.use_driver(functions);
  return opened;
}

struct both_releases {
  gantry_test::fake_driver gpu;
  cudaStream_t on = gpu.stream();
  float *y = gpu.allocate<float>(8), *x = gpu.allocate<float>(8);
  loaded old = load(BUILT_WITH_0_1, gpu), current = load(BUILT_WITH_CURRENT, gpu);

  template <class Check>
  void each_way(Check check) const {
    for (const auto& [caller, callee] : {std::pair(old, current), std::pair(current, old)}) {
      INFO("the caller's release is ", caller.release);
      check(caller, callee);
    }
  }
};

void check_ran_in(const outcome& made, const loaded& callee) {
  INFO(made.message);
  CHECK(made.value == callee.release);
}

void check_failed(const outcome& made, errc code, std::string_view words) {
  INFO(made.message);
  CHECK(made.code == static_cast<int>(code));
  CHECK(made.message.find(words) != std::string::npos);
}

TEST_CASE_FIXTURE(both_releases, "each release binds and calls the other's export") {
  CHECK(old.release == 1);
  CHECK(current.release == 100 * GANTRY_VERSION_MAJOR + GANTRY_VERSION_MINOR);
  each_way([&](const loaded& caller, const loaded& callee) {
    check_ran_in(caller.copy(callee.path, "copy", on, y, x, 8), callee);
    check_ran_in(caller.copy_as_bare(callee.path, "copy", on, y, x, 8), callee);
  });
}

TEST_CASE_FIXTURE(both_releases, "a caller with the other release's contracts checks them once") {
  each_way([&](const loaded& caller, const loaded& callee) {
    gpu.calls.clear();
    check_ran_in(caller.copy(callee.path, "copy", on, y, x, 8), callee);
    CHECK(gpu.count("cuPointerGetAttributes") == 2);
  });
}

TEST_CASE_FIXTURE(both_releases, "each release refuses a wrong signature for the other's export") {
  each_way([](const loaded& caller, const loaded& callee) {
    check_failed(caller.bind_with_other_type(callee.path), errc::signature_mismatch, "argument 2");
    check_failed(caller.bind_with_names_swapped(callee.path), errc::signature_mismatch, "'x'");
  });
}

TEST_CASE_FIXTURE(both_releases,
                  "a wrong argument is refused by the caller or else by the export") {
  each_way([&](const loaded& caller, const loaded& callee) {
    for (library::copy_call* copy : {caller.copy, caller.copy_as_bare}) {
      check_failed(copy(callee.path, "copy", on, y, x + 1, 8), errc::buffer_too_small,
                   "argument 2");
      check_failed(copy(callee.path, "copy", on, y, x, 101), errc::invalid_value, "argument 3");
      check_ran_in(copy(callee.path, "copy", on, y, x, 8), callee);
    }
  });
}

TEST_CASE_FIXTURE(both_releases, "an export holds a caller of release 0.1 to the newer contracts") {
  const auto copy = [&](const char* name, const float* from, int n) {
    return old.copy(current.path, name, on, y, from, n);
  };
  check_ran_in(copy("copy_apart", x, 8), current);
  check_failed(copy("copy_apart", y, 8), errc::invalid_pointer, "overlaps");
  check_ran_in(copy("copy_even", x, 8), current);
  check_failed(copy("copy_even", x, 7), errc::invalid_value, "n % 2 == 0");
  check_ran_in(copy("copy_padded", x, 7), current);
  check_failed(copy("copy_padded", x, 8), errc::buffer_too_small, "argument 2 'x'");
  check_ran_in(old.run_job(current.path, on, {y, 8}), current);
  check_failed(old.run_job(current.path, on, {y, 9}), errc::buffer_too_small,
               "argument 1 'work' field 'y' holds");
  check_failed(current.run_job(current.path, on, {y, 9}), errc::buffer_too_small,
               "argument 1 'work', field 'y' holds");
}

TEST_CASE_FIXTURE(both_releases, "an export's failure reaches the other release with its code") {
  each_way([](const loaded& caller, const loaded& callee) {
    check_failed(caller.fail(callee.path, throws_refusal), errc::unreadable_file, "absent.so");
    check_failed(caller.fail(callee.path, throws_other), errc::callee_threw, "no luck");
    const outcome returned = caller.fail(callee.path, returns_code);
    check_failed(returned, errc::cuda_failure, "returned");
    CHECK(returned.cuda_code == cudaErrorMemoryAllocation);
  });
}

TEST_CASE_FIXTURE(both_releases, "an error that another release throws is a std::exception") {
  each_way([](const loaded& caller, const loaded& callee) {
    check_failed(caller.call_throw_refusal(callee.path), errc::callee_threw, "absent.so");
  });
  CHECK_THROWS_AS(current.throw_refusal(), gantry::error);
  CHECK_THROWS_WITH_AS(old.throw_refusal(), doctest::Contains("absent.so"), std::exception);
}

TEST_CASE("the releases also work together if the newer one is loaded first") {
  gantry_test::fake_driver gpu;
  const loaded current = load(BUILT_WITH_CURRENT, gpu), old = load(BUILT_WITH_0_1, gpu);
  auto* y = gpu.allocate<float>(8);
  check_ran_in(old.copy(current.path, "copy", gpu.stream(), y, y, 8), current);
  check_ran_in(current.copy(old.path, "copy", gpu.stream(), y, y, 8), old);
}

}  // namespace
