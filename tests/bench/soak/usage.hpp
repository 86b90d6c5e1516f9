// What this process holds on the host and on the GPU.
#pragma once

#include <cuda_runtime_api.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <random>

namespace gantry_bench {

/// The MiB of each process on the GPU, as the driver accounts for them.
inline std::map<long, long> device_memory_by_process() {
  std::map<long, long> used;
  const char* command =
      "nvidia-smi --query-compute-apps=pid,used_memory --format=csv,noheader,nounits";
  std::FILE* rows = popen(command, "r");  // NOLINT(bugprone-command-processor): a fixed text
  if (rows == nullptr) return used;
  for (char row[128]; std::fgets(row, sizeof row, rows) != nullptr;) {
    char* comma = nullptr;
    const long process = std::strtol(row, &comma, 10);
    if (*comma == ',') used[process] = std::strtol(comma + 1, nullptr, 10);
  }
  pclose(rows);
  return used;
}

/// The driver's number for this process, which in a container may not be `getpid()`: the only one
/// whose memory follows an allocation of a random size. That also shows that the figure sees a
/// leak.
inline std::optional<long> find_own_process() {
  std::random_device chance;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const std::size_t mebibytes = 2 * (16 + std::size_t{chance()} % 128);
    std::map<long, long> before = device_memory_by_process();
    void* marker = nullptr;
    if (cudaMalloc(&marker, mebibytes << 20) != cudaSuccess) break;
    std::map<long, long> grown = device_memory_by_process();
    cudaFree(marker);
    std::erase_if(grown, [&](const auto& row) {
      return row.second - before[row.first] != static_cast<long>(mebibytes);
    });
    if (grown.size() == 1) return grown.begin()->first;
  }
  return std::nullopt;
}

struct usage {
  long heap_kibibytes, resident_kibibytes, device_mebibytes, files;
};

class usage_table {
 public:
  usage_table(const char* title, const char* unit) {
    std::printf("\n%s\n", title);
    if (!process_)
      std::puts("The driver gives no figure for this process: device is the whole GPU.");
    std::printf("%10s %12s %13s %11s %6s\n", unit, "heap, KiB", "resident, KiB", "device, MiB",
                "files");
  }

  usage add_row(long done) const {
    const long device = device_mebibytes();
    const struct mallinfo2 heap = mallinfo2();
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const long files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    const usage now = {static_cast<long>((heap.uordblks + heap.hblkhd) / 1024),
                       pages * getpagesize() / 1024, device, files};
    std::printf("%10ld %12ld %13ld %11ld %6ld\n", done, now.heap_kibibytes, now.resident_kibibytes,
                device, files);
    std::fflush(stdout);
    return now;
  }

 private:
  long device_mebibytes() const {
    if (process_) return device_memory_by_process()[*process_];
    std::size_t available = 0, total = 0;
    cudaMemGetInfo(&available, &total);
    return static_cast<long>((total - available) >> 20);
  }

  std::optional<long> process_ = find_own_process();
};

}  // namespace gantry_bench
