// The ways to give a module its image, and what reaches the driver.
#include <filesystem>
#include <span>

#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

TEST_CASE("a path is any kind of string") {
  const std::string path = BUILT "kernels.cubin";
  check_ok(kernel_module::try_load(path));
  check_ok(kernel_module::try_load(path.c_str()));
  check_ok(kernel_module::try_load(std::string_view(path)));
  check_ok(kernel_module::try_load(std::filesystem::path(BUILT) / "kernels.cubin"));
}

TEST_CASE("bytes come as a pointer and a size, or in a container") {
  const std::vector<char> bytes(axpy_ptx.begin(), axpy_ptx.end());
  unsigned char padded[200] = {};
  std::memcpy(padded, bytes.data(), bytes.size());
  check_ok(kernel_module::try_load(bytes));
  check_ok(kernel_module::try_load(std::as_bytes(std::span(bytes))));
  check_ok(kernel_module::try_load(padded));
  check_ok(kernel_module::try_load(padded, sizeof padded));
  check_refused(try_bind<void()>(kernel_module::load(bytes, "my code"), "other"),
                errc::name_not_found, "'my code' has no kernel");
  check_refused(kernel_module::try_load(std::string(axpy_ptx)), errc::unreadable_file,
                "this one is PTX; pass its .data() and .size()");
}

TEST_CASE_FIXTURE(with_axpy, "a bad image never reaches the driver") {
  check_refused(kernel_module::try_load(BUILT "absent.cubin"), errc::unreadable_file,
                "absent.cubin': No such file");
  check_refused(kernel_module::try_load(BUILT), errc::unreadable_file, "it is a directory");
  check_refused(kernel_module::try_load(BUILT "host.so"), errc::invalid_file,
                "host.so' is host code");
  check_refused(kernel_module::try_load(nullptr, 100), errc::invalid_file, "is empty");
  check_refused(kernel_module::try_load("words", 5), errc::invalid_file, "is not a cubin");
  for (const char* name : {"kernels.cubin", "kernels.fatbin", "compressed.fatbin"}) {
    const std::string bytes = bytes_of(name);
    for (const std::size_t size : {std::size_t{8}, bytes.size() / 2, bytes.size() - 1}) {
      check_refused(kernel_module::try_load(bytes.data(), size, name), errc::invalid_file, name);
    }
  }
  check_refused(kernel_module::try_load(axpy_ptx.data(), axpy_ptx.size() - 3), errc::invalid_file,
                "bytes in memory");
  CHECK_THROWS_AS(built("host.so"), gantry::error);
  CHECK(gpu.calls.empty());
}

TEST_CASE_FIXTURE(with_axpy, "the driver gets the module's own copy, without a byte order mark") {
  std::string bytes = "\xef\xbb\xbf" + std::string(axpy_ptx) + "more";
  const auto module = kernel_module::load(bytes.data(), bytes.size() - 4);
  bytes.assign(bytes.size(), 'x');
  check_ok(try_axpy(gantry::bind<axpy_prototype>(module, "axpy"), gpu.stream()));
  REQUIRE(gpu.libraries.size() == 1);
  CHECK(std::string(gpu.libraries.front().image) == std::string(axpy_ptx));
}

TEST_CASE_FIXTURE(fake_loader, "of a library, the driver gets only the fatbins that are launched") {
  add("_Z5firstPff", {8, 4});
  add("_Z6secondPff", {8, 4});
  add("_Z10everywhereIiEvPT_", {8});
  for (const char* name : {"two_sources.so", "two_sources.a"}) {
    INFO(std::string(name));
    {
      const auto module = built(name);
      const auto launch = [&](const char* kernel) {
        gantry::bind<void(float*, float)>(module, kernel)(stream(), {1, 1}, nullptr, 1);
        const char* image = libraries.back().image;
        CHECK(reinterpret_cast<std::uintptr_t>(image) % 8 == 0);
        const auto given = kernel_module::load(image, 16 + detail::u64_at({image, 16}, 8));
        check_ok(try_bind<void(float*, float)>(given, kernel));
      };
      launch("second");
      CHECK(libraries.size() == 1);
      launch("first");
      gantry::bind<void(int*)>(module, "everywhere")(stream(), {1, 1}, nullptr);
      CHECK(libraries.size() == 2);
    }
    CHECK(libraries.empty());
  }
}

TEST_CASE_FIXTURE(with_axpy, "the last launcher unloads its module") {
  {
    auto first = gantry::bind<axpy_prototype>(from_text(axpy_ptx), "axpy");
    check_ok(try_axpy(first, gpu.stream()));
    const auto copy = first;
    first = gantry::bind<axpy_prototype>(from_text(axpy_ptx), "axpy");
    CHECK(gpu.libraries.size() == 1);
    check_ok(try_axpy(copy, gpu.stream()));
  }
  CHECK(gpu.libraries.empty());
  CHECK(gpu.count("cuLibraryUnload") == 1);
  CHECK(gpu.capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}
