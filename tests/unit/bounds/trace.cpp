// Which roots an access is held to. An empty list means that only its alignment is tested.
#include <algorithm>

#include "support.hpp"

namespace gantry_test {
namespace {

/// Those of the last access, as "x", "s+8" or "x y".
std::string roots_of(std::string_view body, std::string_view before = "") {
  const std::string source = kernel_around(body, before);
  const rewritten made(source, "k");
  if (made.plan.sites.empty()) return "no test";
  std::vector<std::string> names;
  for (const std::uint32_t range : made.plan.sites.back().ranges) {
    const address_root& root = made.roots[made.plan.ranges[range].root];
    names.emplace_back(made.program[root.name].identifier);
    if (root.offset > 0) append(names.back(), {"+", root.offset});
  }
  std::sort(names.begin(), names.end());
  std::string all;
  for (const std::string& name : names) append(all, {all.empty() ? "" : " ", name});
  return all;
}

std::string roots_of_a(std::string_view body, std::string_view before = "") {
  return roots_of(text({body, " st.u32 [%a+4], 1;"}), before);
}

bool has_bounded_loop(std::string_view body) {
  return contains(rewritten(kernel_around(body), "k").ptx, "$gantry_turn");
}

}  // namespace

TEST_CASE("an address keeps its root through the arithmetic of pointers") {
  for (const char* body : {
           "cvta.to.global.u64 %a, %x;",
           "add.s64 %a, %n, %x;",
           "sub.s64 %a, %x, %n;",
           "mad.wide.s32 %a, %tid.x, 4, %x;",
           "add.s64 %b, %x, 15; and.b64 %a, %b, -16;",
           "xor.b64 %a, %x, 64;",
           "selp.b64 %a, %x, 0, %p;",
           "ld.global.u64 %b, [%y]; add.s64 %a, %x, %b;",
           "ld.global.u64 %b, [%y]; shl.b64 %rd0, %b, 2; sub.s64 %a, %x, %rd0;",
           "mov.b64 %a, %x; again: add.s64 %a, %a, %n; @%p bra again;",
           "{ .reg .b64 %x; mov.b64 %x, %y; } mov.b64 %a, %x;",
           "{ .reg .b64 t;\n mov.b64 t,\n %x; mov.b64 %rd3, t; } mov.b64 %a, %rd3;",
       }) {
    INFO(body);
    CHECK(roots_of_a(body) == "x");
  }
}

TEST_CASE("an address that may come from several roots may lie in any") {
  CHECK(roots_of_a("selp.b64 %a, %x, %y, %p;") == "x y");
  CHECK(roots_of_a("mov.b64 %a, %x; @%p mov.b64 %a, %y;") == "x y");
  CHECK(roots_of_a("sub.s64 %b, %x, %y; add.s64 %a, %y, %b;") == "x y");
}

TEST_CASE("an address that may point anywhere else has no root") {
  for (const char* body : {
           "ld.global.u64 %a, [%x];",
           "ld.global.u64 %b, [%y]; selp.b64 %a, %x, %b, %p;",
           "ld.global.u64 %b, [%y]; add.s64 %b, %b, %n; selp.b64 %a, %x, %b, %p;",
           "ld.global.u64 %rd0, [%y]; sub.s64 %b, %x, %y; add.s64 %a, %rd0, %b;",
           "ld.global.u64 %rd0, [%y]; sub.s64 %b, %rd0, %y; add.s64 %a, %b, %x;",
           "ld.u64 %rd0, [%y]; not.b64 %b, %y; add.s64 %rd1, %b, %x; add.s64 %a, %rd0, %rd1;",
           "ld.v2.u64 {%rd0, %rd1}, [%y]; sub.s64 %b, %x, %rd0; add.s64 %a, %rd1, %b;",
           "ld.v2.u64 {%rd0, %rd1}, [%y]; sub.s64 %b, %rd1, %rd0; add.s64 %a, %x, %b;",
           "alloca.u64 %rd0, 64; cvta.local.u64 %b, %rd0; selp.b64 %a, %x, %b, %p;",
           ".reg .v2 .u64 %v; ld.param.v2.u64 %v, [s]; mov.b64 %a, %v.y;",
           "ld.global.u64 %rd0, [%y]; and.b64 %b, %x, 15; add.s64 %a, %rd0, %b;",
           "shr.u64 %b, %y, 4; shl.b64 %b, %b, 4; selp.b64 %a, %x, %b, %p;",
           "cvt.u32.u64 %r, %x; cvt.u64.u32 %b, %r; add.s64 %a, %n, %b;",
           "mov.b64 %b, s; add.s64 %rd0, %b, %n; ld.param.u64 %a, [%rd0];",
       }) {
    INFO(body);
    CHECK(roots_of_a(body).empty());
  }
}

TEST_CASE("each word of a struct is a root of its own, however it is read") {
  CHECK(roots_of_a("ld.param.u64 %a, [s+16];") == "s+16");
  CHECK(roots_of_a("ld.param.v2.u64 {%b, %a}, [s];") == "s+8");
  CHECK(roots_of_a("mov.b64 %b, s; add.s64 %rd0, %b, 8; ld.param.u64 %a, [%rd0+8];") == "s+16");
  CHECK(roots_of_a("mov.b64 %b, s; cvta.param.u64 %rd0, %b; ld.u64 %a, [%rd0+8];") == "s+8");
}

TEST_CASE("variables are roots, and local memory needs no test") {
  const char* variables = ".shared .b8 one[8]; .shared .b8 two[8]; .const .b8 table[8];";
  CHECK(roots_of("mov.u32 %r, two; st.shared.u32 [%r+4], 1;", variables) == "two");
  CHECK(roots_of_a("mov.u32 %r, one; cvt.u64.u32 %b, %r; cvta.shared.u64 %a, %b;", variables) ==
        "one");
  CHECK(roots_of("ld.const.u32 %r, [table+4];", variables) == "table");
  CHECK(roots_of_a(".local .b8 depot[8]; mov.u64 %b, depot; cvta.local.u64 %a, %b;") == "no test");
  CHECK(roots_of_a(".local .b8 depot[8]; cvta.local.u64 %b, depot; selp.b64 %a, %b, %x, %p;")
            .empty());
}

TEST_CASE("shared bytes that an atomic updates begin at a word, and others stay as they are") {
  const std::string source =
      kernel_around("st.shared.u8 [one], 1; red.shared.or.b32 [two], 1;",
                    ".shared .align 1 .b8 one[3]; .shared .align 1 .b8 two[5];");
  check_says(rewritten(source, "k").ptx, {".align 1 .b8 one[3]", ".align 4 .b8 two[5]"});
}

TEST_CASE("a root passes into a function and back") {
  const char* same = R"(.func (.param .b64 out) same(.param .b64 in) {
      .reg .b64 %a; ld.param.u64 %a, [in]; st.param.b64 [out+0], %a; ret; }
      .extern .func (.param .b64 out) malloc(.param .b64 size);)";
  const auto call = [](const char* name) {
    return text(
        {"{ .param .b64 given; st.param.b64 [given+0], %y; .param .b64 got; call.uni (got), ", name,
         ", (given); ld.param.b64 %b, [got+0]; } selp.b64 %a, %b, %x, %p;"});
  };
  CHECK(roots_of_a(call("same"), same) == "x y");
  CHECK(roots_of_a(call("malloc"), same).empty());
}

