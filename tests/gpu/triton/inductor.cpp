// A kernel that torch.compile generated, launched from C++.
#include <sys/wait.h>

#include <fstream>

#include "support.hpp"

namespace gantry_test {
namespace {

template <class T>
std::vector<T> saved(const fs::path& file) {
  std::vector<T> values(fs::file_size(file) / sizeof(T));
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()),
            static_cast<std::streamsize>(fs::file_size(file)));
  return values;
}

}  // namespace

TEST_CASE_FIXTURE(with_stream, "a kernel from Inductor's cache matches PyTorch") {
  std::string name = (fs::temp_directory_path() / "gantry-inductor-XXXXXX").string();
  REQUIRE(mkdtemp(name.data()) != nullptr);
  const fs::path folder = name;
  // The paths travel in the environment, so that the shell never reads them.
  setenv("INDUCTOR_FOLDER", name.c_str(), 1);
  setenv("INDUCTOR_SCRIPT", INDUCTOR_SCRIPT, 0);
  // NOLINTNEXTLINE(bugprone-command-processor)
  const int waited = std::system("python3 \"$INDUCTOR_SCRIPT\"");
  if (WEXITSTATUS(waited) == 78 || WEXITSTATUS(waited) == 127) {
    fs::remove_all(folder);
    return skip("needs python3 with PyTorch and Triton");
  }
  REQUIRE(waited == 0);

  std::string key;
  int x = 0, y = 0, tile_x = 0, tile_y = 0;
  std::ifstream(folder / "launch") >> key >> x >> y >> tile_x >> tile_y;
  REQUIRE(tile_y != 0);
  using namespace kernels;
  using generated = signature<in<"in_ptr0", bfloat>, in<"in_ptr1", float>, out<"out_ptr0", float>,
                              scalar<"ynumel", int>, scalar<"xnumel", int>>;
  const std::vector<float> expected = saved<float>(folder / "dst");
  const auto src = to_device(saved<bfloat>(folder / "src"));
  const auto bias = to_device(saved<float>(folder / "bias"));
  gantry::device_buffer<float> dst(expected.size());
  const auto kernel = load<generated>(folder / "triton" / key);
  kernel(on, gantry::cover({x, y}, {tile_x, tile_y}), src, bias, dst, y, x);
  CHECK(expected.size() == 300 * 200);
  CHECK(to_host(dst) == expected);
  CHECK(kernel.evidence() == gantry::evidence_level::types);
  fs::remove_all(folder);
}

}  // namespace gantry_test
