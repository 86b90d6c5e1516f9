// A stand-in for the CUDA driver, with two devices. It copies the behaviour measured on real
// hardware, including what the driver does not know and which launches it rejects.
#pragma once

#include <functional>
#include <gantry/impl/driver/device.hpp>
#include <launch.hpp>
#include <mutex>
#include <string>
#include <vector>

#include "support/fake_gpu.hpp"

namespace gantry_test {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"  // It holds a hidden type.
/// Replaces the driver table while it lives. Only one may exist at a time.
class fake_driver : public fake_gpu {
 public:
  gantry::detail::driver_table table{nullptr};

  /// Every call so far, by name.
  std::vector<std::string> calls;
  /// The index in `calls` of the one call that fails, and its code.
  std::size_t failing_call = SIZE_MAX;
  int failure_code = CUDA_ERROR_UNKNOWN;

  fake_driver() {
    instance() = this;
    thread() = {};
    gantry::detail::known_devices.clear();
    route<&fake_gpu::stream_context>(table.stream_context);
    route<&fake_gpu::stream_capture>(table.stream_capture);
    route<&fake_gpu::context_id>(table.context_id);
    route<&fake_gpu::current_context>(table.current_context);
    route<&fake_gpu::push_context>(table.push_context);
    route<&fake_gpu::pop_context>(table.pop_context);
    route<&fake_gpu::context_device>(table.context_device);
    route<&fake_gpu::context_resource>(table.context_resource);
    route<&fake_gpu::primary_state>(table.primary_state);
    route<&fake_gpu::retain_primary>(table.retain_primary);
    route<&fake_gpu::release_primary>(table.release_primary);
    route<&fake_gpu::synchronize_context>(table.synchronize_context);
    route<&fake_gpu::device_attribute>(table.device_attribute);
    route<&fake_gpu::pointer_attributes>(table.pointer_attributes);
    route<&fake_gpu::pin_host>(table.pin_host);
    route<&fake_gpu::kernel_function>(table.kernel_function);
    route<&fake_gpu::kernel_name>(table.kernel_name);
    route<&fake_gpu::function_attribute>(table.function_attribute);
    route<&fake_gpu::set_function_attribute>(table.set_function_attribute);
    route<&fake_gpu::resident_blocks>(table.resident_blocks);
    route<&fake_gpu::resident_clusters>(table.resident_clusters);
    route<&fake_gpu::largest_cluster>(table.largest_cluster);
    route<&fake_gpu::launch>(table.launch);
    route<&fake_gpu::find_kernel>(table.find_kernel);
    route<&fake_gpu::get_device>(table.get_device);
    route<&fake_gpu::set_device>(table.set_device);
    route<&fake_gpu::malloc>(table.allocate);
    route<&fake_gpu::free>(table.deallocate);
    table.pending_error.function = [] { return thread().pending; };
    table.take_error.function = [] { return std::exchange(thread().pending, cudaSuccess); };
    gantry::detail::active_driver.store(&table);
  }
  fake_driver(const fake_driver&) = delete;
  fake_driver& operator=(const fake_driver&) = delete;
  ~fake_driver() { gantry::detail::active_driver.store(nullptr); }

  int count(std::string_view name) const {
    int found = 0;
    for (const std::string& call : calls) found += call == name ? 1 : 0;
    return found;
  }

  static fake_driver*& instance() {
    static fake_driver* current = nullptr;
    return current;
  }

  /// Sends an entry to a member of `fake_gpu`, or to a function that takes one first.
  template <auto Behaviour, class Code, class... Args>
  static void route(gantry::detail::cuda_entry<Code(Args...)>& entry) {
    static const char* name = entry.name;
    entry.function = [](Args... args) {
      fake_driver& self = *instance();
      const std::scoped_lock guard(self.mutex_);
      const bool fails = self.calls.size() == self.failing_call;
      self.calls.emplace_back(name);
      const int code = fails ? self.failure_code : std::invoke(Behaviour, self, args...);
      if constexpr (std::is_same_v<Code, cudaError_t>) {
        if (code != 0) thread().pending = static_cast<cudaError_t>(code);
      }
      return static_cast<Code>(code);
    };
  }

 private:
  std::mutex mutex_;
};
#pragma GCC diagnostic pop

}  // namespace gantry_test
