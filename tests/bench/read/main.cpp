// Times reading a file and finding one kernel in it, and measures the heap that takes.
// usage: bench.read SMALL LARGE [SMALL LARGE...], where LARGE has ten times the kernels.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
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

cost read_and_find(const char* path) {
  const std::size_t heap_before = heap_now;
  heap_peak = heap_now;
  const auto start = std::chrono::steady_clock::now();
  {
    mapped_file mapping;
    compiled_file file;
    entry_match match;
    const entry_request request{"ops::scale<999>",
                                &description_of<void(float*, const float*, float, int)>};
    gantry::status outcome = mapping.open(path);
    if (outcome.ok()) outcome = read_compiled(mapping.bytes(), path, reading::device_code, file);
    if (outcome.ok()) outcome = find_entry(file, request, match);
    if (!outcome.ok()) {
      std::fprintf(stderr, "%s\n", outcome.message().c_str());
      std::exit(EXIT_FAILURE);
    }
  }
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  return {elapsed.count(), static_cast<double>(heap_peak - heap_before) / 1e6};
}

cost median(std::vector<cost> costs) {
  std::ranges::sort(costs, {}, &cost::milliseconds);
  return costs[costs.size() / 2];
}

/// The two files take turns, so that a busy machine slows both alike.
void report(const char* small_path, const char* large_path) {
  std::vector<cost> smalls, larges;
  for (int round = 0; round < rounds; ++round) {
    smalls.push_back(read_and_find(small_path));
    larges.push_back(read_and_find(large_path));
  }
  const cost small = median(smalls);
  const cost large = median(larges);
  const double time = large.milliseconds / small.milliseconds;
  const double heap = large.heap_megabytes / small.heap_megabytes;
  std::printf("%-12s %7.2f ms %7.2f MB\n", small_path, small.milliseconds, small.heap_megabytes);
  std::printf("%-12s %7.2f ms %7.2f MB   ratios %.1f and %.1f, of at most %.0f\n", large_path,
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
  for (int i = 1; i < argc; i += 2) report(argv[i], argv[i + 1]);
}
