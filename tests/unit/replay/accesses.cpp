// What a replay with `overlap` takes a launch to read and write.
#include <vector_types.h>

#include <gantry/embedded/parameters.hpp>
#include <gantry/tensor_map.hpp>
#include <span>

#include "with_overlap.hpp"

/// A user's struct, whose name is like those of CUDA's vectors.
struct dim2 {
  float* values;
};

namespace {

using namespace gantry_test;
using gantry::device_span, gantry::field, gantry::in, gantry::out, gantry::scalar, gantry::shape;

struct with_probes : with_overlap {
  using launch = std::function<void(gantry::stream)>;

  /// With a later launch that uses one element. A new replay has no graph with other edges.
  template <class Element>
  bool is_ordered(const launch& tried, int element) {
    step = gantry::replay({.overlap = true});
    step_of(4);
    return order_of([&](gantry::stream s) {
      tried(s);
      launch_plain<Element*>(s, device_span<float>(memory + element, 1));
      notes(s, 0, 2);
    })[1][0];
  }

  /// The elements from 0 to 63 of `memory` that the launch is ordered with a reader of, as 'w', or
  /// only with a writer of, as 'r'. Runs are given by their first elements: "0. 8w 12." is 8 to 11.
  std::string use_of(const launch& tried) {
    std::string runs;
    char last = 0;
    for (int i = 0; i < 64; ++i) {
      const char use = is_ordered<const float>(tried, i) ? 'w'
                       : is_ordered<float>(tried, i)     ? 'r'
                                                         : '.';
      if (std::exchange(last, use) != use) runs += (i == 0 ? "" : " ") + std::to_string(i) + use;
    }
    return runs;
  }

