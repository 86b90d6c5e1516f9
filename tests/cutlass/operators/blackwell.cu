// Block-scaled GEMMs of 4-bit numbers for SM100 and SM120. They are only recorded, so their buffers
// have a size and no contents.
#include "gemms_3x.cuh"

namespace gantry_test {
namespace {

using scaled = cutlass::nv_float4_t<cutlass::float_e2m1_t>;

template <class Arch, class Cluster>
operator_case block_scaled_case(const char* name) {
  using tile = Shape<_128, _128, cute::Int<Arch::kMinComputeCapability == 100 ? 256 : 128>>;
  using epilogue =
      epilogue_of<Arch, tile, Cluster, cutlass::epilogue::collective::EpilogueScheduleAuto>;
  using mainloop = typename cutlass::gemm::collective::CollectiveBuilder<
      Arch, cutlass::arch::OpClassBlockScaledTensorOp, scaled, rows, 32, scaled, columns, 32, float,
      tile, Cluster, cutlass::gemm::collective::StageCount<3>,
      cutlass::gemm::collective::KernelScheduleAuto>::CollectiveOp;
  using gemm = gemm_of<mainloop, epilogue>;
  constexpr int m = 200, n = 128, k = 256;
  const auto bytes = [](const char* of, int size) {
    return buffer_case{of, element::byte, numbers(count(size))};
  };
  // There is one scale for every 16 elements, in tiles of 128 rows.
  return adapt<gemm>(
      name,
      {bytes("A", m * k / 2), bytes("B", n * k / 2), bytes("D", m * n * 2),
       bytes("mainloop.ptr_SFA", 256 * k / 16), bytes("mainloop.ptr_SFB", n * k / 16)},
      [](const placement& at) {
        using scales = typename mainloop::Sm1xxBlkScaledConfig;
        auto made = dense_arguments<gemm>(at, m, n, k);
        auto& inputs = made.mainloop;
        inputs.ptr_SFA = at.as<scaled::ScaleFactorType>(3);
        inputs.ptr_SFB = at.as<scaled::ScaleFactorType>(4);
        inputs.layout_SFA = scales::tile_atom_to_shape_SFA(made.problem_shape);
        inputs.layout_SFB = scales::tile_atom_to_shape_SFB(made.problem_shape);
        made.hw_info.cluster_shape = {4, 1, 1};
        made.hw_info.cluster_shape_fallback = {2, 1, 1};
        return made;
      });
}

const bool added = add_cases([] {
#if defined(FOR_SM120)
  return std::vector{block_scaled_case<cutlass::arch::Sm120, Shape<_1, _1, _1>>("SM120")};
#else
  return std::vector{block_scaled_case<cutlass::arch::Sm100, Shape<int, int, _1>>("SM100")};
#endif
});

}  // namespace
}  // namespace gantry_test
