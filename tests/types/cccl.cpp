// CCCL's and Thrust's types as arguments, on the stand-in driver.
#include <gantry/cccl.hpp>

struct library_half;
template <>
struct gantry::equivalent_element<library_half> {
  using type = __half;
};

#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/universal_vector.h>

#include "both_files.hpp"
#include "support/fake_driver.hpp"

namespace {

using namespace gantry_test;
using gantry::errc, gantry::out, gantry::shape, gantry::strides;
namespace cs = cuda::std;

template <class Parameter, class Given>
constexpr bool fits = gantry::accepts<gantry::launcher<void(Parameter)>, Given>;

template <class Layout = cs::layout_right, class T = float>
using matrix = cs::mdspan<T, cs::dextents<int, 2>, Layout>;

struct derived_matrix : matrix<> {};

struct doubling_accessor {
  using offset_policy = doubling_accessor;
  using element_type = float;
  using reference = float;
  using data_handle_type = float*;
};

struct with_gpu {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  float* floats = gpu.allocate(12);
  void* received = nullptr;

  with_gpu() {
    gpu.set_device(0);
    gpu.kernel(takes<float*>);
    gpu.on_launch = [this](void** parameters) { received = *static_cast<void**>(parameters[0]); };
  }

  template <class... Contracts, class Given>
  gantry::status pass(const Given& given) {
    return described<out<"y", float, Contracts...>>.try_call(on, one_warp, given);
  }
};

TEST_CASE("CCCL's and Thrust's buffers keep their element type and their const") {
  CHECK(fits<float*, cs::span<float>>);
  CHECK(fits<const float*, cs::span<float, 4>>);
  CHECK(fits<void*, matrix<>>);
  CHECK(fits<float*, derived_matrix>);
  CHECK(fits<float*, thrust::device_ptr<float>>);
  CHECK(fits<float*, thrust::universal_ptr<float>>);
  CHECK(fits<float*, thrust::device_vector<float>&>);
  CHECK(fits<float*, thrust::universal_vector<float>&>);
  CHECK(fits<const float*, const thrust::device_vector<float>&>);

  CHECK_FALSE(fits<float*, cs::span<const float>>);
  CHECK_FALSE(fits<float*, cs::span<int>>);
  CHECK_FALSE(fits<float*, matrix<cs::layout_right, const float>>);
  CHECK_FALSE(fits<float*, thrust::device_ptr<const float>>);
  CHECK_FALSE(fits<float*, const thrust::device_vector<float>&>);
  CHECK_FALSE(fits<float*, thrust::host_vector<float>&>);
  CHECK_FALSE(
      fits<float*, cs::mdspan<float, cs::dextents<int, 1>, cs::layout_right, doubling_accessor>>);
  CHECK_FALSE(gantry::accepts<decltype(described<out<"y", float, shape<4>>>), matrix<>>);
}

TEST_CASE_FIXTURE(with_gpu, "a span's length and memory are checked") {
  check_ok(pass<shape<8>>(cs::span(floats + 4, 8)));
  CHECK(received == floats + 4);
  check_refused(pass<shape<8>>(cs::span<float, 7>(floats, 7)), errc::buffer_too_small,
                "'y' holds 7 elements");
  check_refused(pass(cs::span(floats, 13)), errc::buffer_too_small, "allocation ends after 12");
  float on_host[8] = {};
  check_refused(pass(cs::span<float>(on_host)), errc::invalid_pointer, "not GPU memory");
  check_ok(pass(cs::span<float>()));
}

TEST_CASE_FIXTURE(with_gpu, "an mdspan's shape and strides are checked, in each layout") {
  check_ok(pass<shape<3, 4>>(matrix<>(floats, 3, 4)));
  CHECK(received == floats);
  check_refused(pass<shape<3, 4>>(matrix<>(floats, 4, 3)), errc::shape_mismatch, "shape (4, 3)");

  const matrix<cs::layout_left> columns(floats, 3, 4);
  check_ok(pass<shape<3, 4>, strides<1, 3>>(columns));
  check_refused(pass<shape<3, 4>>(columns), errc::shape_mismatch, "strides (1, 3)");

  const auto padded = [&](int pitch) {
    return matrix<cs::layout_stride>(floats,
                                     {cs::dextents<int, 2>(2, 4), cs::array<int, 2>{pitch, 1}});
  };
  check_ok(pass<shape<2, 4>, strides<"_", 1>>(padded(8)));
  check_refused(pass<shape<2, 4>, strides<"_", 1>>(padded(9)), errc::buffer_too_small, "spans 13");

  check_ok(pass<shape<0, 4>>(matrix<>(nullptr, 0, 4)));
  check_ok(pass<shape<1>>(cs::mdspan<float, cs::extents<int>>(floats)));
}

TEST_CASE_FIXTURE(with_gpu, "a Thrust pointer is checked as a raw one is") {
  check_ok(pass<shape<10>>(thrust::device_ptr<float>(floats) + 2));
  CHECK(received == floats + 2);
  check_refused(pass<shape<11>>(thrust::device_ptr<float>(floats) + 2), errc::buffer_too_small,
                "holds 10 elements");
  check_refused(pass(thrust::device_ptr<float>()), errc::null_pointer, "'y' is null");
}

TEST_CASE_FIXTURE(with_gpu, "CCCL's views give lengths to the pointers in a struct") {
  struct params {
    float* y;
  };
  gpu.kernel(takes<params>);
  const auto launch =
      described<gantry::scalar<"p", params, gantry::field<out<"y", float, shape<8>>, &params::y>>>;
  const auto with = [&](const auto& view) {
    return launch.try_call(on, one_warp, gantry::with_buffers(params{floats}, view));
  };
  check_ok(with(cs::span(floats, 8)));
  check_ok(with(thrust::device_ptr<float>(floats)));
  check_refused(with(cs::span(floats, 7)), errc::buffer_too_small, "field 'y' holds 7 elements");
}

TEST_CASE_FIXTURE(with_gpu, "a stream_ref, or a class that derives from it, is a stream") {
  struct owner : cuda::stream_ref {
    using stream_ref::stream_ref;
  };
  gantry::launch<takes<float*>>(cuda::stream_ref(on), one_warp, floats);
  gantry::launch<takes<float*>>(owner(on), one_warp, floats);
  REQUIRE(gpu.launches.size() == 2);
  for (const fake_launch& each : gpu.launches) CHECK(each.config.hStream == on);
}

TEST_CASE("a call means the same in a file with an opt-in header and in one without") {
  check_calls_of_this_file();
  check_calls_without_headers();
}

}  // namespace
