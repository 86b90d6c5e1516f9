// The kernels inside shared libraries, object files and static libraries.
#include "support.hpp"

namespace binary_test {

TEST_CASE("each source file's kernels are found in a shared or a static library") {
  for (const char* name : {"two_sources.so", "two_sources.a"}) {
    INFO(std::string(name));
    const compiled_file file = load(name);
    const binding first = kernel<void(float*, float)>(file, "first", 75);
    const binding second = kernel<void(float*, float)>(file, "second", 90);
    CHECK(first.verdict() == "types");
    CHECK(second.verdict() == "types");
    CHECK(first.match.entry.part != second.match.entry.part);
    CHECK(kernel<void(int*)>(file, "everywhere").verdict() == "types");
    check_mismatch(kernel<void(int*, float)>(file, "second"), "argument 1");
    check_refused(kernel<void(float*, float)>(file, "secnod"), errc::name_not_found, "second");
  }
}

TEST_CASE("static kernels of one name in two source files are ambiguous") {
  for (const std::uint32_t capability : {0U, 75U, 90U}) {
    check_refused(kernel<void(int*)>(load("two_sources.so"), "local", capability),
                  errc::ambiguous_name, "use the object file");
    CHECK(kernel<void(int*)>(load("first.o"), "local", capability).verdict() == "types");
  }
}

TEST_CASE("a kernel that is not yet linked is refused as such") {
  check_refused(kernel<void(float*, float)>(load("relocatable.o"), "unlinked"),
                errc::name_not_found, "only as relocatable code");
}

TEST_CASE("damage in a static library names the member") {
  const std::string whole = input("two_sources.a");
  std::vector<archive_member> objects;
  REQUIRE(list_objects(whole, objects) == "");
  REQUIRE(objects.size() == 2);
  CHECK(std::string(objects[0].name) == "first.o");
  const auto second = static_cast<std::size_t>(objects[1].bytes.data() - whole.data());

  std::string bytes = whole;
  put_number(bytes, second + 40, 8, whole.size());
  check_says(refusal_of(bytes), "has a member 'second_source_file.o' that is truncated or corrupt");
  bytes = whole;
  bytes[second - 1] = 'x';
  check_says(refusal_of(bytes), "header of its member at byte");
  check_says(refusal_of(whole.substr(0, second - 1)), "header of its last member is incomplete");
  check_says(refusal_of(whole.substr(0, second + 100)), "its last member is incomplete");
}

}  // namespace binary_test
