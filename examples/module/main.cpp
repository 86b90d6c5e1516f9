// Loads a kernel from a file, and has its signature checked against the compiled code.
#include <cstdio>
#include <launch.hpp>
#include <vector>

using scale_signature =
    gantry::signature<gantry::inout<"y", float, gantry::shape<"n">>,
                      gantry::scalar<"factor", float>, gantry::scalar<"n", int>>;

int main() try {
  // Neither loading nor binding needs a GPU, so this mistake shows on any machine.
  const auto module = gantry::kernel_module::load(SCALE_PTX);
  const auto wrong = gantry::try_bind<void(float*, double, int)>(module, "scale");
  std::puts(wrong.message().c_str());
  if (wrong.ok()) return 1;

  const auto scale = gantry::bind<scale_signature>(module, "scale");

  constexpr int n = 1000;
  std::vector<float> values(n, 2.0f);
  gantry::device_buffer<float> y(n);
  cudaMemcpy(y.data(), values.data(), n * sizeof(float), cudaMemcpyDefault);
  scale(gantry::legacy_stream, gantry::cover(n, 256), y, 1.5f, n);
  cudaMemcpy(values.data(), y.data(), n * sizeof(float), cudaMemcpyDefault);

  const bool is_right = values == std::vector<float>(n, 3.0f);
  std::puts(is_right ? "scale is correct" : "scale is WRONG");
  return is_right ? 0 : 1;
} catch (const gantry::error& failed) {
  std::puts(failed.what());
  return failed.code() == gantry::errc::no_driver ? 77 : 1;
}
