// What `kernel_module` and `bind` hold, on which other launchers of compiled kernels build.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/impl/load/origin.hpp>
#include <gantry/loader/kernel_module.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A checked file, and the driver's copy of each part that some kernel has needed.
struct module_code final : resource {
  /// The driver waits for the library's launches to end. While the process exits it may refuse, and
  /// then there is nothing left to free.
  __attribute__((cold)) ~module_code() override {
    for (CUlibrary library : libraries) {
      if (library == nullptr) continue;
      release_held_launches();
      const relaxed_capture relaxed(driver());
      static_cast<void>(driver().unload_library(library));
    }
    delete[] image;
  }

  compiled_file file;     ///< its `code` is `image`
  char* image = nullptr;  ///< owned, and followed by the NUL that ends PTX
  code_origin origin;
  std::string compiler;  ///< one that ran before CUDA's, and that the image does not name
  std::string ptx;       ///< that a cubin was compiled from, if it came with that

  mutex driver_mutex;                ///< guards all that follows
  std::vector<CUlibrary> libraries;  ///< one for each of the file's parts; null until it is loaded
  /// The driver compiles PTX when a device first needs it, so its log outlives the load.
  char jit_log[4096] = {};
  CUjit_option jit_options[2] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* jit_values[2] = {};
};

inline module_code& code_of(const shared<resource>& module) {
  return static_cast<module_code&>(*module);
}

/// One kernel of a module, which it keeps loaded. A launcher with more state derives from it.
struct bound_kernel : resource, kernel {
  bound_kernel() : kernel{} {}
  ~bound_kernel() override {
    placements.clear();
    delete checked.load();
  }

  shared<module_code> module;
  const signature_description* signature = nullptr;
  std::string asked_name;
  /// With an empty symbol if neither the file nor the driver could be asked yet.
  compiled_entry entry;
  evidence_level evidence = evidence_level::none;
};

/// Makes `bound` launchable. `signature` lists what the driver receives, hidden parameters
/// included, and must outlive `bound`. It calls CUDA only if the file cannot show the kernel.
status bind_kernel(module_code& module, std::string_view name,
                   const signature_description& signature, evidence_level minimum,
                   std::source_location where, bound_kernel& bound);

}  // namespace detail
GANTRY_DETAIL_END
