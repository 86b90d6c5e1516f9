// A user's program, written against release 0.1 with no private name, and run on a recorder or the
// stand-in driver. A later release adds to it. If a line here has to change, so do users' programs.
#include <cuda_fp16.h>
#include <doctest/doctest.h>

#include <gantry/aitemplate.hpp>
#include <gantry/replay.hpp>
#include <gantry/triton.hpp>
#include <launch.hpp>

#include "format_1/host_desc.hpp"
#include "format_1/kernels.hpp"
#include "support/fake_driver.hpp"

namespace {

struct my_float {
  float value;
};
struct my_vector {
  my_float* first;
  int length;
};
struct my_scale {
  ~my_scale() { value = 0; }
  float value;
};

}  // namespace

template <>
struct gantry::equivalent_element<my_float> {
  using type = float;
};
template <>
struct gantry::buffer_traits<my_vector> {
  static auto view(const my_vector& all) { return device_span<my_float>(all.first, all.length); }
};
template <>
struct gantry::passable_by_value<my_scale> : std::true_type {};

namespace {

using gantry::errc, gantry::evidence_level;
using gantry::in, gantry::inout, gantry::out, gantry::scalar, gantry::shape, gantry::signature;

static_assert(GANTRY_VERSION_MAJOR * 10000 + GANTRY_VERSION_MINOR * 100 + GANTRY_VERSION_PATCH >=
              100);

/// A recorder takes any address for device memory.
struct dry_run {
  gantry::recorder dry;
  gantry::stream on = dry.stream();
  float* data = reinterpret_cast<float*>(0x100000000000);
  __half* halves = reinterpret_cast<__half*>(data);

