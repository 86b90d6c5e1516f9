// Cache entries that are untidy, incomplete or mixed up.
#include "support.hpp"

namespace gantry_test {

TEST_CASE("every entry's files agree with one another") {
  const std::vector<fs::path> entries = kernels::all_entries();
  REQUIRE(!entries.empty());
  for (const fs::path& path : entries) {
    gantry::detail::triton_entry entry;
    check_ok(gantry::detail::read_triton_entry(path, entry));
  }
}

TEST_CASE("an entry is named by its folder or by any of its files") {
  const fs::path folder = fixture("3.6.0/bias_transpose_small");
  for (const char* file :
       {"", "bias_transpose.json", "bias_transpose.cubin", "__grp__bias_transpose.json"}) {
    CHECK(seal_of(folder / file) == seal_of(folder));
  }
  check_refused(try_load<kernels::negate>(fixture("3.6.0")), errc::unreadable_file,
                "holds no Triton kernel");
  check_refused(try_load<kernels::negate>("no/such entry"), errc::unreadable_file,
                "'no/such entry'");
  check_refused(try_load<kernels::negate>(std::vector<std::string>()), errc::invalid_value,
                "needs a specialisation");

  const copied_entry two("3.6.0/negate");
  two.write("notes.json", "{}");
  check_ok(two.status());
  two.take("strided.cubin", "3.6.0/strided");
  check_refused(two.status(), errc::ambiguous_name, "holds 2 kernels");
  check_ok(try_load<kernels::negate>(two.folder / "negate.json"));
}

TEST_CASE("CRLF, a BOM, and reordered or unknown keys change nothing") {
  const copied_entry copy("3.6.0/host_desc");
  nlohmann::json sorted = nlohmann::json::parse(copy.read("host_desc.json"));
  sorted["a key from the future"] = {{"shared", 1}, {"name", {nullptr, 2.5}}};
  copy.write("host_desc.json", "\xef\xbb\xbf" + replaced(sorted.dump(1, '\t'), "\n", "\r\n"));
  copy.write("host_desc.ttir",
             "\xef\xbb\xbf" + replaced(copy.read("host_desc.ttir"), "\n", "\r\n"));
  copy.edit("host_desc.json", "2.5", "-Infinity");
  CHECK(seal_of(copy.folder) == seal_of(fixture("3.6.0/host_desc")));

  const copied_entry old("3.3.1/scalars");
  old.edit("scalars.ttir", "kernels.py", R"(/a, \"b\" (c}/kernels.py)");
  old.edit("scalars.ptx", "\n", "\r\n");
  CHECK(seal_of(old.folder) == seal_of(fixture("3.3.1/scalars")));
}

TEST_CASE("a missing or half-written file is named") {
  for (const std::string name : {"scalars.json", "scalars.cubin", "scalars.ttir", "scalars.ptx"}) {
    const copied_entry copy("3.3.1/scalars");
    const std::string whole = copy.read(name);
    for (const std::size_t size : {std::size_t{0}, std::size_t{9}, whole.size() / 2}) {
      copy.write(name, whole.substr(0, size));
      check_refused(copy.status(), errc::invalid_file, name + "' is ");
    }
    fs::remove(copy.folder / name);
    if (name.ends_with(".ptx")) {
      check_ok(copy.status());
    } else {
      check_refused(copy.status(), errc::unreadable_file, name + "': No such file");
    }
  }
}

TEST_CASE("an entry without a .ttir is read from its .source") {
  const copied_entry copy("3.6.0/negate");
  fs::remove(copy.folder / "negate.ttir");
  CHECK(seal_of(copy.folder) == seal_of(fixture("3.6.0/negate")));
}

TEST_CASE("what is not understood, or contradicts the cubin, is refused") {
  const struct {
    const char *file, *old, *with, *words;
  } edits[] = {
      {"negate.json", R"("shared")", R"("sharde")", "lacks 'shared'"},
      {"negate.json", R"("shared": 0)", R"("shared": -1)", "'shared' is no whole number"},
      {"negate.json", R"("launch_pdl": false)", R"("launch_pdl": "no")", "is no boolean"},
      {"negate.json", R"("backend": "cuda")", R"("backend": "hip")", "backend 'hip'"},
      {"negate.json", R"(_mode": "")", R"(_mode": "gsan")", "instrumented by gsan"},
      {"negate.json", R"("num_warps": 4)", R"("num_warps": 8)",
       "runs 128 threads, but the metadata says 256"},
      {"negate.json", R"("num_warps": 4)", R"("num_warps": 0)", "asks for 0 warps"},
      {"negate.json", R"("arch": 90)", R"("arch": 80)", "for sm_90a, but the metadata says sm_80"},
      {"negate.json", "profile_scratch_size", "other", "has 4 parameters, but the code takes 5"},
      {"negate.ttir", "@negate", "@other", "the IR is that of 'other'"},
      {"negate.ttir", "%n: i32", "%n: i64", "but the code takes 4 bytes"},
      {"negate.ttir", "%n: i32", "%n: !tt.novel<3>", "type '!tt.novel<3>'"},
      {"negate.ttir", "tt.divisibility", "tt.promise", "attribute 'tt.promise'"}};
  for (const auto& edit : edits) {
    const copied_entry copy("3.6.0/negate");
    copy.edit(edit.file, edit.old, edit.with);
    check_refused(copy.status(), errc::invalid_file, edit.words);
  }
  const copied_entry large("3.6.0/negate");
  large.write("negate.json", std::string(2 << 20, '['));
  check_refused(large.status(), errc::unreadable_file, "the limit is 1 MiB");
}

TEST_CASE("a cubin beside metadata with too little shared memory is refused") {
  const copied_entry copy("3.6.0/bias_transpose_small");
  check_ok(copy.status());
  copy.take("bias_transpose.cubin", "3.6.0/bias_transpose_large");
  check_refused(copy.status(), errc::invalid_file,
                "are not from one build: the code uses at least 4225 bytes of shared memory, but "
                "the metadata gives 512");
}

TEST_CASE("metadata with the hash of another entry is refused") {
  const copied_entry copy("3.6.0/bias_transpose_small");
  copy.take("bias_transpose.json", "3.6.0/bias_transpose_large");
  check_refused(copy.status(), errc::invalid_file, "the hash of another cache entry");
}

TEST_CASE("only offsets from a base inside the buffer bound the shared memory") {
  const auto least = [](const std::string& index) {
    const std::string ptx = "mov.u32 %r1, %tid.x; mov.b32 %r2, global_smem;" + index +
                            "add.s32 %r4, %r2, %r3; @%p1 st.shared.b32 [ %r4 + 512 ], %r1;";
    return gantry::detail::shared_use(ptx).least_bytes();
  };
  CHECK(least("shl.b32 %r3, %r1, 2;") == 513);
  CHECK(least("add.s32 %r3, %r1, 100;") == 613);
  CHECK(least("and.b32 %r3, %r9, 124;") == 513);
  std::string long_sum = "mov.b32 %r3, 1";
  for (int i = 0; i < 200000; ++i) long_sum += "+0";
  CHECK(least(long_sum + ";") == 514);
  CHECK(least("not.b32 %r3, %r1;") == 0);
  CHECK(least("xor.b32 %r3, %r1, -1;") == 0);
  CHECK(least("add.s32 %r3, %r1, -512;") == 0);
  CHECK(least("mov.b32 %r3, 0; $L: sub.s32 %r3, %r3, 4;") == 0);
}

}  // namespace gantry_test
