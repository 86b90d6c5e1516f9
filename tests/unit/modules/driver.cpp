// The first launch of a bound kernel, against the stand-in driver.
#include <algorithm>
#include <set>
#include <thread>

#include "support.hpp"

using namespace gantry;
using namespace gantry_test;

TEST_CASE_FIXTURE(with_axpy, "one load serves all launchers, threads, devices and contexts") {
  const auto module = from_text(axpy_ptx);
  const auto axpy = gantry::bind<axpy_prototype>(module, "axpy");
  std::vector<cudaStream_t> streams(8);
  for (std::size_t i = 0; i < streams.size(); ++i) streams[i] = gpu.stream(i % 2 == 0 ? 0 : 1);
  std::vector<std::thread> threads;
  threads.reserve(streams.size());
  for (cudaStream_t on : streams) {
    threads.emplace_back([&, on] { check_ok(try_axpy(axpy, on)); });
  }
  for (std::thread& each : threads) each.join();
  const auto on_second = [](const fake_launch& made) { return made.device == 1; };
  CHECK(std::count_if(gpu.launches.begin(), gpu.launches.end(), on_second) == 4);

  gpu.reset(0);
  check_ok(try_axpy(axpy, legacy_stream));
  check_ok(try_axpy(gantry::bind<axpy_prototype>(module, "axpy"), gpu.stream(1, true)));
  CHECK(gpu.count("cuLibraryLoadData") == 1);

  gpu.calls.clear();
  check_ok(try_axpy(axpy, streams[1]));
  CHECK(gpu.count("cuLibraryGetKernel") + gpu.count("cuKernelGetParamInfo") == 0);
}

TEST_CASE_FIXTURE(with_axpy, "a launcher keeps its code after it was moved from") {
  auto axpy = gantry::bind<axpy_prototype>(from_text(axpy_ptx), "axpy");
  check_ok(try_axpy(launcher<axpy_prototype>(std::move(axpy)), gpu.stream()));
  REQUIRE(!gpu.libraries.empty());
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
  check_ok(try_axpy(axpy, gpu.stream()));
}

TEST_CASE_FIXTURE(with_axpy, "code for another architecture is refused") {
  for (const char* file : {"kernels.cubin", "compressed.fatbin"}) {
    const auto axpy = gantry::bind<axpy_prototype>(built(file), "axpy", evidence_level::none);
    const status refused = try_axpy(axpy, gpu.stream(1));
    check_refused(refused, errc::wrong_architecture, "has code for sm_90, ");
    check_refused(refused, errc::wrong_architecture, "but the device is sm_80");
    CHECK(gpu.libraries.empty());
    check_ok(try_axpy(axpy, gpu.stream(0)));
  }
}

TEST_CASE_FIXTURE(with_axpy, "the driver confirms the sizes before the first launch") {
  const auto axpy = gantry::bind<axpy_prototype>(from_text(axpy_ptx), "axpy");
  gpu.add("axpy", {8, 8, 8, 4});
  check_refused(try_axpy(axpy, gpu.stream()), errc::signature_mismatch, "argument 3");
  gpu.add("axpy", {8, 8, 4});
  check_refused(try_axpy(axpy, gpu.stream()), errc::signature_mismatch, "the code takes 3");
  CHECK(gpu.launches.empty());
}

TEST_CASE_FIXTURE(with_axpy,
                  "a grid of blocks reaches the driver in clusters if the code says so") {
  gpu.add("sized", {}).cluster = 2;
  const auto module = from_text(
      ".version 9.0\n.target sm_90\n.address_size 64\n"
      ".entry sized() .reqntid 64 .reqnctapercluster 2 .blocksareclusters { ret; }");
  check_ok(gantry::bind<void()>(module, "sized").try_call(gpu.stream(), {6, 64}));
  CHECK(gpu.launches.at(0).config.gridDimX == 3);
}

TEST_CASE_FIXTURE(with_axpy, "the log of the driver's compiler is shown") {
  gpu.jit_error = "line 4; error: no such instruction\n";
  const auto axpy = gantry::bind<axpy_prototype>(from_text(axpy_ptx), "axpy");
  const status refused = try_axpy(axpy, gpu.stream());
  check_refused(refused, errc::invalid_file, "the driver rejects 'bytes in memory'");
  check_refused(refused, errc::invalid_file, "line 4; error: no such instruction");
}

