// The launchers of Triton's cache entries. tests/fixtures/triton/README.md has their parameters.
#include <gantry/triton.hpp>

#include "route.hpp"

namespace gantry_test {
namespace {

using gantry::triton::folded;

/// `arguments(launch, src, dst, n)` passes those three, and the kernel's others, to `launch`.
template <class Signature, class Arguments>
auto triton_maker(const std::vector<std::string>& entries, Arguments arguments) {
  const auto launcher = gantry::triton::load<Signature>(entries);
  return [=](gantry::stream) -> any_launcher {
    return [=](gantry::stream on, const copy_call& call) {
      const auto launch = [&](const auto&... all) {
        return launcher.try_call(on, {1, call.grid_y}, all...);
      };
      return call.with_buffers([&](const auto& src, const auto& dst) {
        return arguments(launch, src, dst, gantry::narrow(call.n));
      });
    };
  };
}

using strided_signature =
    gantry::signature<src_rows, dst_rows, gantry::scalar<"src_step", int, folded<1>>,
                      gantry::scalar<"dst_step", int, folded<1>>, row_count>;

launcher_kind strided(const std::vector<std::string>& entries) {
  const auto arguments = [](auto launch, auto src, auto dst, auto n) {
    return launch(src, dst, 1, 1, n);
  };
  return {.make = triton_maker<strided_signature>(entries, arguments), .position_of_n = 5};
}

TEST_CASE_FIXTURE(route_driver, "a Triton kernel refuses every wrong call") {
  add("strided", {8, 8, 4, 4, 8, 8});
  check(strided({TRITON_FIXTURES "/3.6.0/strided"}));
}

TEST_CASE_FIXTURE(route_driver, "a set of Triton specialisations refuses every wrong call") {
  add("strided", {8, 8, 4, 4, 8, 8});
  check(strided({TRITON_FIXTURES "/3.6.0/strided", TRITON_FIXTURES "/3.6.0/strided_dst1"}));
}

TEST_CASE_FIXTURE(route_driver,
                  "a Triton kernel that kept a buffer declared folded refuses every wrong call") {
  using extra =
      gantry::in<"extra", float, gantry::shape<"n", 64>, gantry::aligned<16>, folded<nullptr>>;
  using with_extra =
      gantry::signature<src_rows, extra, dst_rows, gantry::scalar<"unused", int>, row_count>;
  // The call's second buffer goes to `extra`.
  const auto arguments = [](auto launch, auto first, auto second, auto n) {
    return launch(first, second, first, 0, n);
  };
  add("optional", {8, 8, 8, 4, 4, 8, 8});
  check({.make = triton_maker<with_extra>({TRITON_FIXTURES "/3.9.0/optional_extra"}, arguments),
         .position_of_n = 5});
}

TEST_CASE_FIXTURE(route_driver, "a Triton kernel with scratch refuses every wrong call") {
  using with_columns =
      gantry::signature<src_rows, dst_rows, row_count, gantry::scalar<"cols", int>>;
  const auto arguments = [](auto launch, auto src, auto dst, auto n) {
    return launch(src, dst, n, 64);
  };
  add("device_desc", {8, 8, 4, 4, 8, 8});
  check({triton_maker<with_columns>({TRITON_FIXTURES "/3.6.0/device_desc"}, arguments)});
}

TEST_CASE_FIXTURE(route_driver,
                  "a Triton kernel with tensor descriptors refuses every wrong call") {
  add("host_desc", tiled_sizes);
  const auto launcher = gantry::triton::load<tiled_signature>(TRITON_FIXTURES "/3.6.0/host_desc");
  check({[&](gantry::stream) { return with_tensor_descriptors(launcher); },
         raw_pointers | spans | number});
}

}  // namespace
}  // namespace gantry_test
