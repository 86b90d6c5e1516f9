// One of 1,000 correct launches reads through a bad index, and CUDA says so at a later copy.
// The mode "marks" names that launch, and slows the others down only a little.
#include <cstdio>
#include <launch.hpp>
#include <random>
#include <vector>

__global__ void look_up(float* out, const float* table, const long long* indices, int step) {
  out[step] = table[indices[step]];
}

int main() try {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return std::puts("no GPU"), 77;
  gantry::set_debug("marks");  // Or run with GANTRY_DEBUG=marks.

  constexpr int steps = 1000;
  const unsigned planted = std::random_device()() % steps;
  std::vector<long long> host_indices(steps);
  host_indices[planted] = 1LL << 40;
  gantry::device_buffer<float> out(steps), table(16);
  gantry::device_buffer<long long> indices(steps);
  cudaMemcpy(indices.data(), host_indices.data(), steps * sizeof(long long), cudaMemcpyDefault);

  for (int step = 0; step < steps; ++step) {
    // A launch fails too if the fault has happened by then, and gives the same report.
    if (!gantry::launch<look_up>.try_call(gantry::legacy_stream, {1, 1}, out, table, indices, step).ok())
      break;
  }
  float first = 0;
  const std::string report =
      gantry::explain(cudaMemcpy(&first, out.data(), sizeof first, cudaMemcpyDefault));
  std::printf("%s\nThe bad index was planted at step %u.\n", report.c_str(), planted);

  const bool is_named =
      report.starts_with("gantry: look_up: was in flight when the GPU faulted") &&
      report.find("argument 4 = " + std::to_string(planted) + "\n") != std::string::npos;
  return is_named ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
