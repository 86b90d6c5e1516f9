// What the readers find in cubins, PTX and fatbins.
#include "support.hpp"

namespace binary_test {

TEST_CASE("every form of the same kernels gives the same sizes and bounds") {
  for (const char* name : {"kernels.cubin", "newest.cubin", "debug.cubin", "kernels.ptx",
                           "debug.ptx", "default.fatbin"}) {
    INFO(std::string(name));
    const compiled_file file = load(name);
    CHECK(file.entries.size() == 25 * file.images.size());
    CHECK(sizes_of(entry_named(file, "axpy")) == "8 8 4 4");
    CHECK(sizes_of(entry_named(file, "scalars")) == "1 1 2 2 1 8 8 8");
    CHECK(sizes_of(entry_named(file, "long_list")) == "8 20000 128 4");
    CHECK(sizes_of(entry_named(file, "configure")) == "12 8");
    CHECK(sizes_of(entry_named(file, "internal")) == "8");
    CHECK(sizes_of(entry_named(file, "(anonymous namespace)::unnamed")) == "8");
    CHECK(entry_named(file, "no_parameters").has_parameters);
    CHECK(entry_named(file, "no_parameters").parameters.empty());
    CHECK(entry_named(file, "bounded").max_threads == 128);
    CHECK(entry_named(file, "axpy").max_threads == 0);
    CHECK(entry_named(file, "clustered").cluster == required_extents{2, 3, 1});
    CHECK(entry_named(file, "clustered").needs_cluster);
    CHECK(!entry_named(file, "axpy").needs_cluster);
  }
}

TEST_CASE("a cubin of each architecture that nvcc builds names it") {
  for (const std::string& name : words_in(ARCHITECTURES)) {
    const compiled_entry entry = entry_named(load(name + ".cubin"), "block");
    CHECK(name_of(entry.target) == name);
    CHECK(sizes_of(entry) == "8 4");
    CHECK(entry.block == required_extents{64, 2, 1});
  }
}

TEST_CASE("cubins of ELF ABI 7") {
  const std::string bytes = bytes_of(FIXTURES "triton/2.0.0/scalars/scalars.cubin");
  REQUIRE(bytes[8] == 7);
  const compiled_entry oldest = parsed(bytes).entries[0];
  CHECK(name_of(oldest.target) == "sm_90");
  CHECK(sizes_of(oldest) == "8 8 1 8 4 4 2 8");
  CHECK(oldest.max_threads == 32);

  const compiled_entry marked =
      parsed(bytes_of(FIXTURES "triton/3.3.1/scalars/scalars.cubin")).entries[0];
  CHECK(name_of(marked.target) == "sm_90a");
  CHECK(marked.block == required_extents{32, 1, 1});
  CHECK(marked.parameters[0].kind == machine_kind::pointer);
  CHECK(marked.parameters[3].kind == machine_kind::unknown);
}

TEST_CASE("a cubin may keep its section count and indices in extended form") {
  std::string bytes = input("kernels.cubin");
  const std::uint64_t table = u64_at(bytes, 40);
  put_number(bytes, table + 32, 8, u16_at(bytes, 60));
  put_number(bytes, table + 40, 4, u16_at(bytes, 62));
  put_number(bytes, 60, 2, 0);
  put_number(bytes, 62, 2, 0xffff);

  // The debug frame's section becomes the table of extended symbol indices.
  const std::string original = input("kernels.cubin");
  elf_file elf(original);
  REQUIRE(elf.open() == "");
  std::uint32_t symbols = 0;
  std::uint32_t spare = 0;
  for (std::uint32_t i = 1; i < elf.section_count(); ++i) {
    if (elf.is_named(elf.section(i), ".symtab")) symbols = i;
    if (elf.is_named(elf.section(i), ".debug_frame")) spare = i;
  }
  const std::uint64_t header = table + std::uint64_t{spare} * 64;
  put_number(bytes, header + 4, 4, elf_section::extended_indices);
  put_number(bytes, header + 40, 4, symbols);
  for (std::uint64_t i = 0; i < elf.section(symbols).size / 24; ++i) {
    const std::uint64_t field = elf.section(symbols).offset + i * 24 + 6;
    put_number(bytes, elf.section(spare).offset + i * 4, 4, u16_at(bytes, field));
    put_number(bytes, field, 2, 0xffff);
  }
  CHECK(sizes_of(entry_named(parsed(bytes), "axpy")) == "8 8 4 4");
}

TEST_CASE("PTX may have a byte order mark, CRLF, comments and trailing NULs") {
  const std::string source =
      "/* .entry a() {} */ // .entry b() {}\r\n.version 9.0\r\n.target sm_100f, debug\r\n"
      ".address_size 64\r\n.file 1 \"dir/*/{.cu\"\r\n"
      ".extern .entry declared(.param .u32 n);\r\n.global .b8 table[2] = {1, 2};\r\n"
      ".func (.param .b32 r) helper(.param .b32 a) { ret; }\r\n"
      ".visible .entry k(.param .u64 .ptr.global.align 16 p, /* , */\r\n"
      "  .param .align 8 .b8 s[0x18], .param .b32 bits, .param .f64 d)\r\n"
      ".pragma \"nounroll\";\r\n.maxntid 16, 8 .explicitcluster .blocksareclusters\r\n{ { ret; } } "
      "// }\r\n";
  const std::string bytes = "\xef\xbb\xbf" + source + std::string(3, '\0');
  compiled_file file;
  REQUIRE(read_compiled(bytes, "input", reading::device_code, file).message() == "");
  CHECK(file.code == source);
  REQUIRE(file.entries.size() == 1);
  const compiled_entry& entry = file.entries[0];
  CHECK(name_of(entry.target) == "compute_100f");
  CHECK(sizes_of(entry) == "8 24 4 8");
  CHECK(entry.parameters[0].kind == machine_kind::pointer);
  CHECK(entry.parameters[1].kind == machine_kind::bytes);
  CHECK(entry.parameters[3].kind == machine_kind::floating);
  CHECK(entry.evidence == evidence_level::sizes);
  CHECK(entry.max_threads == 128);
  CHECK(entry.needs_cluster);
  CHECK(entry.grid_counts_clusters);
}

TEST_CASE("PTX may have line markers, and numbers in each form that ptxas takes") {
  const compiled_file file = parsed(R"(#line 1 "k.ptx"
.version 8.0
.target sm_90
  # 7 "odd{.h" 2 3
.entry k(.param .b8 a[0b110], .param .b8 b[0B11U], # 9 "k.ptx"
         .param .b8 c[010], .param .b8 d[0x0b], .param .b8 e[WARP_SZ]) .maxntid 0b1000000 {
#line 20 "k.ptx"
  ret;
})");
  CHECK(sizes_of(entry_named(file, "k")) == "6 3 8 11 32");
  CHECK(entry_named(file, "k").max_threads == 64);
  check_says(refusal_of(".version 8.0\n.target sm_90\n#define N 4\n"), "line 3");
}

TEST_CASE("which code runs on which GPU") {
  CHECK(runs_on({80}, 80));
  CHECK(runs_on({80}, 89));
  CHECK(!runs_on({86}, 80));
  CHECK(!runs_on({80}, 90));
  CHECK(runs_on({100, 'a'}, 100));
  CHECK(!runs_on({100, 'a'}, 103));
  CHECK(runs_on({100, 'f'}, 103));
  CHECK(!runs_on({100, 'f'}, 120));
  CHECK(runs_on({75, 0, true}, 120));
  CHECK(!runs_on({90, 0, true}, 89));
  CHECK(!runs_on({90, 'a', true}, 100));
  CHECK(runs_on({100, 'f', true}, 103));
  CHECK(!runs_on({100, 'f', true}, 120));
}

TEST_CASE("code for other architectures is refused, naming both") {
  const compiled_file file = load("two.fatbin");
  const gantry::status refused = check_architecture(file, 90);
  CHECK(refused.code() == errc::wrong_architecture);
  check_says(refused.message(),
             "'two.fatbin' has code for sm_75, sm_80, sm_86, but the device is sm_90");
  check_refused(kernel<void(float*, float)>(file, "block", 90), errc::wrong_architecture, "sm_90");

  CHECK(check_architecture(file, 89).ok());
  CHECK(kernel<void(float*, float)>(file, "block", 89).match.entry.target.number == 86);
  CHECK(kernel<void(float*, float)>(file, "block", 80).match.entry.target.number == 80);
}

}  // namespace binary_test
