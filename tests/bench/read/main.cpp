// Times reading a file and finding one kernel in it, and measures the heap that takes. Then the
// same for rewriting a kernel, as the mode `bounds` does.
// usage: bench.read SMALL LARGE [SMALL LARGE...], where LARGE has ten times the kernels.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <gantry/bounds/rewrite.hpp>
#include <gantry/impl/binary/binary.hpp>
#include <gantry/signature/describe.hpp>
#include <vector>

namespace {

using namespace gantry::detail;

constexpr double allowed_ratio = 12;
constexpr int rounds = 41;

std::size_t heap_now = 0;
std::size_t heap_peak = 0;

struct cost {
  double milliseconds = 0;
  double heap_megabytes = 0;
};

void read_and_find(const std::string& path) {
  mapped_file mapping;
  compiled_file file;
  entry_match match;
  const entry_request request{"ops::scale<999>",
                              &description_of<void(float*, const float*, float, int)>};
  gantry::status outcome = mapping.open(path);
  if (outcome.ok()) outcome = read_compiled(mapping.bytes(), path, reading::device_code, file);
  if (outcome.ok()) outcome = find_entry(file, request, match);
  if (outcome.ok()) return;
  std::fprintf(stderr, "%s\n", outcome.message().c_str());
  std::exit(EXIT_FAILURE);
}

/// Each address depends on the one after it, which is the worst order for tracing.
std::string kernel_with(int accesses) {
  std::string ptx = text({".version 8.0 .target sm_90 .entry k(.param .u64 x) { .reg .pred %p; ",
                          ".reg .b64 %a<", accesses + 1, ">; top:\n"});
  for (int i = 0; i < accesses; ++i) {
    append(ptx, {"add.s64 %a", i, ", %a", i + 1, ", 4; st.global.u32 [%a", i, "], 0;\n"});
  }
  return ptx + text({"ld.param.u64 %a", accesses, ", [x]; @%p bra top; }"});
}

void rewrite(const std::string& ptx) {
  ptx_program program;
  test_plan plan;
  if (!parse_kernel(ptx, "k", program).empty()) std::abort();
  const value_flow flow(program);
  const rewrite_facts facts = {std::vector(flow.roots.size(), true),
                               std::vector<std::uint64_t>(program.names.size())};
  if (kernel_rewriter(program, flow, facts, plan).write().empty()) std::abort();
  if (plan.global.untraced != 0) std::abort();
}

using work = void(const std::string& input);

cost cost_of(work* run, const std::string& input) {
  const std::size_t heap_before = heap_now;
  heap_peak = heap_now;
  const auto start = std::chrono::steady_clock::now();
  run(input);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  return {elapsed.count(), static_cast<double>(heap_peak - heap_before) / 1e6};
}

cost median(std::vector<cost> costs) {
  std::ranges::sort(costs, {}, &cost::milliseconds);
  return costs[costs.size() / 2];
}

/// The two inputs take turns, so that a busy machine slows both alike.
void report(const char* name, work* run, const std::string& small_input,
            const std::string& large_input) {
  std::vector<cost> smalls, larges;
  for (int round = 0; round < rounds; ++round) {
    smalls.push_back(cost_of(run, small_input));
    larges.push_back(cost_of(run, large_input));
  }
  const cost small = median(smalls);
  const cost large = median(larges);
  const double time = large.milliseconds / small.milliseconds;
  const double heap = large.heap_megabytes / small.heap_megabytes;
  std::printf("%-12s %7.2f ms %7.2f MB\n", name, small.milliseconds, small.heap_megabytes);
  std::printf("%-12s %7.2f ms %7.2f MB   ratios %.1f and %.1f, of at most %.0f\n", "ten times",
              large.milliseconds, large.heap_megabytes, time, heap, allowed_ratio);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  heap_now += malloc_usable_size(block);
  heap_peak = std::max(heap_peak, heap_now);
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  heap_now -= malloc_usable_size(block);
  std::free(block);
}

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }

int main(int argc, char** argv) {
  if (argc < 3 || argc % 2 == 0) {
    std::fputs("usage: bench.read SMALL LARGE [SMALL LARGE...]\n", stderr);
    return 2;
  }
  for (int i = 1; i < argc; i += 2) report(argv[i], read_and_find, argv[i], argv[i + 1]);
  report("rewriting", rewrite, kernel_with(1000), kernel_with(10000));
}
