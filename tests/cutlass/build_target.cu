// Compiled once for each set of architectures, and all linked into one program. The GEMM is a
// stand-in with the 3.x interface that reports what it was built for, where a real one would trap.
#include <cutlass/gemm/gemm.h>

#include <cute/int_tuple.hpp>
#include <gantry/cutlass.hpp>

#include "build_target.hpp"

namespace gantry_test {

struct reporting_gemm {
  using stride = cute::tuple<int, int, int>;
  struct Arguments {
    cute::tuple<int, int, int> problem_shape;
    struct {
      const int *ptr_A, *ptr_B;
      stride dA, dB;
    } mainloop;
    struct {
      int thread;
      const void* ptr_C;
      int* ptr_D;
      stride dC, dD;
    } epilogue;
    struct {
      int device_id, sm_count;
    } hw_info;
  };
  struct Params {
    int* has_sm90a;
  };
  using GemmKernel = reporting_gemm;
  using ArchTag = cutlass::arch::Sm90;
  using ClusterShape = cutlass::gemm::GemmShape<1, 1, 1>;
  static constexpr int kAlignmentA = 1, kAlignmentB = 1, kAlignmentC = 1, kAlignmentD = 1;
  static constexpr int MaxThreadsPerBlock = 1, MinBlocksPerMultiprocessor = 1,
                       SharedStorageSize = 0;

  static cutlass::Status can_implement(const Arguments&) { return cutlass::Status::kSuccess; }
  static std::size_t get_workspace_size(const Arguments&) { return 0; }
  static cutlass::Status initialize_workspace(const Arguments&, void*, cudaStream_t) {
    return cutlass::Status::kSuccess;
  }
  static Params to_underlying_arguments(const Arguments& given, void*) {
    return {given.epilogue.ptr_D};
  }
  static dim3 get_grid_shape(const Params&) { return {}; }
  static dim3 get_block_shape() { return {}; }

  __device__ void operator()(const Params& params, char*) const {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
    *params.has_sm90a = 1;
#else
    *params.has_sm90a = 0;
#endif
  }
};

gantry::status BUILD_TARGET(int* has_sm90a, bool checked) {
  if (!checked) {
    return gantry::launch<cutlass::device_kernel<reporting_gemm>>.try_call(
        gantry::legacy_stream, {1, 1}, reporting_gemm::Params{has_sm90a});
  }
  reporting_gemm::Arguments arguments = {{1, 1, 1}, {}, {}, {}};
  arguments.mainloop.ptr_A = arguments.mainloop.ptr_B = arguments.epilogue.ptr_D = has_sm90a;
  return gantry::try_launch_gemm<reporting_gemm>(gantry::legacy_stream, arguments);
}

}  // namespace gantry_test
