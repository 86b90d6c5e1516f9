// The launchers of a CUTLASS GEMM, whose kernel tests/cutlass compiles.
#include "cutlass/gemms.hpp"
#include "route.hpp"

namespace gantry_test {
namespace {

struct gemm_route_driver : route_driver {
  static constexpr unsigned lacks = spans | tensor_views | number | grid;

  const gemm_under_test gemm = gemms()[0];

  gemm_route_driver() {
    route<find_any>(table.find_kernel);
    route<any_attribute>(table.function_attribute);
  }

  /// The call's buffers are A and B: 32 rows of 64 floats have the size of 64 x 64 halves.
  gemm_spec problem(const copy_call& call) {
    gemm_spec spec = gemm.dense(64, 64, 64);
    spec.a.data = reinterpret_cast<std::uint16_t*>(call.src.data);
    spec.b.data = reinterpret_cast<std::uint16_t*>(call.dst.data);
    spec.c.data = spec.d.data = allocate<std::uint16_t>(4096);
    return spec;
  }

  /// CUTLASS's entries are private to their file, so any address counts as a kernel.
  static int find_any(fake_gpu& gpu, cudaKernel_t* out, const void* address) {
    gpu.kernels.try_emplace(address);
    return gpu.find_kernel(out, address);
  }
  static int any_attribute(fake_gpu& gpu, int* out, CUfunction_attribute asked, CUfunction of) {
    if (asked != CU_FUNC_ATTRIBUTE_PTX_VERSION) return gpu.function_attribute(out, asked, of);
    *out = 80;
    return 0;
  }
};

TEST_CASE_FIXTURE(gemm_route_driver, "a GEMM that is launched once refuses every wrong call") {
  const auto launch = [&](gantry::stream on, const copy_call& call) {
    call.before_launch();
    return gemm.launch(on, problem(call), {});
  };
  check({[&](gantry::stream) { return launch; }, lacks});
}

TEST_CASE_FIXTURE(gemm_route_driver, "a prepared GEMM refuses every wrong call") {
  const auto launch = [&](gantry::stream on, const copy_call& call) -> gantry::status {
    try {
      const relaunch prepared = gemm.prepare(on, problem(call), {});
      call.before_launch();
      return prepared(on);
    } catch (const gantry::error& refused) {
      return refused;
    }
  };
  check({[&](gantry::stream) { return launch; }, lacks});
}

}  // namespace
}  // namespace gantry_test