  /// Whether it is ordered with launches that use no memory, before it and after it.
  bool keeps_its_place(const launch& tried) {
    start(gantry::replay({.overlap = true}));
    const relation order =
        order_of([&](gantry::stream s) { notes(s, 0, 2), tried(s), notes(s, 0, 2); });
    const bool is_fixed = order[2][0];
    CHECK((order[2][1] == is_fixed && order[3][2] == is_fixed && order[4][2] == is_fixed));
    CHECK(!order[4][3]);
    return is_fixed;
  }
};

#define USE_OF(...) use_of([&](gantry::stream s) { __VA_ARGS__; })
#define KEEPS_ITS_PLACE(...) keeps_its_place([&](gantry::stream s) { __VA_ARGS__; })

TEST_CASE_FIXTURE(with_probes,
                  "a buffer is its declared extent, else its view, else its allocation") {
  const device_span<float> view(memory + 8, 16);
  using n = scalar<"n", int>;
  using sized = out<"y", float, shape<"n">>;
  CHECK(USE_OF(launch_described<sized, n>(s, memory + 8, 4)) == "0. 8w 12.");
  CHECK(USE_OF(launch_described<sized, n>(s, view, 4)) == "0. 8w 12.");
  CHECK(USE_OF(launch_described<sized, n>(s, somewhere(), 0)) == "0.");
  CHECK(USE_OF(launch_described<in<"x", float, shape<"n+grid.x">>, n>(s, view, 4)) == "0. 8r 13.");
  CHECK(USE_OF(launch_described<in<"x", void, gantry::bytes<"n">>, n>(s, view, 9)) == "0. 8r 11.");
  CHECK(USE_OF(launch_described<out<"y", float, shape<"n", "_">>, n>(s, view, 4)) == "0. 8w 24.");
  CHECK(USE_OF(launch_plain<const float*>(s, view)) == "0. 8r 24.");
  CHECK(USE_OF(launch_plain<std::span<float>>(s, view)) == "0. 8w 24.");
  CHECK(USE_OF(launch_plain<const float*>(s, memory + 8)) == "0r");
  CHECK(USE_OF(launch_plain<float*, float*>(s, other, nullptr)) == "0.");
  // A generated header's pointer is const, and may be written all the same.
  CHECK(USE_OF(launch_described<gantry::embedded::buffer<"p", float>>(s, view)) == "0. 8w 24.");
}

TEST_CASE_FIXTURE(with_probes,
                  "strides that are not known, or are negative, leave no element out") {
  using step_by = scalar<"step", int>;
  using stepped = out<"y", float, shape<4>, gantry::strides<"step">>;
  CHECK(USE_OF(launch_described<stepped, step_by>(s, memory + 20, -3)) == "0. 11w 21.");
  CHECK(USE_OF(launch_described<out<"y", float, shape<4>, gantry::strides<"_">>>(s, memory)) ==
        "0w");
  CHECK(USE_OF(launch_plain<float*>(
            s, gantry::tensor_view<float, 2>(memory + 20, {2, 3}, {-8, 1}))) == "0. 12w 23.");
}

struct two_pointers {
  int n;
  float* y;
  const float* x;
};
using y_field = field<out<"y", float, shape<"n">>, &two_pointers::y>;
using x_field = field<in<"x", float, shape<2>>, &two_pointers::x>;
using n_field = field<scalar<"n", int>, &two_pointers::n>;

TEST_CASE_FIXTURE(with_probes, "a field is a buffer like any other") {
  using whole = scalar<"p", two_pointers, x_field, y_field, n_field>;
  CHECK(USE_OF(launch_described<whole>(s, two_pointers{3, memory + 8, memory + 20})) ==
        "0. 8w 11. 20r 22.");
  using narrowed = scalar<"all", std::span<float>, field<in<"x", float, shape<2>>>>;
  CHECK(USE_OF(launch_described<narrowed>(s, device_span<float>(memory + 8, 16))) == "0. 8r 10.");
}

TEST_CASE_FIXTURE(with_probes, "a tensor map's tensor is written, unless a field says otherwise") {
  gpu.table.encode_tensor_map.function = [](auto...) { return CUDA_SUCCESS; };
  gpu.table.driver_version.function = [](int*) { return CUDA_SUCCESS; };
  const gantry::tensor_map map(device_span<float>(memory + 8, 16), {16});
  CHECK(USE_OF(launch_plain<CUtensorMap>(s, map)) == "0. 8w 24.");
  using read = scalar<"map", CUtensorMap, field<in<"x", float>>>;
  CHECK(USE_OF(launch_described<read>(s, map)) == "0. 8r 24.");
}

struct only_declared;

TEST_CASE_FIXTURE(with_probes, "a launch that is not fully described keeps its place") {
  const two_pointers both = {3, memory, memory};
  CHECK(KEEPS_ITS_PLACE(launch_plain<two_pointers>(s, both)));
  CHECK(KEEPS_ITS_PLACE(launch_plain<dim2>(s, dim2{memory})));
  CHECK(KEEPS_ITS_PLACE(launch_described<scalar<"p", two_pointers, y_field, n_field>>(s, both)));
  CHECK(KEEPS_ITS_PLACE(launch_described<scalar<"p", float*>>(s, memory)));
  CHECK(KEEPS_ITS_PLACE(launch_plain<float* const*>(s, gpu.allocate<float*>(2))));
  CHECK(KEEPS_ITS_PLACE(launch_plain<const two_pointers*>(s, gpu.allocate<two_pointers>(2))));
  CHECK(KEEPS_ITS_PLACE(launch_plain<only_declared*>(s, reinterpret_cast<only_declared*>(memory))));
  CHECK(KEEPS_ITS_PLACE(launch_plain<float*>(s, gantry::unchecked(memory))));
  CHECK(KEEPS_ITS_PLACE(launch_plain<float*>(s, memory + length)));
  using untyped = gantry::embedded::untyped<"table", 8, gantry::embedded::kind::pointer>;
  CHECK(KEEPS_ITS_PLACE(launch_described<untyped>(s, device_span<float>(memory, 2))));
  CHECK(KEEPS_ITS_PLACE(launch_plain<CUtensorMap>(s, CUtensorMap{})));
  CHECK(KEEPS_ITS_PLACE(gantry::launch<note>(s, one_warp.cooperative(), 0)));

  struct too_small {
    short a, b;
  };
  CHECK(!KEEPS_ITS_PLACE(launch_plain<too_small, dim3, double>(s, too_small{}, dim3(), 1.0)));
  CHECK(!KEEPS_ITS_PLACE(launch_plain<const float4*>(s, gpu.allocate<float4>(2))));
  CHECK(!KEEPS_ITS_PLACE(gantry::launch<note>(s, one_warp.cluster(1), 0)));
}

TEST_CASE_FIXTURE(with_probes, "a kernel that takes its operands in one struct keeps its place") {
  namespace detail = gantry::detail;
  constexpr auto packed = takes<two_pointers>;
  gpu.kernel(packed);
  detail::kernel_of<packed>.received = &detail::description_of<void(two_pointers)>;
  static constexpr struct : detail::added_steps {
    bool may_hide_pointers() const override { return true; }
  } packing = {};
  detail::kernel_of<packed>.steps = &packing;
  two_pointers params = {};
  void* parameters[] = {&params};
  const detail::kernel_call made = {
      {detail::kernel_of<packed>, detail::description_of<void()>, nullptr, {}},
      data_of(one_warp),
      parameters};
  CHECK(KEEPS_ITS_PLACE(check_ok(detail::submit(made, s))));
}

}  // namespace
