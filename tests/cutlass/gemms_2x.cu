// One GEMM of each CUTLASS 2.x family. Between them they have both layouts of every operand.
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_universal.h>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/threadblock/threadblock_swizzle_streamk.h>

#include "adapt.cuh"

namespace gantry_test {
namespace {

using cutlass::half_t;
using cutlass::gemm::GemmShape;
using rows = cutlass::layout::RowMajor;
using columns = cutlass::layout::ColumnMajor;
using scaling = cutlass::epilogue::thread::LinearCombination<half_t, 8, float, float>;
using identity = cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>;

// Seven stages take 56 KiB of shared memory, which needs the opt-in.
using basic = cutlass::gemm::device::Gemm<half_t, rows, half_t, columns, half_t, columns, float,
                                          cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80,
                                          GemmShape<64, 64, 32>, GemmShape<32, 32, 32>,
                                          GemmShape<16, 8, 16>, scaling, identity, 7, 8, 8, true>;

// Two stages, which is another mainloop with other iterators.
using universal =
    cutlass::gemm::device::GemmUniversal<half_t, columns, half_t, rows, half_t, rows, float,
                                         cutlass::arch::OpClassTensorOp, cutlass::arch::Sm75,
                                         GemmShape<64, 64, 32>, GemmShape<32, 32, 32>,
                                         GemmShape<16, 8, 8>, scaling, identity, 2>;

// The same kernel, which the adapter runs on the transposed problem.
using adapter = cutlass::gemm::device::GemmUniversalAdapter<universal::GemmKernel>;

using stream_k = cutlass::gemm::device::GemmUniversal<
    half_t, rows, half_t, columns, half_t, columns, float, cutlass::arch::OpClassTensorOp,
    cutlass::arch::Sm80, GemmShape<64, 64, 32>, GemmShape<32, 32, 32>, GemmShape<16, 8, 16>,
    scaling, cutlass::gemm::threadblock::ThreadblockSwizzleStreamK, 3>;

static_assert(gantry::passable_by_value<basic::GemmKernel::Params>::value);
static_assert(gantry::passable_by_value<stream_k::GemmKernel::Params>::value);

using takes_halves = gantry::launcher<void(__half*, const cutlass::bfloat16_t*, half_t)>;
static_assert(gantry::accepts<takes_halves, half_t*, __nv_bfloat16*, __half>);
static_assert(!gantry::accepts<takes_halves, cutlass::bfloat16_t*, __nv_bfloat16*, __half>);

scaling::Params scalars_of(const gemm_spec& spec) {
  scaling::Params scalars(spec.alpha, spec.beta);
  scalars.alpha_ptr = spec.alpha_ptr;
  scalars.beta_ptr = spec.beta_ptr;
  return scalars;
}

basic::Arguments basic_arguments(const gemm_spec& spec) {
  return {{spec.m, spec.n, spec.k},
          {halves(spec.a), spec.a.leading},
          {halves(spec.b), spec.b.leading},
          {halves(spec.c), spec.c.leading},
          {halves(spec.d), spec.d.leading},
          scalars_of(spec),
          spec.count};
}

template <class Gemm>
typename Gemm::Arguments universal_arguments(const gemm_spec& spec) {
  return {static_cast<cutlass::gemm::GemmUniversalMode>(spec.mode),
          {spec.m, spec.n, spec.k},
          spec.count,
          scalars_of(spec),
          spec.a.data,
          spec.b.data,
          spec.c.data,
          spec.d.data,
          spec.a.batch_stride,
          spec.b.batch_stride,
          spec.c.batch_stride,
          spec.d.batch_stride,
          spec.a.leading,
          spec.b.leading,
          spec.c.leading,
          spec.d.leading};
}

void launch_params(gantry::stream stream, const gemm_spec& spec) {
  using kernel = universal::GemmKernel;
  const kernel::Params params(universal_arguments<universal>(spec), 1, 1);
  gantry::launch<cutlass::Kernel2<kernel>>(
      stream, {params.get_grid_dims(), kernel::kThreadCount, sizeof(kernel::SharedStorage)},
      params);
}

}  // namespace

std::vector<gemm_under_test> gemms() {
  std::vector<gemm_under_test> all = {
      adapt<basic, basic_arguments>("Gemm", gemm_family::basic, true, false, false),
      adapt<universal, universal_arguments<universal>>("GemmUniversal", gemm_family::universal,
                                                       false, true, true),
      adapt<adapter, universal_arguments<adapter>>("adapter", gemm_family::universal, false, true,
                                                   false),
      adapt<stream_k, universal_arguments<stream_k>>("stream-K", gemm_family::stream_k, true, false,
                                                     false)};
  all[1].launch_params = launch_params;
  return all;
}

}  // namespace gantry_test