  const gantry::recorded_launch& last() const { return dry.launches().back(); }
};

void axpy(float*, void*, float, int) {}
void rescale(my_scale) {}  // NOLINT(performance-unnecessary-value-param)
int twice(int n, cudaStream_t) { return 2 * n; }

using axpy_signature =
    signature<inout<"y", float, shape<"n">>, in<"x", float, shape<"n">, gantry::passed_as<void*>>,
              scalar<"a", float>, scalar<"n", int>>;

TEST_CASE_FIXTURE(dry_run, "launchers take every kind of argument") {
  const gantry::launcher<axpy_signature> run = gantry::launch<axpy, axpy_signature>;
  const gantry::device_ptr<float> pointer(data);
  const gantry::device_span<const float> span(pointer.data(), 8);
  const gantry::tensor_view<decltype(pointer)::element_type, 1> tensor(data, {8}, {1});
  run(on, gantry::cover(8, 4), tensor, span, 0.5, gantry::narrow(span.size()));
  CHECK(last().kernel().ends_with("axpy"));
  CHECK(last().argument<float>(3) == 0.5F);
  CHECK(last().try_argument<int>(last().argument_count()).value() ==
        tensor.extent(0) * tensor.stride(0));

  const my_vector own = {reinterpret_cast<my_float*>(data), 8};
  run(on, {1, 8}, own, gantry::unchecked(data), 2, gantry::named<"n">(8));
  gantry::launcher_for(rescale)(on, {1, 1}, my_scale{2});
  CHECK(dry.launches().size() == 3);
  dry.clear();
  CHECK(dry.launches().empty());
  CHECK(run.evidence() == evidence_level::types);
  CHECK(gantry::device_buffer<float>::try_allocate(0).value().size() == 0);
  CHECK((gantry::device_buffer<float>(0).data() == nullptr && tensor.data() == span.data()));
  static_assert(!gantry::accepts<decltype(run), double*, float*, float, int>);
}

TEST_CASE_FIXTURE(dry_run, "configs and streams") {
  const gantry::config config(gantry::grid(4, 2), gantry::block(32));
  gantry::launch<axpy>(on, config.shared_bytes(64).cluster(2).cooperative().dependent(), data,
                       nullptr, 1, 1);
  const gantry::config& kept = last().config();
  CHECK((kept.grid().y == 2 && kept.block().x == 32 && kept.cluster().x == 2));
  CHECK(kept.shared_bytes() == 64);
  CHECK((kept.is_cooperative() && kept.is_dependent()));
  CHECK(gantry::stream::adopt(std::uint64_t{1}).native() == gantry::legacy_stream.native());
  CHECK(gantry::per_thread_stream.native() == cudaStreamPerThread);
}

TEST_CASE_FIXTURE(dry_run, "errors") {
  const gantry::status refused = gantry::launch<axpy, axpy_signature>.try_call(
      on, {1, 8}, data, gantry::device_span<float>(data, 4), 1, 8);
  CHECK((!refused.ok() && refused.code() == errc::buffer_too_small));
  CHECK((refused.cuda_code() == cudaSuccess && refused.kernel().ends_with("axpy")));
  CHECK((refused.argument() == 2 && refused.parameter() == "x"));
  CHECK((refused.file() == __FILE__ && refused.line() != 0));
  CHECK(gantry::error(refused).what() == refused.message());

  const auto numbered_from = [](int number, std::initializer_list<errc> codes) {
    for (const errc code : codes) CHECK(static_cast<int>(code) == number++);
  };
  numbered_from(0, {errc::ok,
                    errc::invalid_grid,
                    errc::invalid_block,
                    errc::invalid_shared_memory,
                    errc::invalid_cluster,
                    errc::invalid_value,
                    errc::null_pointer,
                    errc::invalid_pointer,
                    errc::wrong_device,
                    errc::misaligned,
                    errc::buffer_too_small,
                    errc::shape_mismatch,
                    errc::invalid_kernel,
                    errc::unsupported,
                    errc::no_driver,
                    errc::earlier_fault,
                    errc::cuda_failure,
                    errc::callee_threw,
                    errc::earlier_error,
                    errc::kernel_fault});
  numbered_from(20, {errc::unreadable_file, errc::invalid_file, errc::name_not_found,
                     errc::ambiguous_name, errc::signature_mismatch, errc::wrong_architecture,
                     errc::unreadable_code, errc::insufficient_evidence, errc::wrong_stream});
  numbered_from(30, {errc::foreign_work});
  numbered_from(40, {errc::wrong_dtype, errc::read_only});
}

TEST_CASE_FIXTURE(dry_run, "debugging") {
  gantry::set_debug("marks,sync,pointers,streams,log");
  CHECK(gantry::try_set_debug("").ok());
  gantry::synchronize(on);
  CHECK(gantry::try_synchronize(on).ok());
  CHECK(gantry::explain(cudaErrorInvalidValue).starts_with("gantry: "));
}

TEST_CASE_FIXTURE(dry_run, "modules and Triton entries") {
  const auto module = gantry::kernel_module::load(TRITON_FIXTURES "/3.6.0/negate/negate.cubin");
  CHECK(gantry::try_bind<void(int)>(module, "negate").code() == errc::signature_mismatch);
  CHECK(gantry::kernel_module::try_load("absent.ptx").code() == errc::unreadable_file);

  using negate =
      signature<in<"src", __half>, out<"dst", __half>, scalar<"n", int, gantry::triton::folded<1>>>;
  gantry::triton::load<negate>(TRITON_FIXTURES "/3.9.0/negate_n1")(on, 1, halves, halves, 1);
  CHECK(last().kernel() == "negate");
  const gantry::triton::launcher<negate> tried =
      gantry::triton::try_load<negate>(TRITON_FIXTURES "/3.9.0/negate_n1").value();
  CHECK(
      (tried.try_call(on, 1, halves, halves, 1).ok() && tried.evidence() == evidence_level::types));

  const gantry::triton::parameter source = {"*fp16", "src", 16, gantry::triton::tensor_format{}};
  const gantry::triton::description kernel = {"negate", {source}, {gantry::triton::scratch{}}};
  const gantry::triton::specialisation unsealed = {
      .kernel = kernel, .cubin = "", .seal = 0, .version = "3.6.0"};
  CHECK_THROWS_AS(gantry::triton::bind<negate>({unsealed}), gantry::error);
  CHECK(gantry::triton::try_bind<negate>({unsealed}).code() == errc::invalid_file);
}

TEST_CASE_FIXTURE(dry_run, "AITemplate models") {
  using tensors = signature<in<"x", float, shape<"n", 2>>, out<"y", float, shape<"n", 2>>>;
  const gantry::aitemplate::model<tensors> model =
      gantry::aitemplate::load<tensors>(on, MODEL, gantry::aitemplate::options{.runtimes = 1});
  const gantry::tensor_view<float, 2> view(data, {3, 2});
  const gantry::aitemplate::output_shapes<tensors> shapes = model(on, view, view);
  CHECK(shapes.of<"y">()[0] == 3);

  using weights = signature<in<"bias", float, shape<6>>>;
  const gantry::aitemplate::constant_setter<weights> set = model.constants<weights>();
  CHECK(set.try_call(on, data).ok());
  model.set_constant(on, "bias", view);
  CHECK(model.try_set_constant(on, "bias", view).ok());
  CHECK(model.evidence() == evidence_level::none);
  CHECK(gantry::aitemplate::try_load<tensors>(on, "./absent.so").code() == errc::unreadable_file);
}

TEST_CASE("host functions") {
  using doubling = signature<scalar<"n", int>, gantry::stream_slot, gantry::returns<int>>;
  const gantry::host_launcher<doubling> linked = gantry::host_function<twice, doubling>;
  gantry::recorder dry;
  const gantry::result<int> recorded = linked.try_call(dry.stream(), 4);
  CHECK(recorded.value() == 0);
  const auto library = gantry::shared_library::load(OLD_LIBRARY);
  CHECK(gantry::bind<int()>(library, "bare", gantry::unverified)(gantry::legacy_stream) == 7);
  CHECK(gantry::shared_library::try_load("./absent.so").code() == errc::unreadable_file);
}

template <class Element, class... Contracts>
using shrink =
    signature<out<"y", Element, shape<"n", 4>, gantry::strides<8, 1>, gantry::aligned<16>>,
              in<"x", float, shape<"2*n">, gantry::nullable, gantry::index32>,
              inout<"workspace", void, gantry::bytes<"8*n">>, gantry::stream_slot,
              scalar<"n", int, gantry::in_range<0, 100>, Contracts...>,
              gantry::host<"calls", long long>, gantry::returns<cudaError_t>>;

TEST_CASE("a signature record of version 1 gives its types and contracts") {
  gantry_test::fake_driver gpu;
  const auto library = gantry::shared_library::load(OLD_LIBRARY);
  const auto same = gantry::bind<shrink<__half, gantry::multiple_of<2>>>(library, "shrink");
  const auto looser = gantry::bind<shrink<__half>>(library, "shrink");
  long long calls = 0;
  auto* y = gpu.allocate<__half>(64);
  same(gpu.stream(), y, nullptr, y, 2, &calls);
  CHECK(calls == 1);
  CHECK(looser.try_call(gpu.stream(), y, nullptr, y, 2, &calls).parameter() == "n");
  CHECK(same.evidence() == evidence_level::types);
  CHECK(gantry::try_bind<shrink<short>>(library, "shrink").code() == errc::signature_mismatch);
}

TEST_CASE_FIXTURE(dry_run, "generated headers of format 1 bind and launch") {
  frozen::scale(on, {1, 32}, data, data, 0.5, 32);
  CHECK(last().argument<int>(4) == 32);
  frozen::fill(on, {1, 32}, data, float3{});
  frozen::plain(on, {1, 32}, data, 32, 0.5);
  frozen::plain.as<void(float*, int, float)>()(on, {1, 32}, data, 32, 0.5);
  CHECK(frozen::plain.try_as<void(float*, float, float)>().code() == errc::signature_mismatch);

  using word = gantry::embedded::untyped<"word", 4, gantry::embedded::kind::any>;
  static_assert(gantry::accepts<gantry::launcher<signature<word>>, float>);

  const gantry::tensor_view<float, 2> tile(data, {32, 32});
  frozen::host_desc(on, 1, tile, tile, 0.5);
  CHECK(last().config().shared_bytes() == 4104);
  CHECK(dry.launches().size() == 5);
}

TEST_CASE_FIXTURE(dry_run, "a replay passes its body's launches on") {
  gantry::replay step;
  step(on, [&](gantry::stream s) { frozen::plain(s, {1, 32}, data, 32, 0.5); });
  CHECK(step.try_call(on, [](gantry::stream) { return gantry::status(); }).ok());
  const gantry::replay_counts counts = step.counts();
  CHECK(counts.replayed + counts.updated + counts.built == 0);
  CHECK(dry.launches().size() == 1);
}

int halve(int n) { return n / 2; }

}  // namespace

GANTRY_EXPORT(halve_op, int(int), halve);

TEST_CASE("an export is a C function") {
  CHECK(halve_op(8) == 4);
  CHECK((gantry_error_halve_op() == nullptr));
}
