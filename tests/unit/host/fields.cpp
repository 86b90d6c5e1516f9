// Signature records that carry fields, formulas and expects.
#include <gantry/impl/binary/match/mismatch.hpp>
#include <gantry/impl/binary/record/reader.hpp>

#include "host_libraries.hpp"
#include "ops.hpp"
#include "support/outcome.hpp"

namespace field_tests {

using namespace gantry;
using namespace gantry_test;
using ops::job;

template <class... Fields>
using job_with = signature<scalar<"j", job, Fields...>, returns<int>>;

/// A caller's header may name another member, as it would if the struct had been reordered.
TEST_CASE("a struct whose fields moved or changed type is refused at bind") {
  for (const std::string name : {OPS_LIBRARIES}) {
    const auto library = shared_library::load(HOST_BUILT + name);
    check_ok(try_bind<ops::job_signature>(library, "job_op"));
    check_ok(try_bind<job_with<>>(library, "job_op"));
    check_ok(try_bind<job_with<field<scalar<"height", int>, &job::rows>,
                               field<scalar<"width", int>, &job::columns>>>(library, "job_op"));
    check_refused(try_bind<job_with<field<scalar<"rows", int>, &job::columns>>>(library, "job_op"),
                  errc::signature_mismatch,
                  "at byte 4, but the code has int rows (4 bytes) at byte 0");
    check_refused(try_bind<job_with<field<in<"values", float>, &job::values>>>(library, "job_op"),
                  errc::signature_mismatch, "values (8 bytes) at byte 8");
  }
}

TEST_CASE("a field of another element type is refused, under its own name or another") {
  struct hidden {
    void* data;
  };
  using theirs = signature<scalar<"h", hidden, field<out<"data", float>, &hidden::data>>>;
  static constexpr auto record = detail::make_signature_record<detail::description_of<theirs>>();
  detail::compiled_entry entry;
  REQUIRE(detail::read_record(record.view(), entry).empty());
  const auto verify = [&]<class Field>(Field) {
    evidence_level evidence = {};
    return detail::verify(
        detail::description_of<signature<scalar<"h", hidden, field<Field, &hidden::data>>>>, entry,
        "a library", {}, evidence);
  };
#ifdef __clang__
  const char* const names_theirs = "but the code has float * data";
#else
  const char* const names_theirs = "but the code has float* data";
#endif
  check_ok(verify(out<"data", float>{}));
  check_refused(verify(out<"data", int>{}), errc::signature_mismatch, names_theirs);
  check_refused(verify(out<"renamed", int>{}), errc::signature_mismatch, names_theirs);
}

TEST_CASE("a record gives its formulas and expects, and a damaged one is refused") {
  static constexpr auto record =
      detail::make_signature_record<detail::description_of<ops::job_signature>>();
  detail::compiled_entry entry;
  REQUIRE(detail::read_record(record.view(), entry).empty());
  CHECK(entry.expects == std::vector<std::string>{"rows % 4 == 0"});
  REQUIRE(entry.parameters[0].fields.size() == 2);
  CHECK(entry.parameters[0].fields[1].contracts == "shape<\"cdiv(rows, 2)\">, nullable, no_alias");
  for (const char* mark : {"FLD1", "DMD1"}) {
    std::string damaged(record.view());
    damaged[damaged.find(mark) - 2] = 1;
    CHECK(detail::read_record(damaged, entry).starts_with("is corrupt"));
  }
}

TEST_CASE("an export keeps checking what its caller's signature does not say") {
  using table = detail::export_table<int (*)(job)>;
  void* handle = dlopen(HOST_BUILT "libhost_ops_cxx.so", RTLD_NOW);
  const auto& exported = *static_cast<const table*>(dlsym(handle, "gantry_export_job_op"));
  // This is the entry that a caller of release 0.1 takes, as it sees no contract in the record.
  CHECK(exported.unchecked({6, 1, nullptr}) == 0);
  CHECK(exported.outcome()->code == static_cast<int>(errc::invalid_value));
  CHECK(std::string_view(exported.outcome()->reason).starts_with("expects rows % 4 == 0"));
  dlclose(handle);
}

}  // namespace field_tests
