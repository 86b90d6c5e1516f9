#pragma once

#include <fstream>
#include <gantry/bounds.hpp>
#include <sstream>

#include "support/outcome.hpp"
#include "support/printed.hpp"

namespace gantry_test {

using namespace gantry::detail;

inline std::string read_file(const std::string& path) {
  std::stringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// A kernel `k` whose parameters are `x`, `y`, a 64-bit `n` and a struct `s` of 24 bytes. The
/// first three are loaded into the registers of their names.
inline std::string kernel_around(std::string_view body, std::string_view before = "") {
  return text({".version 8.0\n.target sm_80\n.address_size 64\n", before,
               R"(
.visible .entry k(.param .u64 x, .param .u64 y, .param .u64 n, .param .align 8 .b8 s[24]) {
.reg .b64 %x, %y, %n, %a, %b, %rd<4>; .reg .b32 %r; .reg .pred %p;
ld.param.u64 %x, [x]; ld.param.u64 %y, [y]; ld.param.u64 %n, [n];
)",
               body, "\nret;\n}\n"});
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"  // It holds hidden types.
/// A kernel, rewritten as if each 64-bit word but `n` were a pointer, and each variable the
/// driver's.
struct rewritten {
  ptx_program program;
  test_plan plan;
  std::vector<address_root> roots;
  std::string ptx;
  defect obstacle;

  rewritten(std::string_view source, std::string_view kernel)
      : obstacle(parse_kernel(source, kernel, program)) {
    if (!obstacle.empty()) return;
    const value_flow flow(program);
    rewrite_facts facts = {{}, {}, 256};
    roots = flow.roots;
    for (const address_root& root : roots)
      facts.is_pointer.push_back(program[root.name].identifier != "n");
    for (const ptx_name& name : program.names) {
      const bool is_known = name.what == ptx_name::global && name.identifier[0] != '$';
      facts.addresses.push_back(is_known ? 0x7f0000000000 : 0);
    }
    ptx = kernel_rewriter(program, flow, facts, plan).write();
  }
};
#pragma GCC diagnostic pop

}  // namespace gantry_test