TEST_CASE_FIXTURE(with_axpy, "the driver describes a fatbin that gantry cannot expand") {
  const without_decompressors lacking;
  gpu.add("_Z4fillPff", {8, 4});
  gpu.add("_Z4fillPii", {8, 4});
  const auto module = built("compressed.fatbin");
  CHECK(gpu.calls.empty());

  const auto fill = gantry::bind<void(int*, int)>(module, "fill");
  CHECK(fill.evidence() == evidence_level::types);
  check_ok(fill.try_call(gpu.stream(), {1, 1}, nullptr, 1));
  CHECK(std::string(gpu.launches.at(0).kernel->symbol) == "_Z4fillPii");

  CHECK(gantry::bind<axpy_prototype>(module, "axpy").evidence() == evidence_level::sizes);
  check_refused(try_bind<void(float*, const float*, float)>(module, "axpy"),
                errc::signature_mismatch, "the code takes 4");
  check_refused(try_bind<axpy_prototype>(module, "axpy", evidence_level::kinds),
                errc::insufficient_evidence, "gives evidence 'sizes'");
  check_refused(try_bind<void()>(module, "fil"), errc::name_not_found, "near names: fill");
}

TEST_CASE_FIXTURE(with_axpy, "with no GPU, such a fatbin binds only with no evidence") {
  const without_decompressors lacking;
  const auto module = built("compressed.fatbin");
  gpu.failing_call = 0;
  gpu.failure_code = cudaErrorNoDevice;
  check_refused(try_bind<axpy_prototype>(module, "axpy"), errc::unreadable_code,
                "is not installed; gantry found no GPU");

  gpu.calls.clear();
  gpu.failing_call = SIZE_MAX;
  const auto wrong = gantry::bind<void(float*)>(module, "axpy", evidence_level::none);
  CHECK(wrong.evidence() == evidence_level::none);
  CHECK(gpu.calls.empty());
  check_refused(wrong.try_call(gpu.stream(), {1, 1}, nullptr), errc::signature_mismatch,
                "the code takes 4");
}

TEST_CASE("each call of a load fails in turn, and nothing is lost") {
  const without_decompressors lacking;
  std::set<std::string> failed;
  for (const char* file : {"kernels.cubin", "compressed.fatbin"}) {
    for (std::size_t index = 0;; ++index) {
      with_axpy test;
      fake_loader& gpu = test.gpu;
      gpu.failing_call = index;
      {
        const auto module = built(file);
        const auto attempt = [&]() -> status {
          const auto axpy = try_bind<axpy_prototype>(module, "axpy");
          return axpy.ok() ? try_axpy(axpy.value(), legacy_stream) : status(axpy);
        };
        const status outcome = attempt();
        if (gpu.calls.size() > index) {
          check_refused(outcome, errc::cuda_failure, gpu.calls[index] + " failed with error 999");
          CHECK(gpu.launches.empty());
          check_ok(attempt());
        }
        CHECK(gpu.launches.size() == 1);
      }
      if (gpu.calls.size() <= index) break;
      failed.insert(gpu.calls[index]);
      CHECK(gpu.libraries.size() == (gpu.calls[index] == "cuLibraryUnload" ? 1 : 0));
    }
  }
  for (const char* call :
       {"cuLibraryLoadData", "cuLibraryUnload", "cuLibraryGetKernel", "cuLibraryGetKernelCount",
        "cuLibraryEnumerateKernels", "cuKernelGetName", "cuKernelGetParamInfo"}) {
    CHECK_MESSAGE(failed.contains(call), call);
  }
}

TEST_CASE_FIXTURE(fake_loader,
                  "a CUDA Tile kernel takes a block of 1, or the threads that it records") {
  add("twice", {8});
  const auto module = kernel_module::load(FIXTURES "tile/tile.cubin");
  const auto twice = gantry::bind<void(int*)>(module, "twice");
  recorder dry;
  for (const gantry::stream on : {gantry::stream(stream()), dry.stream()}) {
    check_ok(twice.try_call(on, {3, 1}, nullptr));
    check_ok(twice.try_call(on, {3, 128}, nullptr));
    check_refused(twice.try_call(on, {3, 64}, nullptr), errc::invalid_block, "takes a block of 1");
    check_refused(twice.try_call(on, config(4, 1).cluster(2), nullptr), errc::invalid_cluster,
                  "whose compiler chooses the cluster");
  }
  CHECK(launches.at(0).config.blockDimX == 1);
  CHECK(twice.occupancy(stream(), 1) == 2048 / 128);

  add("paired", {8}).cluster = 2;
  check_ok(gantry::bind<void(int*)>(module, "paired").try_call(stream(), {3, 1}, nullptr));
  CHECK(launches.back().config.gridDimX == 3);
}
