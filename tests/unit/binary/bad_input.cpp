// Files that are missing, empty, cut short, corrupt or of the wrong kind.
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "support.hpp"

namespace binary_test {

std::string open_refusal(const std::string& path) {
  mapped_file mapping;
  const gantry::status outcome = mapping.open(path);
  CHECK(outcome.code() == errc::unreadable_file);
  return outcome.message();
}

TEST_CASE("a path that is no readable file is named with the cause") {
  check_says(open_refusal(BUILT "absent"), "absent': No such file or directory");
  check_says(open_refusal(BUILT), "it is a directory");
  check_says(open_refusal(std::string(BUILT "kernels.ptx") + '\0' + "x"), "NUL");

  const std::string path = text({BUILT "scratch.", getpid()});
  REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  check_says(open_refusal(path), "it is not a regular file");
  std::remove(path.c_str());

  std::FILE* file = std::fopen(path.c_str(), "w");
  REQUIRE(file != nullptr);
  CHECK(refusal_of(bytes_of(path)) == "gantry: 'input' is empty");
  CHECK(ftruncate(fileno(file), static_cast<off_t>(max_file_size) + 1) == 0);  // sparse
  check_says(open_refusal(path), "the limit is 16 GiB");
  std::fclose(file);
  std::remove(path.c_str());
}

TEST_CASE("a file of the wrong kind is told what it is") {
  check_says(refusal_of("__global__ void k() {}"),
             "'input' is not a cubin, a fatbin, PTX, a library, a program or an object file");
  check_says(refusal_of(input("host.so"), reading::device_code), "is host code with no kernels");
  check_says(refusal_of(input("kernels.cubin"), reading::host_functions), "is device code (cubin)");
  check_says(refusal_of("!<arch>\n", reading::host_functions), "is a static library");
  check_says(refusal_of("!<thin>\n"), "is a thin archive");

  std::string cubin = input("sm_90.cubin");
  cubin[8] = 9;
  check_says(refusal_of(cubin), "ELF ABI 9");
  cubin[4] = 1;
  check_says(refusal_of(cubin), "not a 64-bit");
}

TEST_CASE("only zeros may follow a fatbin") {
  const std::string one = input("two.fatbin");
  check_says(refusal_of(one + one), "more bytes after its fatbin");
  CHECK(refusal_of(one + std::string(9, '\0')) == "");
}

TEST_CASE("a binary cut at any length is refused") {
  for (const char* name :
       {"sm_90.cubin", "debug.cubin", "two.fatbin", "compressed.fatbin", "host.so"}) {
    INFO(std::string(name));
    const std::string whole = input(name);
    std::size_t accepted = 0;
    for (std::size_t cut = 1; cut <= whole.size(); cut += 1 + cut / 256) {
      if (refusal_of(whole.substr(0, whole.size() - cut)).empty()) ++accepted;
    }
    CHECK(accepted == 0);
    check_says(refusal_of(whole.substr(0, whole.size() / 2)), "is truncated");
  }
}

TEST_CASE("PTX cut inside a statement, or malformed, is refused") {
  const std::string head = ".version 8.0\n.target sm_90\n.address_size 64\n";
  const std::string entry =
      ".visible .entry k(.param .u64 p, .param .b8 s[8]) .maxntid 32 { { ret; } }";
  CHECK(refusal_of(head + entry) == "");
  for (std::size_t size = 1; size < entry.size(); ++size) {
    check_says(refusal_of(head + entry.substr(0, size)), "is truncated");
  }
  check_says(refusal_of(head + entry + "/* open"), "is truncated");
  check_says(refusal_of(head + '\0' + entry), "NUL");
  check_says(refusal_of(head + entry + "\n}\n"), "line 5");
  check_says(refusal_of(head + ".entry a() {\n" + entry), "closing brace");
  check_says(refusal_of(head + ".entry k(.param .b8 s[99999999999]) {}"), "well-formed parameter");
  check_says(refusal_of(head + ".entry k(.param .b8 s[30000], .param .b8 t[30000]) {}\n"),
             "size limit");
  check_says(refusal_of(".version 8.0\n.target texmode_unified\n" + entry), "an architecture");
  check_says(refusal_of(".version 8.0\n.target sm_90\n.address_size 32\n" + entry),
             "is 32-bit PTX");
  check_says(refusal_of(".version 8.0\n.target sm_90\n.address_size 48\n" + entry),
             "an address size");
}

TEST_CASE("a cubin whose tables contradict one another is refused") {
  const std::string whole = input("sm_90.cubin");
  elf_file elf(whole);
  REQUIRE(elf.open() == "");
  const auto header_of = [&](std::string_view name) {
    std::uint32_t index = 1;
    while (index < elf.section_count() && !elf.is_named(elf.section(index), name)) ++index;
    return u64_at(whole, 40) + std::uint64_t{index} * 64;
  };
  const auto with = [&](std::uint64_t offset, unsigned width, std::uint64_t value) {
    std::string bytes = whole;
    put_number(bytes, offset, width, value);
    return refusal_of(bytes);
  };
  check_says(with(header_of(".text.block") + 32, 8, ~0ULL), "ends past");
  check_says(with(header_of(".text.block") + 32, 8, 16), "the code of kernel 'block' is missing");
  check_says(with(header_of(".symtab") + 40, 4, 0), "is malformed");
  check_says(with(header_of(".nv.info.block") + 32, 8, 6), "attributes of kernel 'block'");
  check_says(with(header_of(".nv.info.block") + 44, 4, 0), "attributes of kernel 'block'");
  const std::size_t parameter = whole.find(std::string("\x04\x17\x0c\0", 4));
  check_says(with(parameter + 8, 2, 0xffff), "attributes of kernel 'block'");
  check_says(with(parameter + 8, 2, 1 - u16_at(whole, parameter + 8)),
             "attributes of kernel 'block'");
  // Each parameter lies within the list, but the first now covers all the others.
  std::string overlapping = whole;
  const std::uint32_t total = u16_at(whole, whole.find("\x03\x19") + 2);
  put_number(overlapping, parameter + 10, 2, 0);
  put_number(overlapping, parameter + 14, 2, total << 2);
  check_says(refusal_of(overlapping), "attributes of kernel 'block'");

  std::string fatbin = input("two.fatbin");
  put_number(fatbin, fatbin.find("\177ELF") + 40, 8, ~0ULL);
  check_says(refusal_of(fatbin), "has an image for sm_75 that is truncated or corrupt");
  put_number(fatbin, 20, 4, 0);
  check_says(refusal_of(fatbin), "an image does not fit");
}

TEST_CASE("symbols that all share one long name cannot multiply the work") {
  std::string bytes = input("host.so");
  elf_file elf(bytes);
  REQUIRE(elf.open() == "");
  std::uint32_t symbols = 1;
  while (elf.section(symbols).type != elf_section::dynamic_symbols) ++symbols;
  const std::uint64_t symbols_header = u64_at(bytes, 40) + std::uint64_t{symbols} * 64;
  const std::uint64_t names_header =
      u64_at(bytes, 40) + std::uint64_t{elf.section(symbols).link} * 64;

  const auto replace = [&](std::uint64_t header, const std::string& contents) {
    put_number(bytes, header + 24, 8, bytes.size());
    put_number(bytes, header + 32, 8, contents.size());
    bytes += contents;
  };
  std::string function(24, '\0');
  put_number(function, 4, 1, 0x12);
  put_number(function, 6, 2, 1);
  std::string table;
  for (int i = 0; i < 50000; ++i) table += function;
  replace(symbols_header, table);
  replace(names_header, std::string(1000000, 'a') + '\0');
  check_says(refusal_of(bytes), "its tables overlap");
}

TEST_CASE("random damage is either refused by name or read safely") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const char* name : {"kernels.cubin", "kernels.ptx", "two.fatbin", "compressed.fatbin",
                           "host.so", "two_sources.a"}) {
    const std::string whole = input(name);
    int refused = 0;
    for (int round = 0; round < 150; ++round) {
      std::string bytes = whole;
      for (int i = 0; i < 40; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
      compiled_file file;
      const gantry::status outcome = read_compiled(bytes, name, reading::everything, file);
      if (outcome.ok()) {
        CHECK(!kernel<void(float*)>(file, "absent_name").outcome.ok());
      } else {
        ++refused;
        check_says(outcome.message(), name);
        CHECK(file.entries.empty());
      }
    }
    CHECK(refused > 0);
  }
}

}  // namespace binary_test
