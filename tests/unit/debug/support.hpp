// A stand-in driver whose streams hold their work until a test lets it run.
#pragma once

#include <gantry/impl/debug/run.hpp>

#include "support/fake_loader.hpp"
#include "support/printed.hpp"
#include "support/stand_ins.hpp"

namespace gantry_test {

class queued_gpu : public fake_loader {
 public:
  queued_gpu() {
    route<write_value>(table.write_value);
    route<synchronize>(table.synchronize_stream);
    table.pinned_address.function = [](CUdeviceptr* out, void* host, unsigned) {
      *out = reinterpret_cast<CUdeviceptr>(host);
      return CUDA_SUCCESS;
    };
    on_launch = [this](void**) { add_work(launches.back().config.hStream); };
    kernel(negate);
    set_device(0);
  }
  ~queued_gpu() {
    static_cast<void>(gantry::try_set_debug(""));
    // Later cases of this process must not find these launches in flight.
    for (auto& [handle, queue] : queues_) run(handle, queue.size());
  }

  /// As a kernel does, whoever launched it. On a real driver too, that takes longer than a mark.
  void add_work(CUstream on) {
    queues_[on].push_back({});
    for (const auto start = gantry::detail::clock_nanoseconds();
         gantry::detail::clock_nanoseconds() - start < 1000;) {
    }
  }

  /// Finishes `many` of the stream's kernels, and stops inside the next.
  void run(CUstream on, std::size_t many) {
    for (auto& queue = queues_[on]; !queue.empty(); queue.pop_front()) {
      if (queue.front().address != nullptr) {
        *queue.front().address = queue.front().value;
      } else if (many-- == 0) {
        return;
      }
    }
  }

  std::size_t waiting_on(CUstream on) { return queues_[on].size(); }

  std::string fault() {
    sticky_error = cudaErrorIllegalAddress;
    return gantry::explain(cudaErrorIllegalAddress);
  }

  bool faults_in_next_kernel = false;

 private:
  struct step {
    std::uint32_t* address = nullptr;  ///< null for a kernel
    std::uint32_t value = 0;
  };

  static int write_value(fake_driver& gpu, CUstream on, CUdeviceptr at, cuuint32_t value,
                         unsigned) {
    static_cast<queued_gpu&>(gpu).queues_[on].push_back(
        {reinterpret_cast<std::uint32_t*>(at), value});
    return gpu.sticky_error;
  }
  static int synchronize(fake_driver& gpu, CUstream on) {
    auto& self = static_cast<queued_gpu&>(gpu);
    if (self.sticky_error == 0) self.run(on, self.faults_in_next_kernel ? 0 : SIZE_MAX);
    if (self.faults_in_next_kernel) self.sticky_error = cudaErrorIllegalAddress;
    return self.sticky_error;
  }

  std::map<CUstream, std::deque<step>> queues_;
};

struct with_queues {
  queued_gpu gpu;
  cudaStream_t on = gpu.stream();
  gantry::device_span<float> data{gpu.allocate(1 << 14), 1 << 14};

  /// A report tells these launches apart by `n`.
  gantry::status negate_first(int n, gantry::stream where) const {
    return gantry::launch<negate, negate_signature>.try_call(where, one_warp, data, data, n);
  }
};

}  // namespace gantry_test
