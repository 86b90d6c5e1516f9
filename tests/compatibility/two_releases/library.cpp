// A user's library, which exports functions and calls those of its twin from another release.
// Only `use_driver` is not as a user would write it.
#include "library.hpp"

#include <launch.hpp>
#include <stdexcept>
#ifdef GANTRY_COMPILED
#include <gantry/impl/driver/table.hpp>
#endif

namespace {

using namespace two_releases;
using gantry::in, gantry::out, gantry::scalar, gantry::shape;

constexpr int release = 100 * GANTRY_VERSION_MAJOR + GANTRY_VERSION_MINOR;

template <class... Entries>
using on_stream = gantry::signature<Entries..., gantry::stream_slot, gantry::returns<int>>;

using y_of_n = out<"y", float, shape<"n">>;
using x_of_n = in<"x", float, shape<"n">>;
using length = scalar<"n", int, gantry::in_range<0, 100>>;
using copy_signature = on_stream<y_of_n, x_of_n, length>;
using fail_signature = cudaError_t(int);

int do_copy(float*, const float*, int, cudaStream_t) { return release; }

void refuse() { static_cast<void>(gantry::shared_library::load("./absent.so")); }

cudaError_t do_fail(int how) {
  if (how == throws_refusal) refuse();
  if (how == throws_other) throw std::runtime_error("no luck");
  return cudaErrorMemoryAllocation;
}

outcome plain(const gantry::status& made, int value = 0) {
  return {static_cast<int>(made.code()), made.cuda_code(), made.message(), value};
}
outcome plain(const gantry::result<int>& made) { return plain(made, made.ok() ? made.value() : 0); }

template <class Signature, class... Arguments>
outcome call(const char* other, const char* name, cudaStream_t on, Arguments... arguments) {
  const auto function = gantry::bind<Signature>(gantry::shared_library::load(other), name);
  return plain(function.try_call(on, arguments...));
}

template <class Signature>
outcome bind_copy(const char* other) {
  return plain(gantry::try_bind<Signature>(gantry::shared_library::load(other), "copy"));
}

// As lambdas, g++ would export these, and both libraries would use those of the first.
outcome call_run_job(const char* other, cudaStream_t on, job given) {
  return call<on_stream<scalar<"work", job>>>(other, "run_job", on, given);
}
outcome call_fail(const char* other, failure how) {
  return call<fail_signature>(other, "fail", cudaStreamLegacy, static_cast<int>(how));
}
outcome call_throw_refusal(const char* other) {
  return call<void()>(other, "throw_refusal", cudaStreamLegacy);
}

void use_driver(const std::vector<void*>& functions) {
  static gantry::detail::driver_table table(nullptr);
  auto next = functions.begin();
  for_each_entry(table,
                 [&]<class Pointer>(Pointer& to) { to = reinterpret_cast<Pointer>(*next++); });
  gantry::detail::active_driver.store(&table);
}

}  // namespace

/// No export, so its exception crosses from one library to the other.
void throw_refusal() { refuse(); }

GANTRY_EXPORT(copy, copy_signature, do_copy);
GANTRY_EXPORT(fail, fail_signature, do_fail);

// Each adds one thing that release 0.1 cannot state, and so must not take for checked.
#if GANTRY_VERSION_MAJOR > 0 || GANTRY_VERSION_MINOR > 1
using apart = on_stream<out<"y", float, shape<"n">, gantry::no_alias>, x_of_n, length>;
using even = on_stream<y_of_n, x_of_n, length, gantry::expects<"n % 2 == 0">>;
using padded = on_stream<y_of_n, in<"x", float, shape<"n+1">>, length>;
using with_fields = on_stream<
    scalar<"work", job, gantry::field<y_of_n, &job::y>, gantry::field<scalar<"n", int>, &job::n>>>;
static int do_job(job, cudaStream_t) { return release; }

GANTRY_EXPORT(copy_apart, apart, do_copy);
GANTRY_EXPORT(copy_even, even, do_copy);
GANTRY_EXPORT(copy_padded, padded, do_copy);
GANTRY_EXPORT(run_job, with_fields, do_job);
#endif

extern "C" const library this_library = {
    .release = release,
    .use_driver = use_driver,
    .copy = call<copy_signature>,
    .copy_as_bare = call<int(float*, const float*, int, cudaStream_t)>,
    .bind_with_other_type = bind_copy<on_stream<y_of_n, in<"x", int, shape<"n">>, length>>,
    .bind_with_names_swapped = bind_copy<on_stream<out<"x", float>, in<"y", float>, length>>,
    .run_job = call_run_job,
    .fail = call_fail,
    .throw_refusal = refuse,
    .call_throw_refusal = call_throw_refusal};
