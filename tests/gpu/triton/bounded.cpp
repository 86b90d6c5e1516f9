// Triton's kernels under the mode `bounds`.
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "support.hpp"

namespace gantry_test {

TEST_CASE_FIXTURE(with_stream, "bounds: a Triton kernel that is given too large a size is named") {
  if (!is_sm90()) return skip("needs sm_90");
  gantry::set_debug("bounds");
  const auto src = patterned<__half>(2048);
  gantry::device_buffer<__half> dst(2048);
  const gantry::device_span<__half> short_view(dst.data(), 1000);
  check_refused(load<void(const __half*, __half*, int)>(fixture("3.6.0/negate"))
                    .try_call(on, 2, src, short_view, 2000),
                gantry::errc::out_of_bounds, "wrote element 1000 of argument 2, which holds 1000");
}

TEST_CASE_FIXTURE(with_stream, "bounds: metadata that gives too little shared memory is named") {
  if (!is_sm90()) return skip("needs sm_90");
  const fs::path copy = fs::temp_directory_path() / ("gantry bounds " + std::to_string(getpid()));
  fs::copy(fixture("3.6.0/bias_transpose_large"), copy);
  std::stringstream metadata;
  metadata << std::ifstream(copy / "bias_transpose.json").rdbuf();
  std::string edited = metadata.str();
  std::ofstream(copy / "bias_transpose.json") << edited.replace(edited.find(": 8192"), 6, ": 6144");
  const auto kernel = load<kernels::bias_transpose>(copy);
  fs::remove_all(copy);

  gantry::set_debug("bounds");
  const auto src = patterned<bfloat>(64 * 64);
  const auto bias = patterned<float>(64);
  gantry::device_buffer<bfloat> dst(64 * 64);
  check_refused(kernel.try_call(on, 1, src, bias, dst, 64, 64), gantry::errc::out_of_bounds,
                "of the dynamic shared memory, which holds 6144");
}

}  // namespace gantry_test
