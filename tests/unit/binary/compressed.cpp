// Compressed images in fatbins.
#include "support.hpp"
#include "support/without_decompressors.hpp"

namespace binary_test {

namespace {

/// Where a fatbin's first image has its header.
constexpr std::size_t first_image = 16;

std::string summary_of(const compiled_file& file) {
  std::string summary;
  for (const compiled_entry& entry : file.entries) {
    append(summary, {name_of(entry.target), " ", entry.symbol, " ", sizes_of(entry), "\n"});
  }
  return summary;
}

}  // namespace

TEST_CASE("a compressed fatbin reads the same as an uncompressed one") {
  const std::string uncompressed = summary_of(load("kernels.fatbin"));
  check_says(uncompressed, "compute_90 axpy 8 8 4 4");
  for (const std::string& name : words_in(COMPRESSED)) {
    INFO(name);
    const compiled_file file = load(name);
    CHECK(file.images.at(1).compressed);
    CHECK(summary_of(file) == uncompressed);
  }
}

TEST_CASE("each image of a fatbin built with --concat is read") {
  std::string bytes = bytes_of(FIXTURES "fatbin/concat.fatbin");
  const compiled_file file = parsed(bytes);
  std::string targets;
  for (const compiled_entry& entry : file.entries) append(targets, {name_of(entry.target), " "});
  CHECK(targets == "compute_75 compute_100f sm_80 sm_86 sm_90 ");
  CHECK(kernel<void(float*, float)>(file, "block", 86).match.entry.target.number == 86);

  const std::size_t header = bytes.find(std::string("\0\1\1\1", 4), 16);
  put_number(bytes, header + u32_at(bytes, header + 20), 4, 1000);
  check_says(refusal_of(bytes), "list of concatenated images");
}

TEST_CASE("with no decompressor, an image gives its architecture and names the missing library") {
  const gantry_test::without_decompressors lacking;
  const compiled_file file = load("compressed.fatbin");
  REQUIRE(file.images.size() == 2);
  CHECK(name_of(file.images[0].target) == "sm_90");
  CHECK(name_of(file.images[1].target) == "compute_90");
  CHECK(file.entries.empty());
  const bool is_lz4 = (u64_at(input("compressed.fatbin"), first_image + 40) & 0x2000) != 0;
  check_refused(kernel<void()>(file, "no_parameters"), errc::unreadable_code,
                text({is_lz4 ? "liblz4" : "libzstd", ".so.1 is not installed"}));
  CHECK(check_architecture(file, 120).ok());
  CHECK(check_architecture(file, 86).code() == errc::wrong_architecture);
}

TEST_CASE("unread PTX beside its own cubin does not make a miss uncertain") {
  const gantry_test::without_decompressors lacking;
  const compiled_file file = load("default.fatbin");
  check_refused(kernel<void()>(file, "axpi"), errc::name_not_found, "near names: axpy");
  check_refused(kernel<void()>(file, "no_parameters", 120), errc::unreadable_code, "compute_90");
}

TEST_CASE("an image that would expand past a limit is left to the driver") {
  std::string bytes = input("compressed.fatbin");
  put_number(bytes, first_image + 56, 8, max_expanded_image + 1);
  CHECK(std::string(parsed(bytes).images[0].obstacle) == "would expand past the limit of 1 GiB");
  put_number(bytes, first_image + 56, 8, max_expanded_image);
  check_says(std::string(parsed(bytes).images[0].obstacle), "256 times the file");
}

TEST_CASE("an image that does not expand to the size in its header is refused") {
  for (const std::string& name : words_in(COMPRESSED)) {
    if (name == "default.fatbin") continue;  // Its first image is not compressed.
    const std::string whole = input(name);
    const std::uint64_t size = u64_at(whole, first_image + 56);
    for (const std::uint64_t wrong : {std::uint64_t{0}, size - 1, size + 1}) {
      std::string bytes = whole;
      put_number(bytes, first_image + 56, 8, wrong);
      check_says(refusal_of(bytes), "image for sm_90 that is corrupt: its compressed data");
    }
  }
}

}  // namespace binary_test
