#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "workload.hpp"

void gantry_bench::add_cub(buffers& memory, std::vector<workload>& all) {
  constexpr int n = buffers::size / sizeof(unsigned) - 1001;
  const auto* in = reinterpret_cast<const unsigned*>(memory.first.data());
  const auto* bytes = reinterpret_cast<const unsigned char*>(memory.second.data());
  auto* out = reinterpret_cast<unsigned*>(memory.result.data());
  const auto add = [&](const char* name, auto algorithm) {
    all.push_back({name, [algorithm, scratch = memory.scratch.data()] {
                     std::size_t room = 2 * buffers::size;
                     if (algorithm(scratch, room) != cudaSuccess) std::abort();
                   }});
  };
  add("CUB sum", [=](void* scratch, std::size_t& room) {
    return cub::DeviceReduce::Sum(scratch, room, in, out, n);
  });
  add("CUB scan", [=](void* scratch, std::size_t& room) {
    return cub::DeviceScan::InclusiveSum(scratch, room, in, out, n);
  });
  add("CUB radix sort", [=](void* scratch, std::size_t& room) {
    return cub::DeviceRadixSort::SortKeys(scratch, room, in, out, n);
  });
  add("CUB unique", [=](void* scratch, std::size_t& room) {
    return cub::DeviceSelect::Unique(scratch, room, in, out, out + n, n);
  });
  add("CUB histogram", [=](void* scratch, std::size_t& room) {
    return cub::DeviceHistogram::HistogramEven(scratch, room, bytes, out, 257, 0, 256, 4 * n);
  });
}