TEST_CASE("an access that is not tested is said to be so, and a hint is no access") {
  const auto gap_of = [](std::string_view body) {
    return rewritten(kernel_around(body, ".shared .u32 tile[8];"), "k").plan.untested;
  };
  for (const char* body : {
           "ld.global.u32 %r, [%x].unified;",
           "ld.shared.u32 %r, tile[1];",
           "st.global.v4.b64 [%x], {%a, %a, %a, _};",
           "discard.global.L2 [%x], 128;",
       }) {
    INFO(body);
    CHECK(gap_of(body) == "; accesses of a form that it does not know");
  }
  check_says(gap_of("tensormap.replace.tile.rank.global.b1024.b32 [%x], 1;"), {"TMA"});
  check_says(gap_of("cp.async.mbarrier.arrive.shared.b64 [tile];"), {"barriers"});
  check_says(gap_of("st.async.mbarrier::complete_tx::bytes.u32 [%x], 1, [%y];"), {"distributed"});
  CHECK(gap_of("prefetch.global.L2 [%x]; st.local.u32 [%x], 1;").empty());
  CHECK(roots_of("st.async.release.gpu.global.u32 [%x], 1;") == "x");
}

TEST_CASE("a kernel that asks whether memory is constant is not copied") {
  check_says(rewritten(kernel_around("isspacep.const %p, %x;"), "k").obstacle, {"constant memory"});
}

TEST_CASE("the length of a shared array may be spelled in any way that ptxas takes") {
  for (const char* length : {"32", "0b100000", "WARP_SZ"}) {
    const std::string source =
        kernel_around("st.shared.u32 [tile], 1;", text({".shared .u32 tile[", length, "];"}));
    const rewritten made(source, "k");
    CHECK(made.program[made.roots[made.plan.ranges.at(0).root].name].bytes == 128);
  }
}

TEST_CASE("only a loop whose end depends on memory is bounded") {
  CHECK(has_bounded_loop("top: ld.u32 %r, [%x]; setp.eq.u32 %p, %r, 0; @%p bra top;"));
  CHECK(
      has_bounded_loop("top: ld.u32 %r, [%x]; setp.eq.u32 %p, %r, 0; @%p bra out; bra top; out:"));
  CHECK(!has_bounded_loop("top: ld.u32 %r, [%x]; setp.lt.u64 %p, %x, %n; @%p bra top;"));
}

TEST_CASE("an access in a library's inlined function has the line that called it") {
  const std::string source =
      kernel_around(R"(.loc 1 10 3
      .loc 1 20 5, function_name $L__info0, inlined_at 1 10 3
      .loc 2 107 3, function_name $L__info1+4, inlined_at 1 20 5
      red.add.u32 [%x], 1;)") +
      ".file 1 \"/my work/sum.cu\"\n.file 2 \"/cuda/include/atomic.hpp\", 1, 2";
  const source_line line = rewritten(source, "k").plan.sites.at(0).line;
  CHECK(line.file == "/my work/sum.cu");
  CHECK(line.number == 20);
}

}  // namespace gantry_test
