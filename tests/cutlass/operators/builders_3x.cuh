// What the CUTLASS 3.x operators under test share.
#pragma once

#include <cute/tensor.hpp>
#include <cutlass/epilogue/collective/collective_builder.hpp>

#include "adapt.cuh"

namespace gantry_test {

using cute::_1, cute::_2, cute::_64, cute::_128, cute::Shape;
using cutlass::half_t;
using e4m3 = cutlass::float_e4m3_t;
using rows = cutlass::layout::RowMajor;
using columns = cutlass::layout::ColumnMajor;

/// With no C, and a D of halves.
template <class Arch, class Tile, class Cluster, class Schedule, class Layout = rows,
          class Fusion = cutlass::epilogue::fusion::LinearCombination<half_t, float, void, float>>
using epilogue_of = typename cutlass::epilogue::collective::CollectiveBuilder<
    Arch, cutlass::arch::OpClassTensorOp, Tile, Cluster,
    cutlass::epilogue::collective::EpilogueTileAuto, float, float, void, Layout, 8, half_t, Layout,
    8, Schedule, Fusion>::CollectiveOp;

}  // namespace gantry_test
