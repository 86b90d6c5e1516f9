// A driver that lacks any one call: loading and launching either work, or say what is missing.
#include "driver_entries.hpp"
#include "triton_driver.hpp"

namespace gantry_test {
namespace {

/// Between them, these take a module, clusters, a cooperative grid, tensor maps and scratch.
gantry::status use_each_feature(triton_driver& gpu) {
  float* data = gpu.allocate(64);
  const gantry::tensor_view<float, 2> view(data, {8, 8});
  gpu.add("host_desc", {128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 4, 8, 8});
  gpu.add("device_desc", {8, 8, 4, 4, 8, 8});
  gpu.add("k", {8});

  gantry::status outcome =
      load<kernels::host_desc>(fixture("3.6.0/host_desc")).try_call(gpu.stream(), 1, view, view, 0);
  if (!outcome.ok()) return outcome;
  outcome = load<kernels::device_desc>(fixture("3.6.0/device_desc"))
                .try_call(gpu.stream(), 1, data, data, 4, 16);
  if (!outcome.ok()) return outcome;

  const std::string ptx = ".version 8.0\n.target sm_90\n.entry k(.param .u64 p) {}";
  const auto k =
      gantry::bind<void(float*)>(gantry::kernel_module::load(ptx.data(), ptx.size()), "k");
  const gantry::config shape = gantry::config(16, 32, 99999).cooperative();
  outcome = k.try_call(gpu.stream(0, true), shape.cluster(16), somewhere());
  return outcome.ok() ? k.try_call(gantry::legacy_stream, shape, data) : outcome;
}

/// Returns whether the call was missed.
template <auto Entry>
bool run_without() {
  triton_driver gpu;
  auto& entry = gpu.table.*Entry;
  entry.function = nullptr;
  entry.missing = cudaErrorCallRequiresNewerDriver;
  const gantry::status outcome = use_each_feature(gpu);
  if (outcome.ok()) return false;
  check_refused(outcome, errc::unsupported,
                gantry::detail::text({"needs ", entry.name, ", which this driver lacks"}));
  return true;
}

}  // namespace

TEST_CASE("whichever call the driver lacks, a launch works or names it") {
  int missed = 0;
#define RUN_WITHOUT(member, ...) \
  missed += run_without<&gantry::detail::driver_table::member>() ? 1 : 0;
  DRIVER_ENTRIES(RUN_WITHOUT)
  CHECK(missed >= 22);
}

}  // namespace gantry_test
