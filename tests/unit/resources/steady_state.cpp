// After a kernel's first launch, gantry allocates nothing and takes no lock.
#include "support/fake_driver.hpp"
#include "support/resource_counter.hpp"
#include "support/stand_ins.hpp"

namespace {

using namespace gantry_test;

/// Sends an entry straight to the stand-in, past the logging that allocates and locks.
template <auto Behaviour, class... Args>
void unlogged(gantry::detail::cuda_entry<CUresult(Args...)>& entry) {
  entry.function = [](Args... args) {
    return static_cast<CUresult>(std::invoke(Behaviour, *fake_driver::instance(), args...));
  };
}

TEST_CASE("a steady launch allocates nothing and takes no lock") {
  fake_driver gpu;
  gpu.kernel(negate);
  gpu.set_device(0);
  cudaStream_t on = gpu.stream();
  float* raw = gpu.allocate(8);
  const gantry::tensor_view<float, 1> view(raw, {8});
  const auto launch_both_ways = [&] {
    gantry::launch<negate, negate_signature>(on, {1, 32, 64 << 10}, raw, view, 8);
    gantry::launcher_for(negate)(on, one_warp.cluster(1).dependent(), view, raw, 8);
  };
  const resources first = resources_of(launch_both_ways);
  CHECK((first.allocations > 0 && first.locks > 0));

  unlogged<&fake_gpu::stream_context>(gpu.table.stream_context);
  unlogged<&fake_gpu::context_id>(gpu.table.context_id);
  unlogged<&fake_gpu::current_context>(gpu.table.current_context);
  unlogged<&fake_gpu::pointer_attributes>(gpu.table.pointer_attributes);
  gpu.table.function_attribute.function = [](int* out, CUfunction_attribute, CUfunction) {
    return *out = INT32_MAX, CUDA_SUCCESS;
  };
  gpu.table.launch.function = [](const CUlaunchConfig*, CUfunction, void**, void**) {
    return CUDA_SUCCESS;
  };
  const resources steady = resources_of(launch_both_ways);
  CHECK(steady.allocations == 0);
  CHECK(steady.locks == 0);
}

TEST_CASE("the first kernels that are chosen at run time leave nothing on the heap") {
  const auto choose = [](int first, int count) {
    for (int i = first; i < first + count; ++i) {
      gantry::launcher_for(reinterpret_cast<void (*)()>(somewhere() + i));
    }
  };
  CHECK(resources_of([&] { choose(0, 60); }).allocations == 0);
  choose(60, 1000);
  CHECK(resources_of([&] { choose(0, 1060); }).locks == 0);
}

}  // namespace
