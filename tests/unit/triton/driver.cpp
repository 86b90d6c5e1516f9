// What the driver receives, on a stand-in whose devices are sm_90 and sm_80.
#include "support.hpp"
#include "support/fake_loader.hpp"

namespace gantry_test {
namespace {

struct triton_driver : fake_loader {
  std::vector<std::uint64_t> received;  ///< the first bytes of each parameter of the last launch
  std::vector<cuuint64_t> encoded;      ///< extents, then strides, of the last tensor map
  std::size_t scratch_size = 0;

  triton_driver() {
    route<succeed<CUmemoryPool*, const CUmemPoolProps*>>(table.create_pool);
    route<succeed<CUmemoryPool, CUmemPool_attribute, void*>>(table.set_pool_attribute);
    route<succeed<CUdeviceptr, CUstream>>(table.free_in_order);
    route<succeed<int*>>(table.driver_version);
    route<allocate_scratch>(table.allocate_in_order);
    route<encode>(table.encode_tensor_map);
  }

  void expect(const char* symbol, const std::vector<std::size_t>& sizes) {
    add(symbol, sizes);
    on_launch = [this, sizes](void** parameters) {
      received.assign(sizes.size(), 0);
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        std::memcpy(&received[i], parameters[i], std::min<std::size_t>(sizes[i], 8));
      }
    };
  }

  template <class... Arguments>
  static int succeed(fake_driver&, Arguments...) {
    return 0;
  }
  static int allocate_scratch(fake_driver& gpu, CUdeviceptr* out, std::size_t size, CUmemoryPool, CUstream) {
    static_cast<triton_driver&>(gpu).scratch_size = size;
    *out = 0x7010;
    return 0;
  }
  static int encode(fake_driver& gpu, CUtensorMap* map, CUtensorMapDataType, cuuint32_t, void* address,
                    const cuuint64_t* extents, const cuuint64_t* strides, const cuuint32_t*,
                    const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                    CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
    static_cast<triton_driver&>(gpu).encoded = {extents[0], extents[1], strides[0]};
    *map = {{reinterpret_cast<std::uintptr_t>(address)}};
    return 0;
  }
};

using words = std::vector<std::uint64_t>;

std::uint64_t bits(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

TEST_CASE_FIXTURE(triton_driver, "B7, B8: hidden pointers are added, and a folded argument is not passed") {
  expect("strided", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto strided = gantry::triton::load<kernels::unit_source>(fixture("3.6.0/strided"));
  strided(stream(), 1, data, data + 4, 1, 3, 9);
  CHECK(received == words{bits(data), bits(data + 4), 3, 9, 0, 0});
  const int asked = count("cuFuncGetAttribute");
  strided(stream(), 1, data, data + 4, 1, 3, 9);
  CHECK(count("cuFuncGetAttribute") == asked);
}

TEST_CASE_FIXTURE(triton_driver, "B7: scratch is aligned, never null, and freed after the launch") {
  expect("device_desc", {8, 8, 4, 4, 8, 8});
  float* data = allocate(64);
  const auto kernel = gantry::triton::load<kernels::device_desc>(fixture("3.6.0/device_desc"));
  check_refused(kernel.try_call(stream(), 1, data, data, 4, 15), errc::invalid_value, "multiple of 16");
  CHECK(count("cuMemAllocFromPoolAsync") == 0);

  kernel(stream(), gantry::grid(2, 3), data, data, 4, 16);
  CHECK(received == words{bits(data), bits(data), 4, 16, 0x7080, 0});
  CHECK(0x7010 + scratch_size >= 0x7080 + 6 * 256);
  const auto position = [&](const char* name) { return std::find(calls.begin(), calls.end(), name); };
  CHECK(position("cuLaunchKernelEx") < position("cuMemFreeAsync"));
  CHECK(count("cuMemFreeAsync") == 1);

  table.allocate_in_order.function = [](auto...) { return CUDA_ERROR_OUT_OF_MEMORY; };
  check_refused(kernel.try_call(stream(), 1, data, data, 4, 16), errc::cuda_failure, "cuMemAllocFromPoolAsync");
  CHECK(launches.size() == 1);
}

TEST_CASE_FIXTURE(triton_driver, "each device gets its own code, and its own form of a descriptor") {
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
  CHECK(received == words{base, 3, 6, 8, 1, 0, 0, 3, 6, 8, 1, base, 3, 6, 8, 1, 0, 0, 3, 6, 8, 1, 0, 0, 0});
}

TEST_CASE_FIXTURE(triton_driver, "code for another architecture is refused, naming both") {
  __half* data = allocate<__half>(8, 1);
  const auto negate = gantry::triton::load<kernels::negate>(fixture("3.6.0/negate"));
  check_refused(negate.try_call(stream(1), 1, data, data, 8), errc::wrong_architecture,
                "has code for sm_90a, but the device is sm_80");
}

}  // namespace gantry_test
