// Launch attributes that have no modifier of their own.
#include "support.hpp"
#include "support/fake_driver.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

cudaLaunchAttribute attribute(cudaLaunchAttributeID id, int value) {
  cudaLaunchAttribute made = {};
  made.id = id;
  made.val.priority = value;
  return made;
}

TEST_CASE("an attribute reaches the driver, replacing an earlier one of its kind") {
  fake_driver gpu;
  gpu.kernel(any_kernel<>);
  static std::vector<CUlaunchAttribute> received;
  gpu.table.launch.function = [](const CUlaunchConfig* given, CUfunction, void**, void**) {
    received.assign(given->attrs, given->attrs + given->numAttrs);
    return CUDA_SUCCESS;
  };
  const config shape = as_declared.attribute(attribute(cudaLaunchAttributePriority, -1))
                           .attribute(attribute(cudaLaunchAttributeMemSyncDomain, 1))
                           .shared_bytes(8)
                           .attribute(attribute(cudaLaunchAttributePriority, -2));
  described<signature<grid_is<1>, block_is<32>>>(gpu.stream(), shape);
  REQUIRE(received.size() == 2);
  CHECK(received[0].id == CU_LAUNCH_ATTRIBUTE_PRIORITY);
  CHECK(received[0].value.priority == -2);
  CHECK(received[1].id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);
}

TEST_CASE_FIXTURE(with_recorder, "an attribute that has a modifier is checked as that modifier") {
  cudaLaunchAttribute cluster = attribute(cudaLaunchAttributeClusterDimension, 0);
  cluster.val.clusterDim = {2, 1, 1};
  check_refused(launch<any_kernel<>>.try_call(on, config(3, 32).attribute(cluster)),
                errc::invalid_cluster, "not divisible");
  CHECK(config(1, 1).attribute(attribute(cudaLaunchAttributeCooperative, 1)).is_cooperative());
  CHECK(config(1, 1)
            .attribute(attribute(cudaLaunchAttributeProgrammaticStreamSerialization, 1))
            .is_dependent());
  CHECK_FALSE(config(1, 1).dependent().dependent(false).is_dependent());
}

TEST_CASE_FIXTURE(with_recorder, "a fifth kind of attribute is refused, not dropped") {
  config shape(1, 32);
  for (const auto id :
       {cudaLaunchAttributePriority, cudaLaunchAttributeMemSyncDomain,
        cudaLaunchAttributeMemSyncDomainMap, cudaLaunchAttributeAccessPolicyWindow}) {
    shape = shape.attribute(attribute(id, 0));
  }
  check_ok(launch<any_kernel<>>.try_call(on, shape));
  shape = shape.attribute(attribute(cudaLaunchAttributeClusterSchedulingPolicyPreference, 0));
  check_refused(launch<any_kernel<>>.try_call(on, shape), errc::unsupported, "at most 4");
}

}  // namespace
