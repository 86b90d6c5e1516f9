// Pointers inside structs, with and without views, on a stand-in driver.
#include <array>

#include "support.hpp"
#include "support/fake_driver.hpp"
#include "support/printed.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;

struct accessor {
  int steps[2];
  float* __restrict__ data;
};
struct inputs {
  char tag;
  void* q;
};
struct params : inputs {
  accessor output;
  int batch;
  bool is_causal;
};

using attention =
    signature<scalar<"p", params, field<in<"q", float, shape<"b", 4>, aligned<16>>, &params::q>,
                     field<out<"y", float, shape<"b">>, &params::output, &accessor::data>,
                     field<scalar<"b", int, in_range<0, 1000>>, &params::batch>,
                     field<scalar<"causal", bool>, &params::is_causal>>,
              expects<"!causal || b > 1">>;

struct with_pool {
  fake_driver gpu;
  cudaStream_t on = gpu.stream();
  float* pool = gpu.allocate(1024);
  device_span<float> q{pool, 32}, y{pool + 64, 8};
  params p = {{'t', q.data()}, {{}, y.data()}, 8, false};

  with_pool() { gpu.kernel(kernel_for<attention>); }

  template <class Argument>
  status attend(const Argument& argument) {
    return described<attention>.try_call(on, {1, 32}, argument);
  }
};

TEST_CASE_FIXTURE(with_pool,
                  "each field is checked as a parameter is, and the kernel gets the struct") {
  params received = {};
  gpu.on_launch = [&](void** values) { received = *static_cast<params*>(values[0]); };
  check_ok(attend(p));
  CHECK(received.output.data == y.data());
  CHECK(received.batch == 8);
  check_ok(attend(named<"p">(p)));

  const auto changed = [&](const auto& change) {
    params wrong = p;
    change(wrong);
    return attend(wrong);
  };
  check_refused(changed([&](params& x) { x.q = pool + 1; }), errc::misaligned,
                "argument 1 'p', field 'q' is at");
  check_refused(changed([](params& x) { x.output.data = nullptr; }), errc::null_pointer,
                "field 'y' is null");
  check_refused(changed([&](params& x) { x.q = address<float>(); }), errc::invalid_pointer,
                "field 'q'");
  check_refused(changed([](params& x) { x.batch = 257; }), errc::buffer_too_small,
                "field 'q' holds 1024 elements, but b = 257");
  check_refused(changed([](params& x) { x.batch = -1; }), errc::invalid_value, "field 'b' is -1");
  check_refused(changed([](params& x) { x.batch = 1, x.is_causal = true; }), errc::invalid_value,
                "with b = 1, causal = 1");
  const status refused = changed([](params& x) { x.q = nullptr; });
  CHECK(refused.argument() == 1);
  CHECK(refused.parameter() == "p");
  CHECK(gpu.launches.size() == 2);
}

TEST_CASE_FIXTURE(with_pool, "views give the lengths that a pool hides from the driver") {
  const int asked = gpu.count("cuPointerGetAttributes");
  check_ok(attend(with_buffers(p, q, y)));
  check_ok(attend(with_buffers(p, y, q)));
  CHECK(gpu.count("cuPointerGetAttributes") == asked);
  p.batch = 9;
  check_ok(attend(p));
  check_refused(attend(with_buffers(p, q, y)), errc::buffer_too_small,
                "field 'q' holds 32 elements, but b = 9 needs 36");
  check_refused(attend(with_buffers(p, y)), errc::buffer_too_small, "field 'y' holds 8");
  check_refused(attend(with_buffers(p, tensor_view<float, 2>(pool, {12, 3}))), errc::shape_mismatch,
                "has shape (12, 3)");
}

TEST_CASE_FIXTURE(with_pool,
                  "a view that starts at a pointer judges it before one that contains it") {
  check_ok(attend(with_buffers(p, device_span<float>(pool, 72))));
  check_refused(attend(with_buffers(p, device_span<float>(pool, 71))), errc::buffer_too_small,
                "field 'y' holds 7");
  check_refused(
      attend(with_buffers(p, device_span<float>(pool, 72), device_span<float>(y.data(), 2))),
      errc::buffer_too_small, "field 'y' holds 2");
  check_ok(attend(with_buffers(p, tensor_view<float, 3>(pool, {3, 8, 4}))));
}

