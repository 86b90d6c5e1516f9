// When a library is loaded and unloaded, and what is said of a file that cannot be.
#include <filesystem>
#include <fstream>
#include <thread>

#include "host_libraries.hpp"
#include "support/outcome.hpp"

namespace loading_tests {

namespace fs = std::filesystem;
using namespace gantry;
using namespace gantry_test;

bool is_loaded(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  return handle != nullptr && dlclose(handle) == 0;
}

struct scratch {
  std::string folder = fs::temp_directory_path() / "gantry host XXXXXX";
  std::string path = mkdtemp(folder.data()) + std::string("/lib ops.so");

  scratch() { unsetenv("GANTRY_TEST_INITIALISED"); }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { fs::remove_all(folder); }

  /// Replaces the file as a linker does, with a new one of the same name.
  const std::string& install(int version) const {
    fs::remove(path);
    fs::copy_file(HOST_BUILT "libhost_version_" + std::to_string(version) + ".so", path);
    return path;
  }
  static bool initialised() { return std::getenv("GANTRY_TEST_INITIALISED") != nullptr; }
};

TEST_CASE_FIXTURE(scratch, "no initialiser runs until a signature has been verified") {
  const auto library = shared_library::load(install(1));
  check_refused(try_bind<int(int)>(library, "version"), errc::signature_mismatch, "lib ops.so");
  CHECK(!initialised());
  CHECK(bind<int()>(library, "version")(legacy_stream) == 1);
  CHECK(initialised());
}

TEST_CASE_FIXTURE(scratch, "a launcher keeps its library loaded, and the last one unloads it") {
  {
    const auto version = bind<int()>(shared_library::load(install(1)), "version");
    CHECK(is_loaded(path));
    CHECK(version(legacy_stream) == 1);
  }
  CHECK(!is_loaded(path));
}

// NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg, clang-analyzer-cplusplus.Move)
TEST_CASE_FIXTURE(scratch, "a library and a launcher still work after they were moved from") {
  auto version = [&] {
    auto library = shared_library::load(install(1));
    static_cast<void>(shared_library(std::move(library)));
    return bind<int()>(library, "version");
  }();
  static_cast<void>(host_launcher<int()>(std::move(version)));
  REQUIRE(is_loaded(path));
  CHECK(version(legacy_stream) == 1);
}
// NOLINTEND(bugprone-use-after-move, performance-move-const-arg, clang-analyzer-cplusplus.Move)

TEST_CASE("a library that exports and fails can still be unloaded") {
  for (const std::string name : {OPS_LIBRARIES}) {
    int value = -1;
    const auto call = [&] {
      const auto triple = bind<void(int&)>(shared_library::load(HOST_BUILT + name), "triple_op");
      return triple.try_call(legacy_stream, &value);
    };
    INFO(name);
    check_refused(call(), errc::callee_threw, "negative");
    CHECK(!is_loaded(HOST_BUILT + name));
  }
}

TEST_CASE_FIXTURE(scratch, "one build is never verified in place of another") {
  const auto stale = shared_library::load(install(2));
  install(1);
  check_refused(try_bind<int()>(stale, "version"), errc::invalid_file, "changed after it was read");
  CHECK(!initialised());
  {
    const auto first = bind<int()>(shared_library::load(path), "version");
    check_ok(try_bind<int()>(shared_library::load(path), "version"));
    check_refused(try_bind<int()>(shared_library::load(install(2)), "version"), errc::invalid_file,
                  "another build of it is still loaded");
    CHECK(first(legacy_stream) == 1);
  }
  CHECK(bind<int()>(shared_library::load(path), "version")(legacy_stream) == 2);
}

TEST_CASE_FIXTURE(scratch, "a refused library binds once the other build is released") {
  const auto rebuilt = [&] {
    const auto first = bind<int()>(shared_library::load(install(1)), "version");
    auto second = shared_library::load(install(2));
    check_refused(try_bind<int()>(second, "version"), errc::invalid_file, "release that one first");
    return second;
  }();
  CHECK(bind<int()>(rebuilt, "version")(legacy_stream) == 2);
}

TEST_CASE_FIXTURE(scratch, "a bare name is searched for, and a relative path stays put") {
  CHECK(bind<int()>(shared_library::load("libhost_version_2.so"), "version")(legacy_stream) == 2);
  const auto math = shared_library::load("libm.so.6");
  CHECK(bind<double(double, double)>(math, "pow", unverified)(legacy_stream, 2, 3) == 8);

  install(1);
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  check_refused(shared_library::try_load("lib ops.so"), errc::unreadable_file, "start with ./");
  const auto library = shared_library::load("./lib ops.so");
  fs::current_path(before);
  CHECK(bind<int()>(library, "version")(legacy_stream) == 1);
}

TEST_CASE_FIXTURE(scratch, "a truncated library is refused by its bare name too") {
  const std::string name = "lib " + fs::path(folder).filename().string() + ".so";
  fs::resize_file(install(1), 4000);
  fs::create_symlink(path, HOST_BUILT + name);
  check_refused(shared_library::try_load(name), errc::invalid_file, ".so' is truncated");
  install(1);
  check_ok(shared_library::try_load(name));
  fs::remove(HOST_BUILT + name);
}

TEST_CASE_FIXTURE(scratch, "a file that cannot be loaded is named, with the cause") {
  check_refused(shared_library::try_load(path), errc::unreadable_file, "lib ops.so': No such file");
  check_refused(shared_library::try_load(""), errc::unreadable_file, "No such file");
  check_refused(shared_library::try_load(folder), errc::unreadable_file, "is a directory");
  check_refused(shared_library::try_load("libno_such.so"), errc::unreadable_file, "libno_such.so");
  CHECK_THROWS_AS(shared_library::load(path), gantry::error);
  check_refused(try_bind<int()>(shared_library::load(install(3)), "version"), errc::invalid_file,
                "undefined symbol");
  fs::resize_file(install(1), 4000);
  check_refused(shared_library::try_load(path), errc::invalid_file, "lib ops.so' is truncated");
  fs::resize_file(path, 0);
  check_refused(shared_library::try_load(path), errc::invalid_file, "is empty");
  std::ofstream(path) << "INPUT(libops.so.1)\n";
  check_refused(shared_library::try_load(path), errc::invalid_file, "is not a shared library");
}

TEST_CASE_FIXTURE(scratch, "a path is any kind of string") {
  check_ok(shared_library::try_load(std::string_view(install(1))));
  check_ok(shared_library::try_load(fs::path(path)));
  check_ok(shared_library::try_load(path.c_str()));
}

TEST_CASE_FIXTURE(scratch, "threads may bind from one library at once") {
  const auto library = shared_library::load(install(2));
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&] { CHECK(bind<int()>(library, "version")(legacy_stream) == 2); });
  }
}

}  // namespace loading_tests
