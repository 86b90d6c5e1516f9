// ptxas takes every rewritten kernel.
#include <filesystem>

#include "support.hpp"

namespace gantry_test {
namespace {

/// Rewrites and assembles each kernel of the PTX, and gives how many it could.
int assemble_each(const std::string& ptx, test_plan::tally& global) {
  compiled_file file;
  architecture target;
  REQUIRE(ptx_reader(ptx).read(file, target).empty());
  // CUDA 12 cannot assemble the PTX of CUDA 13.
  if (ptx_outline(ptx).version > ptx_outline(read_file(BUILT "lines.ptx")).version) return 0;
  setenv("PTXAS", PTXAS, 1);
  int count = 0;
  for (const compiled_entry& entry : file.entries) {
    INFO(entry.symbol);
    std::string alone;
    if (!extract_kernel(ptx, entry.symbol, alone).empty()) continue;
    const rewritten made(alone, entry.symbol);
    const std::string command =
        text({"\"$PTXAS\" -O1 -o /dev/null -arch=", made.program.target, " -"});
    std::FILE* assembler = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor)
    std::fwrite(made.ptx.data(), 1, made.ptx.size(), assembler);
    CHECK(pclose(assembler) == 0);
    global.all += made.plan.global.all;
    global.untraced += made.plan.global.untraced;
    ++count;
  }
  return count;
}

}  // namespace

TEST_CASE("nvcc's kernels assemble once rewritten, also from a debug build") {
  test_plan::tally global;
  CHECK(assemble_each(read_file(BUILT "lines.ptx"), global) == 31);
  CHECK(global.untraced * 10 < global.all);
  CHECK(assemble_each(read_file(BUILT "debug.ptx"), global) == 31);
}

TEST_CASE("Triton's kernels assemble once rewritten, from the PTX inside their cubins") {
  test_plan::tally global;
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(FIXTURES "triton")) {
    if (file.path().extension() != ".cubin") continue;
    INFO(file.path().string());
    const std::string ptx = embedded_ptx(read_file(file.path()));
    if (!ptx.empty()) count += assemble_each(ptx, global);
  }
  CHECK(count >= 3);
  CHECK(global.untraced * 100 <= global.all * 3);
}

TEST_CASE("forms that only handwritten PTX has assemble once rewritten") {
  test_plan::tally global;
  const std::string ptx = kernel_around(R"(.shared .align 16 .b8 tile[64];
      .reg .f32 %f<2>; .reg .b16 %h;
      @!%p ld.global.L2::128B.v2.f32 {%f0, %f1}, [%x + -8];
      ld.u8 %h, [tile+1];
      ld.global.u64 %y, [%y];
      atom.global.cas.b32 %r, [%x], %r, 1;
      @%p cp.async.cg.shared.global.L2::cache_hint [tile], [%x], 16, %p, %n;
      cp.async.ca.shared.global.L2::cache_hint [tile+4], [%x], 4, %n;
      mov.u64 %a, tile; red.shared.add.u32 [%a], 1;
      call leave; @%p exit;)",
                                        ".func leave { exit; }");
  CHECK(assemble_each(ptx, global) == 1);
  CHECK(global.all == 6);
}

}  // namespace gantry_test
