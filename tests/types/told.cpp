// `buffer_traits` for a type of which only the value knows the elements and the axes.
#include <vector>

#include "support/stand_ins.hpp"

namespace {

struct any_tensor {
  void* data;
  std::vector<int> extents;
};

/// Its `view` deduces two template arguments of the same kinds as those that gantry gives.
template <class T, int Length>
struct fixed_array {
  T* data;
};

struct only_floats {};

}  // namespace

template <>
struct gantry::buffer_traits<any_tensor> {
  template <class Element, int Rank>
  static auto view(const any_tensor& given) {
    auto* data = static_cast<Element*>(given.data);
    if constexpr (Rank == 2) {
      return tensor_view<Element, 2>(data, {given.extents.at(0), given.extents.at(1)});
    } else {
      static_assert(Rank == -1);
      return device_span<Element>(data, given.extents.at(0));
    }
  }
};
template <class T, int Length>
struct gantry::buffer_traits<fixed_array<T, Length>> {
  template <class Own, int OwnLength>
  static auto view(const fixed_array<Own, OwnLength>& given) {
    return device_span<Own>(given.data, OwnLength);
  }
};
template <>
struct gantry::buffer_traits<only_floats> {
  template <std::same_as<const float> Element, int Rank>
  static Element* view(only_floats) {
    return nullptr;
  }
};

namespace {

using namespace gantry_test;
using gantry::errc, gantry::in, gantry::out, gantry::shape;

TEST_CASE("buffer_traits is told the element type and the rank that a parameter wants") {
  gantry::recorder dry;
  const auto launch = described<in<"x", short, shape<2, 3>>, out<"y", double, gantry::bytes<64>>>;
  const any_tensor matrix = {somewhere(), {2, 3}};
  check_ok(launch.try_call(dry.stream(), one_warp, matrix, any_tensor{somewhere(), {8}}));
  check_refused(launch.try_call(dry.stream(), one_warp, matrix, any_tensor{somewhere(), {7}}),
                errc::buffer_too_small, "'y' holds 56 bytes");
  check_refused(launch.try_call(dry.stream(), one_warp, any_tensor{somewhere(), {3, 2}}, matrix),
                errc::shape_mismatch, "'x' has shape (3, 2)");
}

TEST_CASE("in with_buffers, such a type is a view of bytes") {
  struct params {
    float* y;
  };
  const auto launch =
      described<gantry::scalar<"p", params, gantry::field<out<"y", float, shape<4>>, &params::y>>>;
  gantry::recorder dry;
  const auto with_bytes = [&](int count) {
    return launch.try_call(
        dry.stream(), one_warp,
        gantry::with_buffers(params{somewhere()}, any_tensor{somewhere(), {count}}));
  };
  check_ok(with_bytes(16));
  check_refused(with_bytes(12), errc::buffer_too_small, "holds 3 elements");
}

TEST_CASE("buffer_traits may turn down the element type that it is told") {
  CHECK(gantry::accepts<gantry::launcher<void(const float*)>, only_floats>);
  CHECK_FALSE(gantry::accepts<gantry::launcher<void(float*)>, only_floats>);
  CHECK_FALSE(gantry::accepts<gantry::launcher<void(const int*)>, only_floats>);
}

TEST_CASE("a view function that deduces its template arguments is not told any") {
  gantry::recorder dry;
  check_refused(described<out<"y", float, shape<8>>>.try_call(dry.stream(), one_warp,
                                                              fixed_array<float, 4>{somewhere()}),
                errc::buffer_too_small, "holds 4 elements");
}

}  // namespace
