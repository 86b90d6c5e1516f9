// A program's use of the exports in written/library.cpp.
#include <doctest/doctest.h>

#include <launch.hpp>

#include "support/fake_driver.hpp"
#include "support/outcome.hpp"

namespace frozen_export {

struct batch {
  const float* parts[2];
  float* y;
  int n;
  int spare;  ///< padding in the library's struct
};

}  // namespace frozen_export

namespace {

using frozen_export::batch;
using gantry::errc, gantry::field, gantry::in, gantry::out, gantry::scalar, gantry::shape;
using gantry_test::check_refused;

struct with_exports {
  /// What each function returns: the entry that the call reached.
  static constexpr int checked = 1, unchecked = 2;

  gantry_test::fake_driver gpu;
  cudaStream_t on = gpu.stream();
  float *x = gpu.allocate<float>(64), *y = gpu.allocate<float>(64);
  gantry::shared_library library = gantry::shared_library::load(LIBRARY_0_2);
};

template <class... Entries>
using on_stream = gantry::signature<Entries..., gantry::stream_slot, gantry::returns<int>>;

template <class Element, class Words>
using pack = on_stream<out<"y", Element, Words>, in<"x", float, shape<"n+1", 2>, gantry::slack<12>>,
                       scalar<"n", int>>;

TEST_CASE_FIXTURE(with_exports, "a record of release 0.2 gives its types and formulas") {
  using words = shape<"cdiv(n, 8)">;
  const auto same = gantry::bind<pack<int, words>>(library, "pack");
  const auto rounded_down = gantry::bind<pack<int, shape<"n/8">>>(library, "pack");
  int* packed = gpu.allocate<int>(2);
  CHECK(same.evidence() == gantry::evidence_level::types);
  CHECK(same(on, packed, x, 9) == unchecked);
  CHECK(rounded_down(on, packed, x, 9) == checked);
  check_refused(same.try_call(on, packed, x, 17), errc::buffer_too_small, "'y'");
  check_refused(gantry::try_bind<pack<float, words>>(library, "pack"), errc::signature_mismatch,
                "'y'");
}

TEST_CASE_FIXTURE(with_exports, "a record of release 0.2 with expects binds with or without them") {
  using source = in<"x", float, shape<"n">>;
  using same = on_stream<out<"y", float, shape<"n">, gantry::no_alias>, source, scalar<"n", int>,
                         gantry::expects<"n >= 2">, gantry::expects<"n % 4 == 0 || n < 4">>;
  using looser = on_stream<out<"y", float, shape<"n">>, source, scalar<"n", int>>;
  CHECK(gantry::bind<same>(library, "mirror")(on, y, x, 8) == checked);
  CHECK(gantry::bind<looser>(library, "mirror")(on, y, x, 8) == checked);
}

template <auto Length>
using merge = on_stream<
    scalar<"p", batch, field<in<"parts", float, shape<"n/2">, gantry::nullable>, &batch::parts>,
           field<out<"y", float, shape<"n">, gantry::no_alias>, &batch::y>,
           field<scalar<"n", int>, Length>>,
    gantry::expects<"n % 2 == 0">>;

TEST_CASE_FIXTURE(with_exports, "a record of release 0.2 gives the place of each field") {
  const auto same = gantry::bind<merge<&batch::n>>(library, "merge");
  CHECK(same(on, batch{{x, nullptr}, y, 8, 0}) == checked);
  check_refused(gantry::try_bind<merge<&batch::spare>>(library, "merge"), errc::signature_mismatch,
                "at byte 24");
}

}  // namespace
