// Uses every name in docs/reference/api.md that needs no large download. It is built in several
// ways, and the tests compare the symbols of those builds and link them together.
#include "whole_api.hpp"

#include <array>
#include <gantry/aitemplate.hpp>
#include <gantry/replay.hpp>
#if defined(WITH_JSON)
#include <gantry/triton.hpp>
#endif

#include "compatibility/format_1/host_desc.hpp"
#include "compatibility/format_1/kernels.hpp"
#include "public_type.hpp"

using gantry::errc, gantry::in, gantry::out, gantry::scalar, gantry::shape, gantry::signature;

// Nothing here is in an unnamed namespace, which would make gantry's templates of it local too.
struct own_vector {
  float* first;
  int length;
};
template <>
struct gantry::buffer_traits<own_vector> {
  static auto view(const own_vector& all) { return device_span<float>(all.first, all.length); }
};

using fill_function = signature<out<"y", float>, scalar<"n", int>, gantry::stream_slot>;
using tensors = signature<in<"x", float, shape<"n", 2>>, out<"y", float, shape<"n", 2>>>;
using weights = signature<in<"bias", float, shape<6>>>;
using matrix = gantry::tensor_view<float, 2>;
using every_contract = signature<
    out<"y", float, shape<"n", 4>, gantry::strides<8, 1>, gantry::aligned<16>>,
    in<"x", float, shape<"2*n">, gantry::nullable, gantry::index32, gantry::passed_as<void*>>,
    gantry::inout<"workspace", void, gantry::bytes<"8*n">>, gantry::stream_slot,
    scalar<"n", int, gantry::in_range<0, 100>, gantry::multiple_of<2>>,
    gantry::host<"calls", long long>, gantry::returns<int>>;
using foldable = signature<in<"src", float, gantry::triton::folded<nullptr>>,
                           scalar<"n", int, gantry::triton::folded<1>>>;

USE_PUBLIC_TYPE(status, gantry::status)
USE_PUBLIC_TYPE(result, gantry::result<int>)
USE_PUBLIC_TYPE(owning_result, gantry::result<gantry::device_buffer<float>>)
USE_PUBLIC_TYPE(error, gantry::error)
USE_PUBLIC_TYPE(errc, gantry::errc)
USE_PUBLIC_TYPE(stream, gantry::stream)
USE_PUBLIC_TYPE(config, gantry::config)
USE_PUBLIC_TYPE(recorder, gantry::recorder)
USE_PUBLIC_TYPE(recorded_launch, gantry::recorded_launch)
USE_PUBLIC_TYPE(device_ptr, gantry::device_ptr<float>)
USE_PUBLIC_TYPE(device_span, gantry::device_span<float>)
USE_PUBLIC_TYPE(tensor_view, matrix)
USE_PUBLIC_TYPE(device_buffer, gantry::device_buffer<float>)
USE_PUBLIC_TYPE(descriptor, every_contract)
USE_PUBLIC_TYPE(launcher, gantry::launcher<fill_entries>)
USE_PUBLIC_TYPE(prototype_launcher, decltype(gantry::launch<fill_kernel>))
USE_PUBLIC_TYPE(host_launcher, gantry::host_launcher<every_contract>)
USE_PUBLIC_TYPE(prototype_host_launcher, decltype(gantry::host_function<fill>))
USE_PUBLIC_TYPE(kernel_module, gantry::kernel_module)
USE_PUBLIC_TYPE(shared_library, gantry::shared_library)
USE_PUBLIC_TYPE(evidence_level, gantry::evidence_level)
USE_PUBLIC_TYPE(unverified, decltype(gantry::unverified))
USE_PUBLIC_TYPE(replay, gantry::replay)
USE_PUBLIC_TYPE(replay_counts, gantry::replay_counts)
USE_PUBLIC_TYPE(triton_launcher, gantry::triton::launcher<foldable>)
USE_PUBLIC_TYPE(options, gantry::aitemplate::options)
USE_PUBLIC_TYPE(model, gantry::aitemplate::model<tensors>)
USE_PUBLIC_TYPE(constant_setter, gantry::aitemplate::constant_setter<weights>)
USE_PUBLIC_TYPE(output_shapes, gantry::aitemplate::output_shapes<tensors>)
USE_PUBLIC_TYPE(generated_kernel, decltype(frozen::fill))
USE_PUBLIC_TYPE(generated_triton_kernel, decltype(frozen::host_desc))
USE_PUBLIC_TYPE(grid, decltype(gantry::grid(1)))
USE_PUBLIC_TYPE(block, decltype(gantry::block(1)))
USE_PUBLIC_TYPE(narrow, decltype(gantry::narrow(1L)))
USE_PUBLIC_TYPE(named, decltype(gantry::named<"n">(1)))
USE_PUBLIC_TYPE(unchecked, decltype(gantry::unchecked(std::declval<float*>())))

