// Times each workload plainly, with the mode `bounds` and under compute-sanitizer, and fails if the
// mode changes a result. The log on standard error says what was traced, and how long that took.
#include <random>

#include "bench/timing.hpp"
#include "support/triton_signatures.hpp"
#include "workload.hpp"

namespace {

using namespace gantry_bench;
using namespace gantry_test::kernels;

void add_triton(buffers& memory, std::vector<workload>& all) {
  constexpr int n = 4096 + 16;
  const auto* a = reinterpret_cast<const bfloat*>(memory.first.data());
  const auto* b = reinterpret_cast<const bfloat*>(memory.second.data());
  auto* c = reinterpret_cast<bfloat*>(memory.result.data());
  const auto product = gantry::triton::load<matmul<bfloat>>(fixture("3.6.0/matmul"));
  all.push_back({"Triton matmul", [=] {
                   product(gantry::legacy_stream, gantry::cover({n, n}, {128, 128}), a, b, c, n, n,
                           n);
                 }});
  const auto transpose =
      gantry::triton::load<bias_transpose>(fixture("3.6.0/bias_transpose_large"));
  all.push_back({"Triton transpose", [=] {
                   transpose(gantry::legacy_stream, gantry::cover({2 * n, 2 * n}, {64, 64}), a,
                             reinterpret_cast<const float*>(b), c, 2 * n, 2 * n);
                 }});
}

/// Of the call and a wait for it, as the mode waits too.
double milliseconds(const std::function<void()>& run, int rounds) {
  std::vector<double> times;
  for (int round = 0; round <= rounds; ++round) {
    times.push_back(nanoseconds([&] { run(), gantry::synchronize(gantry::legacy_stream); }) / 1e6);
  }
  return median({times.begin() + 1, times.end()});
}

std::vector<char> result_of(const workload& work, buffers& memory) {
  std::vector<char> result(buffers::size);
  cudaMemset(memory.result.data(), 0, buffers::size);
  work.run();
  cudaMemcpy(result.data(), memory.result.data(), buffers::size, cudaMemcpyDefault);
  return result;
}

std::vector<double> sanitized_times() {
  setenv("BENCH_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  const char* command = R"(compute-sanitizer "$BENCH_PROGRAM" plain)";
  std::FILE* child = popen(command, "r");  // NOLINT(bugprone-command-processor)
  std::vector<double> times;
  for (char line[4096]; std::fgets(line, sizeof line, child) != nullptr;) {
    const bool is_sanitizers = line[0] == '=';
    if (is_sanitizers) std::fputs(line, stderr);
    if (!is_sanitizers) times.push_back(std::strtod(line, nullptr));
  }
  pclose(child);
  return times;
}

void compare_graphs(buffers& memory) {
  constexpr int kernels = 100;
  const auto tiny = gantry::triton::load<negate>(fixture("3.9.0/negate_any"));
  const gantry::device_span<__half> data(reinterpret_cast<__half*>(memory.result.data()), 64);
  std::vector<path> paths;
  for (const char* modes : {"", "marks"}) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    gantry::set_debug(modes);
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < kernels; ++i) tiny(gantry::per_thread_stream, 1, data, data, 64);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    if (cudaGraphInstantiate(&runnable, graph) != cudaSuccess) std::abort();
    const auto run = [runnable] {
      cudaGraphLaunch(runnable, cudaStreamPerThread);
      gantry::synchronize(gantry::per_thread_stream);
    };
    paths.emplace_back(paths.empty() ? "unmarked" : "marked", run, paths.empty() ? 0 : 4.5);
  }
  compare("A graph of 100 tiny kernels, and a wait", paths, [] {}, 9);
}

}  // namespace

int main(int argc, char**) {
  buffers memory;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::uint32_t> words(buffers::size / 4);
  for (auto* input : {&memory.first, &memory.second}) {
    for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random()) & 0xb7ffb7ff;
    cudaMemcpy(input->data(), words.data(), buffers::size, cudaMemcpyDefault);
  }
  std::vector<workload> all;
  add_cub(memory, all);
  add_cutlass(memory, all);
  add_triton(memory, all);
  if (argc > 1) {
    for (const workload& work : all) std::printf("%f\n", milliseconds(work.run, 1));
    return 0;
  }

  std::vector<double> sanitized = sanitized_times();
  sanitized.resize(all.size());
  bool is_same = true;
  std::printf("%-20s %9s %22s %18s\n", "", "plain", "bounds (target 2.5)", "compute-sanitizer");
  for (std::size_t i = 0; i < all.size(); ++i) {
    gantry::set_debug("");
    const std::vector<char> expected = result_of(all[i], memory);
    const double plain = milliseconds(all[i].run, 21);
    gantry::set_debug("bounds,log");
    const bool agrees = result_of(all[i], memory) == expected;
    gantry::set_debug("bounds");
    std::printf("%-20s %6.3f ms %22.2f %18.1f%s\n", all[i].name, plain,
                milliseconds(all[i].run, 21) / plain, sanitized[i] / plain,
                agrees ? "" : "  ANOTHER RESULT");
    is_same = is_same && agrees;
  }
  compare_graphs(memory);
  return is_same ? EXIT_SUCCESS : EXIT_FAILURE;
}
