// An SM90 GEMM with all that needs care: tensor maps, a cluster, and stream-K's workspace.
#include <cutlass/gemm/device/gemm_universal_adapter.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

#include "adapt.cuh"

namespace gantry_test {
namespace {

using cutlass::half_t;
using rows = cutlass::layout::RowMajor;
using columns = cutlass::layout::ColumnMajor;
using tile = cute::Shape<cute::_128, cute::_64, cute::_64>;
using cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, tile, cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, half_t, columns, 8, half_t,
    columns, 8, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using mainloop = cutlass::gemm::collective::CollectiveBuilder<
    cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, half_t, rows, 8, half_t, columns, 8, float,
    tile, cluster, cutlass::gemm::collective::StageCount<3>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using kernel = cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, mainloop,
                                                    epilogue, cutlass::gemm::StreamKScheduler>;
using gemm = cutlass::gemm::device::GemmUniversalAdapter<kernel>;

gemm::Arguments arguments_of(const gemm_spec& spec) {
  const cute::_1 one;
  const bool batched = spec.mode == gemm_mode::batched;
  gemm::Arguments made = {static_cast<cutlass::gemm::GemmUniversalMode>(spec.mode),
                          {spec.m, spec.n, spec.k, batched ? spec.count : 1},
                          {halves(spec.a),
                           {spec.a.leading, one, spec.a.batch_stride},
                           halves(spec.b),
                           {spec.b.leading, one, spec.b.batch_stride}},
                          {{spec.alpha, spec.beta, spec.alpha_ptr, spec.beta_ptr},
                           halves(spec.c),
                           {one, spec.c.leading, spec.c.batch_stride},
                           halves(spec.d),
                           {one, spec.d.leading, spec.d.batch_stride}}};
  made.scheduler.splits = batched ? 1 : spec.count;
  return made;
}

void launch_params(gantry::stream stream, const gemm_spec& spec) {
  gemm::Arguments arguments = arguments_of(spec);
  using decomposition = decltype(arguments.scheduler.decomposition_mode);
  arguments.scheduler.decomposition_mode = decomposition::DataParallel;
  const kernel::Params params = kernel::to_underlying_arguments(arguments, nullptr);
  const gantry::config config(kernel::get_grid_shape(params), kernel::get_block_shape(),
                              kernel::SharedStorageSize);
  gantry::launch<cutlass::device_kernel<kernel>>(stream, config.cluster(2), params);
}

}  // namespace

std::vector<gemm_under_test> gemms() {
  gemm_under_test one = adapt<gemm, arguments_of>("SM90", gemm_family::sm90, true, false, false);
  one.launch_params = launch_params;
  return {one};
}

}  // namespace gantry_test
