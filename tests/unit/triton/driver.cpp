// What the driver receives, on a stand-in whose devices are sm_90 and sm_80.
#include "support/printed.hpp"
#include "triton_driver.hpp"

namespace gantry_test {
namespace {

using words = std::vector<std::uint64_t>;

std::uint64_t bits(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

TEST_CASE_FIXTURE(triton_driver, "hidden pointers are added, and a folded argument is not passed") {
  expect("strided", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto strided = gantry::triton::load<kernels::unit_source>(fixture("3.6.0/strided"));
  strided(stream(), 1, data, data + 4, 1, 3, 9);
  CHECK(received == words{bits(data), bits(data + 4), 3, 9, 0, 0});
  const int asked = count("cuFuncGetAttribute");
  strided(stream(), 1, data, data + 4, 1, 3, 9);
  CHECK(count("cuFuncGetAttribute") == asked);
}

TEST_CASE_FIXTURE(triton_driver,
                  "captured scratch is aligned, never null, and freed after the launch") {
  expect("device_desc", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto kernel = gantry::triton::load<kernels::device_desc>(fixture("3.6.0/device_desc"));
  check_refused(kernel.try_call(stream(), 1, data, data, 4, 15), errc::invalid_value,
                "multiple of 16");
  CHECK(count("cuMemAllocAsync") == 0);

  kernel(stream(0, true), gantry::grid(2, 3), data, data, 4, 16);
  CHECK(received == words{bits(data), bits(data), 4, 16, 0x7080, 0});
  CHECK(0x7010 + scratch_size >= 0x7080 + 6 * 256);
  const auto position = [&](const char* name) {
    return std::find(calls.begin(), calls.end(), name);
  };
  CHECK(position("cuLaunchKernelEx") < position("cuMemFreeAsync"));
  CHECK(count("cuMemFreeAsync") == 1);

  table.allocate_in_order.function = [](auto...) { return CUDA_ERROR_OUT_OF_MEMORY; };
  check_refused(kernel.try_call(stream(0, true), 1, data, data, 4, 16), errc::cuda_failure,
                "cuMemAllocAsync");
  CHECK(launches.size() == 1);
}

TEST_CASE_FIXTURE(triton_driver,
                  "a block of scratch passes to another stream only once it is idle") {
  expect("device_desc", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto kernel = gantry::triton::load<kernels::device_desc>(fixture("3.6.0/device_desc"));
  set_device(0);
  const auto scratch_on = [&](cudaStream_t on, int programs = 1) {
    kernel(on, programs, data, data, 4, 16);
    CHECK(calls.back() == "cuEventRecord");
    return received[4];
  };
  cudaStream_t first = stream();
  const std::uint64_t block = scratch_on(first);
  CHECK(block != 0);
  CHECK(scratch_on(first) == block);
  const std::uint64_t second = scratch_on(stream());
  CHECK(second != block);
  is_idle = true;
  CHECK(scratch_on(stream()) == second);
  CHECK(count("cuMemAlloc_v2") == 2);

  const std::uint64_t large = scratch_on(first, 1000);
  CHECK(allocations.back().begin + allocations.back().size >= large + 256000);
  CHECK(large >= allocations.back().begin);
  CHECK(count("cuStreamWaitEvent") == 5);
  CHECK(count("cuMemAllocAsync") == 0);

  table.allocate_device.function = [](auto...) { return CUDA_ERROR_OUT_OF_MEMORY; };
  check_refused(kernel.try_call(first, 9000, data, data, 4, 16), errc::cuda_failure, "cuMemAlloc");
  CHECK(count("cuEventCreate") - count("cuEventDestroy_v2") == 3);
}

TEST_CASE_FIXTURE(triton_driver, "a descriptor's grid counts programs, and as_declared takes it") {
  using namespace gantry;
  using described =
      signature<in<"src", __half, shape<"n">>, out<"dst", __half, shape<"n">, no_alias>,
                scalar<"n", int>, grid_is<"cdiv(n, 1024)">>;
  expect("negate", {8, 8, 4, 8, 8});
  const device_span<__half> src(allocate<__half>(3000), 3000), dst(allocate<__half>(3000), 3000);
  const auto negate = triton::load<described>(fixture("3.9.0/negate_any"));
  check_ok(negate.try_call(stream(), as_declared, src, dst, 3000));
  CHECK(launches.back().config.gridDimX == 3);
  CHECK(launches.back().config.blockDimX == 64);
  check_ok(negate.try_call(stream(), 3, src, dst, 3000));
  check_ok(negate.try_call(stream(), as_declared, src, dst, 0));
  check_refused(negate.try_call(stream(), 2, src, dst, 3000), errc::invalid_grid,
                "cdiv(n, 1024) = 3");
  check_refused(negate.try_call(stream(), as_declared, dst, dst, 3000), errc::invalid_pointer,
                "no_alias");
  CHECK(launches.size() == 2);
}

TEST_CASE_FIXTURE(triton_driver, "profile scratch is zeroed before each launch, and only that") {
  expect("device_desc", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const copied_entry profiled("3.6.0/device_desc");
  gantry::triton::load<kernels::device_desc>(profiled.folder)(stream(), 6, data, data, 4, 16);
  CHECK(filled.empty());

  profiled.edit("device_desc.json", R"("profile_scratch_size": 0)",
                R"("profile_scratch_size": 40)");
  const auto kernel = gantry::triton::load<kernels::device_desc>(profiled.folder);
  std::vector<std::uint64_t> at_launch;
  on_launch = [&, keep = on_launch](void** values) {
    keep(values), at_launch = std::exchange(filled, {});
  };
  for (const bool capturing : {false, false, true}) {
    kernel(stream(0, capturing), 6, data, data, 4, 16);
    CHECK(at_launch == words{received[5], 0, 240});
  }
}

TEST_CASE("tensor memory is held to 512 columns, or to 576 on sm_107") {
  const auto defect_of = [](int architecture, int columns) {
    gantry::detail::triton_metadata read;
    return gantry::detail::metadata_reader().read(
        gantry::detail::text({R"({"name": "k", "num_warps": 4, "shared": 0, "target": {"arch": )",
                              architecture, R"(}, "tmem_size": )", columns, "}"}),
        read);
  };
  CHECK(defect_of(100, 512).empty());
  CHECK(defect_of(107, 576).empty());
  CHECK(defect_of(100, 576) == "needs 576 columns of tensor memory, but its GPU has 512");
  CHECK(defect_of(107, 577) == "needs 577 columns of tensor memory, but its GPU has 576");
}

TEST_CASE_FIXTURE(triton_driver, "the debugging modes see the usual launch, and its compilers") {
  expect("strided", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto strided = gantry::triton::load<kernels::unit_source>(fixture("3.6.0/strided"));
  strided(stream(), 1, data, data, 1, 3, 9);
  gantry::set_debug("log");
  const std::string printed = standard_error_of([&] { strided(stream(), 1, data, data, 1, 3, 7); });
  gantry::set_debug("");
  check_says(printed, {"strided.cubin', cksum ", "built by Triton 3.6.0 and CUDA 1", "= 7\n"});
}

TEST_CASE_FIXTURE(triton_driver,
                  "each device gets its own code, and its own form of a descriptor") {
  const auto kernel = gantry::triton::load<kernels::host_desc>(
      {fixture("3.6.0/host_desc"), fixture("3.9.0/host_desc_sm80")});
  const auto run_on = [&](int device) {
    const gantry::tensor_view<float, 2> view(allocate(64, device), {3, 6}, {8, 1});
    kernel(stream(device), 1, view, view, 0);
    return bits(view.data());
  };
  expect("host_desc", {128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 4, 8, 8});
  std::uint64_t base = run_on(0);
  CHECK(received == words{base, 3, 6, 8, 1, base, 3, 6, 8, 1, 0, 0, 0});
  CHECK(encoded == words{6, 3, 32});

  expect("host_desc", {8, 8, 8, 8, 8, 1, 1, 4, 4, 8, 8, 8, 8, 8, 8, 8, 1, 1, 4, 4, 8, 8, 4, 8, 8});
  base = run_on(1);
  CHECK(received ==
        words{base, 3, 6, 8, 1, 0, 0, 3, 6, 8, 1, base, 3, 6, 8, 1, 0, 0, 3, 6, 8, 1, 0, 0, 0});
}

TEST_CASE_FIXTURE(triton_driver,
                  "a descriptor of packed fp4 is held to the driver's stricter rules") {
  const copied_entry packed("3.6.0/host_desc");
  packed.edit("host_desc.ttir", "x32xf32", "x32xi8");
  packed.edit("host_desc.json", R"("elem_type": 7)", R"("elem_type": 14)");
  packed.edit("host_desc.json", R"("fp4_padded": false)", R"("fp4_padded": true)");
  const auto kernel =
      gantry::triton::load<void(std::uint8_t*, std::uint8_t*, float)>(packed.folder);
  expect("host_desc", {128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 4, 8, 8});
  auto* data = allocate<std::uint8_t>(1024);
  using view = gantry::tensor_view<std::uint8_t, 2>;
  const auto run = [&](const view& both) { return kernel.try_call(stream(), 1, both, both, 0); };

  check_ok(run(view(data, {1, 64})));
  CHECK(encoded == words{128, 1, 32});
  check_refused(run(view(data + 16, {2, 64})), errc::misaligned, "aligned to 32");
  check_refused(run(view(data, {2, 64}, {80, 1})), errc::misaligned, "a multiple of 32");
  check_refused(run(view(data, {2, 32})), errc::shape_mismatch, "a multiple of 64 bytes");
}

TEST_CASE_FIXTURE(triton_driver, "the predicate for usual arguments changes no outcome") {
  using narrowed =
      gantry::signature<gantry::in<"src", __half, gantry::shape<"n">>,
                        gantry::out<"dst", __half, gantry::aligned<4>>,
                        gantry::scalar<"n", int, gantry::in_range<0, 40>, gantry::multiple_of<3>>>;
  const auto negate = gantry::triton::load<narrowed>(
      {fixture("3.6.0/negate"), fixture("3.9.0/negate_n16"), fixture("3.9.0/negate_any")});
  expect("negate", {8, 8, 4, 8, 8});
  auto* near = allocate<__half>(64);
  __half* const addresses[] = {
      near, near + 1, near + 2, near + 56, allocate<__half>(64, 1), somewhere<__half>(), nullptr};
  const auto outcome = [&](const gantry::status& launched) {
    if (!launched.ok()) return std::pair(launched.code(), words{});
    const CUlaunchConfig& config = launches.back().config;
    received.insert(received.end(),
                    {config.gridDimX, config.gridDimY, config.blockDimX, config.sharedMemBytes});
    return std::pair(errc::ok, std::exchange(received, {}));
  };
  cudaStream_t on = stream();
  for (__half* from : addresses) {
    for (__half* to : addresses) {
      for (const std::int64_t n : {0LL, 9LL, 10LL, 42LL, -3LL, (1LL << 32) + 9}) {
        using namespace gantry::detail;
        const gantry::device_ptr<__half> src(from), dst(to);
        number_argument number =
            make_number(bits_of(n), format_of<std::int64_t>(), format_of<int>());
        buffer_argument buffers[] = {argument_of(src), argument_of(dst)};
        std::uint64_t zero = 0;
        void* arguments[] = {&buffers[0], &buffers[1], &number, &zero, &zero};
        const auto full =
            outcome(run_triton(negate.detail_set(), on, {2, 3}, arguments, unusual, {}));
        CHECK(outcome(negate.try_call(on, {2, 3}, src, dst, gantry::narrow(n))) == full);
      }
    }
  }
  CHECK(launches.size() > 20);
  check_refused(negate.try_call(on, {1, 65536}, near, near, 9), errc::invalid_grid, "on y");
  check_refused(negate.try_call(on, gantry::config(1, 32), near, near, 9), errc::invalid_block,
                "a grid alone");
  table.launch.function = [](auto...) { return CUDA_ERROR_LAUNCH_FAILED; };
  check_refused(negate.try_call(on, 1, near, near, 9), errc::earlier_fault, "gantry: negate: ");
}

TEST_CASE_FIXTURE(triton_driver, "code for another architecture is refused, naming both") {
  auto* data = allocate<__half>(8, 1);
  const auto negate = gantry::triton::load<kernels::negate>(fixture("3.6.0/negate"));
  check_refused(negate.try_call(stream(1), 1, data, data, 8), errc::wrong_architecture,
                "has code for sm_90a, but the device is sm_80");
}

}  // namespace gantry_test