#if defined(__cpp_exceptions)
GANTRY_EXPORT(throwing_export, void(cudaStream_t), throw_runtime_error);
#else
GANTRY_EXPORT(other_throwing_export, void(cudaStream_t), throw_runtime_error);
#endif

namespace THIS_FILE {

static constexpr gantry::config too_wide = {1, 4096};
static constexpr std::string_view ptx =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    ".visible .entry fill(.param .u64 y, .param .u32 n) { ret; }\n";
static float* const null = nullptr;

static auto module() { return gantry::kernel_module::load(ptx.data(), ptx.size()); }
static auto library(const inputs& given) { return gantry::shared_library::load(given.library); }
static auto model(const inputs& given) {
  return gantry::aitemplate::load<tensors>(given.dry, given.model);
}
static auto failure() { return gantry::device_buffer<float>::try_allocate(-1); }
static auto bound_thrower(const inputs& given) {
  return gantry::bind<void(cudaStream_t)>(library(given), "throw_runtime_error");
}

// Unlike lambdas, these bodies have the same types in every file.
static void throwing_body(gantry::stream on) { gantry::launch<fill_kernel>(on, too_wide, null, 0); }
static gantry::status refused_body(gantry::stream on) {
  return gantry::launch<fill_kernel>.try_call(on, too_wide, null, 0);
}

// clang-format off
std::vector<failing_call> failing_calls() {
  using given = const inputs&;
  return {
      {"a linked kernel", errc::invalid_block,
       [](given x) { gantry::launch<fill_kernel>(x.on, too_wide, null, 0); }},
      {"a kernel with a descriptor", errc::null_pointer,
       [](given x) { gantry::launch<fill_kernel, fill_entries>(x.dry, {1, 1}, null, 1); }},
      {"launcher_for", errc::invalid_block,
       [](given x) { gantry::launcher_for(fill_kernel)(x.on, too_wide, null, 0); }},
      {"a bound kernel", errc::invalid_block,
       [](given x) { gantry::bind<fill_entries>(module(), "fill")(x.dry, too_wide, null, 0); }},
      {"a generated kernel", errc::invalid_block,
       [](given x) { frozen::scale(x.dry, too_wide, null, null, 1, 1); }},
      {"a generated kernel's as", errc::signature_mismatch,
       [](given) { frozen::plain.as<fill_entries>(); }},
      {"a generated Triton kernel", errc::null_pointer,
       [](given x) { frozen::host_desc(x.dry, 1, matrix(null, {4, 4}), matrix(null, {4, 4}), 0); }},
      {"a generated Triton kernel's as", errc::signature_mismatch,
       [](given) { frozen::host_desc.as<fill_entries>(); }},
      {"a Triton launcher", errc::null_pointer,
       [](given x) { frozen::host_desc.as()(x.dry, 1, matrix(null, {4, 4}), matrix(null, {4, 4}), 0); }},
      {"triton::bind", errc::invalid_value,
       [](given) { gantry::triton::bind<foldable>({}); }},
#if defined(WITH_JSON)
      {"triton::load", errc::unreadable_file,
       [](given) { gantry::triton::load<foldable>("./absent"); }},
#endif
      {"a linked host function", errc::null_pointer,
       [](given x) { gantry::host_function<fill, fill_function>(x.on, null, 1); }},
      {"a bound host function", errc::null_pointer,
       [](given x) { gantry::bind<fill_function>(library(x), "fill")(x.on, null, 1); }},
      {"aitemplate::load", errc::unreadable_file,
       [](given x) { gantry::aitemplate::load<tensors>(x.dry, "./absent.so", {.runtimes = 1}); }},
      {"a model", errc::null_pointer,
       [](given x) { model(x)(x.dry, matrix(null, {1, 2}), null); }},
      {"a model's constants", errc::null_pointer,
       [](given x) { model(x).constants<weights>()(x.dry, null); }},
      {"set_constant", errc::null_pointer,
       [](given x) { model(x).set_constant(x.dry, "bias", matrix(null, {3, 2})); }},
      {"the value of a result", errc::invalid_value,
       [](given) { auto made = failure(); made.value(); }},
      {"the value of a const result", errc::invalid_value,
       [](given) { const auto made = failure(); made.value(); }},
      {"the value of a temporary result", errc::invalid_value,
       [](given) { failure().value(); }},
      {"device_buffer", errc::invalid_value,
       [](given) { const gantry::device_buffer<float> buffer(-1); }},
      {"kernel_module::load of a path", errc::unreadable_file,
       [](given) { gantry::kernel_module::load("./absent.ptx"); }},
      {"kernel_module::load of a pointer", errc::invalid_file,
       [](given) { gantry::kernel_module::load(ptx.data(), 0); }},
      {"kernel_module::load of a container", errc::invalid_file,
       [](given) { gantry::kernel_module::load(std::array<unsigned char, 4>{}); }},
      {"shared_library::load", errc::unreadable_file,
       [](given) { gantry::shared_library::load("./absent.so"); }},
      {"bind of a kernel", errc::name_not_found,
       [](given) { gantry::bind<fill_entries>(module(), "absent"); }},
      {"bind of a host function", errc::name_not_found,
       [](given x) { gantry::bind<every_contract>(library(x), "absent", gantry::unverified); }},
      {"set_debug", errc::invalid_value,
       [](given) { gantry::set_debug("misspelt"); }},
      {"synchronize", errc::unsupported,
       [](given x) { gantry::synchronize(x.captured); }},
      {"recorded_launch::argument", errc::invalid_value,
       [](given x) { x.recorded.argument<int>(3); }},
      {"a replay whose body throws", errc::invalid_block,
       [](given x) { gantry::replay()(x.dry, throwing_body); }},
      {"a replay whose body returns a refusal", errc::invalid_block,
       [](given x) { gantry::replay()(x.dry, refused_body); }},
  };
}

std::vector<catching_call> catching_calls() {
  using given = const inputs&;
  return {
      {"a linked host function", errc::callee_threw,
       [](given x) { return gantry::host_function<throw_runtime_error>.try_call(x.on); }},
      {"a host function on a default stream", errc::callee_threw,
       [](given) { return gantry::host_function<throw_runtime_error>.try_call(gantry::legacy_stream); }},
      {"a bound host function", errc::callee_threw,
       [](given x) { return bound_thrower(x).try_call(x.on); }},
      {"a replay", errc::invalid_block,
       [](given x) { return gantry::replay({.strict = true}).try_call(x.dry, throwing_body); }},
  };
}
// clang-format on

handed_over hand_over() { return {gantry::launch<fill_kernel, fill_entries>, failure()}; }

template <class... Values>
static void use(const Values&...) {}

/// The names that the calls above leave out. This is only compiled.
void use_the_rest(const inputs& given, float* data, std::size_t n, gantry::recorder& recorder,
                  gantry::replay& replay, const gantry::host_launcher<every_contract>& function,
                  const gantry::triton::launcher<foldable>& triton) {
  const gantry::stream on = gantry::stream::adopt(std::uint64_t{1});
  use(on.native(), gantry::stream(cudaStreamLegacy), gantry::stream::adopt(data),
      gantry::per_thread_stream);
  const gantry::config config = gantry::config(gantry::grid(n, 2), gantry::block(dim3(32)), n)
                                    .shared_bytes(n)
                                    .cluster(2)
                                    .cooperative()
                                    .dependent();
  use(config.grid(), config.block(), config.shared_bytes(), config.cluster(),
      config.is_cooperative(), config.is_dependent(), gantry::cover({n, n}, {16, 16}));

  gantry::device_buffer<float> buffer(n);
  const gantry::device_ptr<float> pointer(data);
  const gantry::device_span<float> span = buffer;
  const gantry::device_span<const float> const_span = std::as_const(buffer);
  const matrix tensor(data, {n, 4}, {8, 1});
  use(buffer.data(), std::as_const(buffer).data(), buffer.size(), pointer.data(), span.size(),
      tensor.extent(0), tensor.stride(0), gantry::device_ptr<const float>(pointer),
      gantry::device_span<const float>(span), gantry::tensor_view<const float, 2>(tensor));

  const auto kernel = gantry::launcher_for<fill_entries>(fill_kernel);
  static_assert(gantry::accepts<decltype(kernel), float*, int>);
  kernel(on, config, buffer, gantry::narrow(n));
  kernel(on, config, pointer, gantry::named<"n">(1));
  kernel(on, config, gantry::named<"y">(span), 1U);
  kernel(on, config, own_vector{data, 1}, gantry::narrow(0.5));
  const gantry::status outcome = kernel.try_call(on, config, gantry::unchecked(data), 1);
  use(outcome.ok(), outcome.code(), outcome.cuda_code(), outcome.message(), outcome.kernel(),
      outcome.argument(), outcome.parameter(), outcome.file(), outcome.line(),
      gantry::error(outcome).what());

  long long calls = 0;
  use(function(on, tensor, const_span, data, 2, &calls),
      function.try_call(on, data, nullptr, buffer, 2, gantry::unchecked(&calls)));
  frozen::fill(on, config, data, float3{});
  frozen::plain(on, config, data, 1, 0.5);
  triton(on, gantry::cover(n, 256), nullptr, 1);
  use(triton.try_call(on, {n, 2}, span, 1), triton.try_call(on, gantry::grid(n), data, 1));
  use(kernel.occupancy(on, n), kernel.try_occupancy(on, {n, 2}, n),
      frozen::plain.occupancy(on, n, n));
  use(kernel.evidence(), function.evidence(), triton.evidence(), frozen::plain.evidence(),
      frozen::host_desc.evidence(), model(given).evidence(), gantry::embedded::supports_format(1));

  const auto shapes = model(given).try_call(on, tensor, span).value();
  use(shapes.of<"y">(), shapes[0], shapes.size());
  use(recorder.stream(), recorder.launches(), given.recorded.kernel(), given.recorded.config(),
      given.recorded.argument_count(), given.recorded.try_argument<float*>(1));
  recorder.clear();
  use(replay.try_call(on, refused_body), replay.counts(), gantry::explain(cudaErrorUnknown));

  // These five are hidden types, which a user's exported struct may not hold.
  gantry::triton::specialisation code;
  use_special_members(code);
  use_special_members(code.kernel);
  use_special_members(code.kernel.hidden[0]);
  use_special_members(code.kernel.parameters[0]);
  use_special_members(code.kernel.parameters[0].tensor);
}

}  // namespace THIS_FILE