TEST_CASE_FIXTURE(with_pool, "a view gives an element type, unless it is of bytes") {
  const auto as = [&]<class T>(T, int length) {
    return device_span<T>(reinterpret_cast<T*>(pool), length);
  };
  check_refused(attend(with_buffers(p, as(0, 32))), errc::wrong_dtype,
                "field 'q' points into a view of int, but needs float");
  check_ok(attend(with_buffers(p, as('x', 288))));
  check_refused(attend(with_buffers(p, as('x', 287))), errc::buffer_too_small, "field 'y' holds 7");
  check_refused(attend(with_buffers(p, device_span<const float>(y))), errc::read_only,
                "field 'y' is written");
  check_refused(attend(with_buffers(p, q, device_span<const float>(y))), errc::read_only,
                "field 'y' is written");
}

TEST_CASE_FIXTURE(with_pool, "a view that nothing points into is refused, unless it is empty") {
  check_refused(attend(with_buffers(p, q, device_span<float>(pool + 512, 8))),
                errc::invalid_pointer,
                "argument 1 'p' has no field that points into view 2 of with_buffers");
  check_ok(attend(with_buffers(p, q, device_span<float>(), y)));
}

TEST_CASE_FIXTURE(with_pool, "views that start at one address may come in any order") {
  const device_span<float> empty(pool, 0);
  check_ok(attend(with_buffers(p, empty, q, y)));
  check_ok(attend(with_buffers(p, q, empty, y)));
  check_ok(attend(named<"p">(with_buffers(p, device_span<float>(pool, 32), y))));
  check_refused(attend(named<"p">(with_buffers(p, device_span<float>(pool, 31), y))),
                errc::buffer_too_small, "holds 31");
}

TEST_CASE_FIXTURE(with_pool, "fields of no stated size in one workspace are not taken to overlap") {
  using carved = signature<scalar<"p", params, field<out<"q", float, no_alias>, &params::q>,
                                  field<out<"y", float>, &params::output, &accessor::data>>>;
  check_ok(
      described<carved>.try_call(on, {1, 32}, with_buffers(p, device_span<float>(pool, 1024))));
}

struct tables {
  float* rows[2][2];
  std::array<const void*, 2> more;
};
#pragma pack(push, 1)
struct tight {
  char tag;
  float* data;
};
#pragma pack(pop)

TEST_CASE_FIXTURE(with_recorder, "a field may be an array of pointers, or lie in a packed struct") {
  using many =
      signature<scalar<"t", tables, field<out<"rows", float, shape<4>, no_alias>, &tables::rows>,
                       field<in<"more", int, nullable>, &tables::more>>>;
  tables given = {
      {{address<float>(), address<float>(16)}, {address<float>(32), address<float>(48)}}, {}};
  check_ok(described<many>.try_call(on, {1, 32}, given));
  CHECK(dry.launches()[0].argument<tables>(1).rows[1][1] == address<float>(48));
  given.more[1] = address<int>(44);
  check_refused(described<many>.try_call(on, {1, 32}, given), errc::invalid_pointer,
                "field 'rows[2]' overlaps argument 1 't', field 'more[1]'");

  using one = signature<scalar<"t", tight, field<out<"data", float>, &tight::data>>>;
  check_ok(described<one>.try_call(on, {1, 32}, {'x', address<float>()}));
  check_refused(described<one>.try_call(on, {1, 32}, tight{'x', nullptr}), errc::null_pointer,
                "field 'data'");
}

TEST_CASE_FIXTURE(with_pool, "the debugging modes see the fields") {
  set_debug("log");
  check_says(standard_error_of([&] { check_ok(attend(with_buffers(p, q, y))); }),
             {"argument 1 field 'y' = 0x", "8 elements", "field 'b' = 8"});
  set_debug("pointers");
  gpu.free(pool);
  check_refused(attend(with_buffers(p, q, y)), errc::invalid_pointer, "field 'q' is a view of");
  set_debug("");
}

void attend_on_host(params) {}

TEST_CASE_FIXTURE(with_pool, "a host function's fields are checked too") {
  gpu.set_device(0);
  check_ok(host_function<attend_on_host, attention>.try_call(on, with_buffers(p, q, y)));
  p.batch = 9;
  check_refused(host_function<attend_on_host, attention>.try_call(on, with_buffers(p, q, y)),
                errc::buffer_too_small, "field 'q'");
}

}  // namespace
