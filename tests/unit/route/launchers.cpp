// The launchers that need no dependency: kernels, host functions, exports and models.
#include <gantry/aitemplate.hpp>
#include <gantry/embedded/triton.hpp>

#include "compatibility/format_1/host_desc.hpp"
#include "route.hpp"
#include "support/stand_in_model.hpp"

GANTRY_EXPORT(c_copy, gantry_test::host_copy_signature, gantry_test::host_copy);

namespace gantry_test {
namespace {

void copy_kernel(const float*, float*, int) {}

/// As `gantry bind` writes it.
struct copy_code {
  static constexpr int format = 1;
  static constexpr char label[] = "copy.ptx";
  static constexpr const char* symbols[] = {"copy"};
  static constexpr char bytes[] =
      ".version 7.0\n.target sm_75\n.address_size 64\n"
      ".visible .entry copy(.param .u64 src, .param .u64 dst, .param .u32 n) { ret; }\n";
};
static_assert(gantry::embedded::supports_format(copy_code::format));

template <class Launcher>
any_launcher with_config(const Launcher& launcher) {
  return [launcher](gantry::stream on, const copy_call& call) {
    return call.with_buffers([&](const auto& src, const auto& dst) {
      return launcher.try_call(on, {gantry::grid(1, call.grid_y), 64}, src, dst,
                               gantry::narrow(call.n));
    });
  };
}

template <class Launcher>
any_launcher without_config(const Launcher& launcher) {
  return [launcher](gantry::stream on, const copy_call& call) {
    return call.with_buffers([&](const auto& src, const auto& dst) {
      return launcher.try_call(on, src, dst, gantry::narrow(call.n));
    });
  };
}

any_launcher bound_from_library(const char* name) {
  const auto library = gantry::shared_library::load(ROUTE_LIBRARY);
  return without_config(gantry::bind<host_copy_signature>(library, name));
}

/// Reads the outcome by the layout in docs/internals/abi.md.
verdict call_from_c(gantry::stream on, const copy_call& call) {
  struct last_call {
    std::int32_t code, cuda_code, argument;
  };
  struct {
    std::uint64_t size;
    const last_call* (*last)();
  } table;
  std::memcpy(&table, &gantry_export_c_copy, sizeof table);

  call.before_launch();
  c_copy(call.src.data, call.dst.data, static_cast<int>(call.n), on.native());
  verdict got;
  if (const char* message = gantry_error_c_copy()) {
    got.code = static_cast<gantry::errc>(table.last()->code);
    got.argument = table.last()->argument;
    got.message = message;
  }
  return got;
}

TEST_CASE_FIXTURE(route_driver, "a linked kernel refuses every wrong call") {
  kernel(copy_kernel);
  check({[](gantry::stream) { return with_config(gantry::launch<copy_kernel, copy_signature>); }});
}

TEST_CASE_FIXTURE(route_driver, "a kernel chosen at run time refuses every wrong call") {
  kernel(copy_kernel);
  check({[](gantry::stream) {
    return with_config(gantry::launcher_for<copy_signature>(copy_kernel));
  }});
}

TEST_CASE_FIXTURE(route_driver, "a kernel bound from a module refuses every wrong call") {
  add("copy", {8, 8, 4});
  check({[](gantry::stream) {
    const auto module = gantry::kernel_module::load(copy_code::bytes, sizeof copy_code::bytes - 1);
    return with_config(gantry::bind<copy_signature>(module, "copy"));
  }});
}

TEST_CASE_FIXTURE(route_driver, "a kernel in a generated header refuses every wrong call") {
  using generated =
      gantry::embedded::kernel<copy_signature, gantry::evidence_level::kinds, copy_code, 0>;
  add("copy", {8, 8, 4});
  check({[](gantry::stream) { return with_config(generated{}); }});
}

TEST_CASE_FIXTURE(route_driver, "a Triton kernel in a generated header refuses every wrong call") {
  using generated = gantry::embedded::triton_kernel<tiled_signature, frozen::gantry_code>;
  add("host_desc", tiled_sizes);
  check({[](gantry::stream) { return with_tensor_descriptors(generated{}); },
         raw_pointers | spans | number});
}

TEST_CASE_FIXTURE(route_driver, "a linked host function refuses every wrong call") {
  check({[](gantry::stream) {
           return without_config(gantry::host_function<host_copy, host_copy_signature>);
         },
         grid});
}

TEST_CASE_FIXTURE(route_driver, "a host function bound from a library refuses every wrong call") {
  check({[](gantry::stream) { return bound_from_library("gantry_test::host_copy"); }, grid});
}

TEST_CASE_FIXTURE(route_driver, "an export bound from a library refuses every wrong call") {
  check({[](gantry::stream) { return bound_from_library("exported_copy"); }, grid});
}

TEST_CASE_FIXTURE(route_driver, "an export called from C refuses every wrong call") {
  check({[](gantry::stream) { return call_from_c; },
         spans | tensor_views | narrowing | grid | recording});
}

TEST_CASE_FIXTURE(route_driver, "an AITemplate model refuses every wrong call") {
  stand_in::model& model = stand_in::open(STAND_IN_MODEL);
  model.inputs = {{"src", stand_in::float32, {{32, "n"}, {64}}}};
  model.outputs = {{"dst", stand_in::float32, {{32, "n"}, {64}}}};
  model.constants = {};
  model.on_run = [&](const stand_in::run& made) {
    enqueue(static_cast<CUstream>(made.stream), {});
  };
  check({[](gantry::stream on) {
           return without_config(gantry::aitemplate::load<copy_signature>(on, STAND_IN_MODEL));
         },
         grid});
}

}  // namespace
}  // namespace gantry_test
