// The stand-in driver, with the calls that load device code. It never reads an image: a test says
// which kernels the driver finds in one.
#pragma once

#include <cstring>
#include <list>

#include "support/fake_driver.hpp"

namespace gantry_test {

struct fake_loaded_kernel : fake_kernel {
  std::vector<std::size_t> sizes;
};

struct fake_library {
  const char* image;
  char* log;
};

class fake_loader : public fake_driver {
 public:
  /// What every library holds, by symbol.
  std::map<std::string, fake_loaded_kernel> contents;
  std::list<fake_library> libraries;
  /// If not empty, compiling fails with this log.
  std::string jit_error;
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

  fake_loader() {
    route<exchange_mode>(table.exchange_capture_mode);
    route<load>(table.load_library);
    route<unload>(table.unload_library);
    route<find>(table.library_kernel);
    route<count_kernels>(table.library_kernel_count);
    route<enumerate>(table.library_kernels);
    route<parameter>(table.kernel_parameter);
  }

  fake_loaded_kernel& add(const std::string& symbol, const std::vector<std::size_t>& sizes) {
    auto& [key, added] = *contents.try_emplace(symbol).first;
    added.symbol = key.c_str();
    added.sizes = sizes;
    return added;
  }

 private:
  static fake_loader& self(fake_driver& gpu) { return static_cast<fake_loader&>(gpu); }

  static int exchange_mode(fake_driver& gpu, CUstreamCaptureMode* mode) {
    std::swap(*mode, self(gpu).capture_mode);
    return 0;
  }
  // NOLINTBEGIN(readability-non-const-parameter): the driver's own prototypes
  static int load(fake_driver& gpu, CUlibrary* out, const void* image, CUjit_option* options,
                  void** values, unsigned count, CUlibraryOption*, void**, unsigned) {
    fake_library made = {static_cast<const char*>(image), nullptr};
    for (unsigned i = 0; i < count; ++i) {
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER) made.log = static_cast<char*>(values[i]);
    }
    *out = reinterpret_cast<CUlibrary>(&self(gpu).libraries.emplace_back(made));
    return 0;
  }
  // NOLINTEND(readability-non-const-parameter)
  static int unload(fake_driver& gpu, CUlibrary handle) {
    const auto is_it = [&](const fake_library& each) {
      return &each == reinterpret_cast<fake_library*>(handle);
    };
    return self(gpu).libraries.remove_if(is_it) == 1 ? 0 : CUDA_ERROR_INVALID_HANDLE;
  }
  static int find(fake_driver& gpu, CUkernel* out, CUlibrary handle, const char* symbol) {
    if (const std::string& log = self(gpu).jit_error; !log.empty()) {
      std::memcpy(reinterpret_cast<fake_library*>(handle)->log, log.c_str(), log.size() + 1);
      return CUDA_ERROR_INVALID_PTX;
    }
    const auto found = self(gpu).contents.find(symbol);
    if (found == self(gpu).contents.end()) return CUDA_ERROR_NOT_FOUND;
    *out = reinterpret_cast<CUkernel>(&found->second);
    return 0;
  }
  static int count_kernels(fake_driver& gpu, unsigned* out, CUlibrary) {
    *out = static_cast<unsigned>(self(gpu).contents.size());
    return 0;
  }
  static int enumerate(fake_driver& gpu, CUkernel* out, unsigned, CUlibrary) {
    for (auto& each : self(gpu).contents) *out++ = reinterpret_cast<CUkernel>(&each.second);
    return 0;
  }
  static int parameter(fake_driver&, CUkernel handle, std::size_t index, std::size_t* offset,
                       std::size_t* size) {
    const std::vector<std::size_t>& sizes = reinterpret_cast<fake_loaded_kernel*>(handle)->sizes;
    if (index >= sizes.size()) return CUDA_ERROR_INVALID_VALUE;
    *offset = 0;
    *size = sizes[index];
    return 0;
  }
};

}  // namespace gantry_test
