// The PTX that is rewritten is that of the code that the device would run.
#include "support.hpp"

namespace gantry_test {
namespace {

/// The PTX of `tell`, or why there is none.
std::string source_in(const char* name, std::uint32_t device, std::uint32_t source) {
  const std::string bytes = read_file(text({BUILT, name}));
  compiled_file file;
  check_ok(read_compiled(bytes, name, reading::device_code, file));
  std::string ptx;
  const defect found = find_in_parts(file, {file.entries.at(0).symbol, device, source}, ptx);
  return found.empty() ? ptx : found;
}

}  // namespace

TEST_CASE("each device gets the PTX of its own code") {
  check_says(source_in("both.fatbin", 90, 90), {".target sm_90a", " 7905;"});
  check_says(source_in("both.fatbin", 86, 80), {" 7800;"});
  check_says(source_in("both.fatbin", 100, 90), {" 7900;"});
  check_says(source_in("lines.cubin", 90, 90), {" 7900;"});
}

TEST_CASE(
    "PTX for another architecture is not taken, and the flag that keeps the right one is named") {
  check_says(source_in("older.fatbin", 90, 90),
             {"nvcc -gencode arch=compute_90,code=compute_90 as well, or with -lineinfo"});
}

TEST_CASE("static kernels of one name are checked only if their code agrees") {
  check_says(source_in("alike.a", 90, 90), {" 7900;"});
  check_says(source_in("unlike.a", 90, 90), {"several source files have different kernels"});
}

}  // namespace gantry_test
