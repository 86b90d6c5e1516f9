// Two libraries, each with its own gantry, its own static CUDA runtime and the same kernel.
#include <dlfcn.h>

#include "support/gpu.hpp"

namespace {

using namespace gantry_test;

void check_each_runs_its_own(cudaStream_t on, int scope) {
  void* libraries[] = {dlopen(FIRST_COPY, RTLD_NOW | scope), dlopen(SECOND_COPY, RTLD_NOW | scope)};
  gantry::device_buffer<int> out(2);
  for (const int index : {0, 1, 0}) {
    REQUIRE(libraries[index] != nullptr);
    auto* run = reinterpret_cast<int (*)(cudaStream_t, int*)>(dlsym(libraries[index], "run_copy"));
    CHECK(run(on, out.data()) == 0);
    CHECK(to_host(out) == std::vector{index + 1, index + 1});
  }
  dlclose(libraries[1]);
  CHECK(dlopen(SECOND_COPY, RTLD_NOW | RTLD_NOLOAD) == nullptr);
}

TEST_CASE_FIXTURE(with_stream, "local libraries launch their own copies, and unload") {
  check_each_runs_its_own(on, RTLD_LOCAL);
}

TEST_CASE_FIXTURE(with_stream, "global libraries launch their own copies, and unload") {
  check_each_runs_its_own(on, RTLD_GLOBAL);
}

}  // namespace
