// SM90 convolutions: the forward pass, and the gradient whose output has another form.
#include "builders_3x.cuh"
// These need the headers above.
#include <cutlass/conv/collective/collective_builder.hpp>
#include <cutlass/conv/device/conv_universal_adapter.hpp>
#include <cutlass/conv/kernel/conv_universal.hpp>

namespace gantry_test {
namespace {

using cutlass::conv::Operator;
using nhwc = cutlass::layout::TensorNHWC;
using cluster = Shape<_1, _1, _1>;

template <Operator Kind, class Tile, class Output>
operator_case convolution_case(const char* name, pass kind) {
  using mainloop = typename cutlass::conv::collective::CollectiveBuilder<
      cutlass::arch::Sm90, cutlass::arch::OpClassTensorOp, Kind, half_t, nhwc, 8, half_t, nhwc, 8,
      float, Tile, cluster, cutlass::conv::collective::StageCount<3>,
      cutlass::conv::collective::KernelScheduleAuto>::CollectiveOp;
  using size = cutlass::conv::ConvProblemShape<Kind, 2>;
  using conv = cutlass::conv::device::ConvUniversalAdapter<cutlass::conv::kernel::ConvUniversal<
      size, mainloop,
      epilogue_of<cutlass::arch::Sm90, Tile, cluster, cutlass::epilogue::TmaWarpSpecialized,
                  Output>>>;
  using p = convolution_problem;
  return adapt<conv>(name, p(kind, element::f16, 1).buffers, [](const placement& at) {
    typename conv::Arguments made = {};
    made.problem_shape =
        size(cutlass::conv::Mode::kCrossCorrelation, {p::images, p::height, p::width, p::channels},
             {p::filters, 3, 3, p::channels}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, 1);
    made.mainloop = {at.as<half_t>(0), at.as<half_t>(1)};
    made.epilogue.ptr_D = at.as<half_t>(2);
    const auto& strides = made.problem_shape.stride_C;
    if constexpr (Kind == Operator::kFprop) {
      made.epilogue.dD = {{strides[2], strides[1], strides[0]}, {}, {}};
    } else {
      made.epilogue.dD = {strides[0], {_1{}, strides[2], strides[1]}, {}};
    }
    return made;
  });
}

const bool added = add_cases([] {
  return std::vector{
      convolution_case<Operator::kFprop, Shape<_64, _64, Shape<_64>>, nhwc>("SM90 convolution",
                                                                            pass::forward),
      convolution_case<Operator::kWgrad, Shape<_64, Shape<_64>, Shape<_64>>,
                       cutlass::layout::TensorKCSR>("SM90 weight gradient", pass::weight_gradient)};
});

}  // namespace
}  // namespace gantry_test
