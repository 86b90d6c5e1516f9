// A module's image, from the caller's bytes to the driver and back out of it.
#pragma once

#include <gantry/impl/binary/ptx/reader.hpp>
#include <gantry/impl/body.hpp>
#include <gantry/impl/driver/failure.hpp>
#include <gantry/impl/load/module_code.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status open_module(std::string_view bytes,
                                                         std::string_view label,
                                                         std::source_location where,
                                                         shared<resource>& opened) {
  const shared<module_code> made(new module_code);
  status read = read_compiled(bytes, label, reading::device_code, made->file, where);
  if (!read.ok()) return read;

  const std::string_view code = made->file.code;
  made->image = new (std::nothrow) char[code.size() + 1];
  if (made->image == nullptr) {
    return fail(errc::unreadable_file, {.where = where},
                {"no memory is left to copy the ", code.size(), " bytes of '", label, "'"});
  }
  made->image[code.copy(made->image, code.size())] = '\0';
  made->file.code = {made->image, code.size()};
  opened = shared<resource>(made.get());
  return {};
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status open_module_file(const std::string& path,
                                                              std::source_location where,
                                                              shared<resource>& opened) {
  mapped_file mapped;
  status found = mapped.open(path, where);
  if (found.ok()) return open_module(mapped.bytes(), path, where, opened);
  if (!is_ptx(path)) return found;
  return fail(errc::unreadable_file, {.where = where},
              {"a string names a file, but this one is PTX; pass its .data() and .size()"});
}

/// Words a failure of any call that may load or compile the image. Requires the module's lock.
GANTRY_DETAIL_COLD inline status image_failure(const module_code& module, const subject& about,
                                               const device_facts& device, cuda_result failed) {
  const std::string& label = module.file.label;
  switch (failed.code) {
    case cudaErrorNoKernelImageForDevice:
      return fail(errc::wrong_architecture, about,
                  {"the driver finds no code in '", label, "' for device ", device.ordinal,
                   "; rebuild it with -arch=sm_", device.architecture()},
                  failed.code);
    case cudaErrorInvalidPtx:
    case cudaErrorInvalidKernelImage:
    case cudaErrorInvalidSource:
    case cudaErrorSharedObjectSymbolNotFound:
    case cudaErrorUnsupportedPtxVersion: {
      const bool is_too_new = failed.code == cudaErrorUnsupportedPtxVersion;
      std::string_view log = module.jit_log;
      while (log.ends_with('\n')) log.remove_suffix(1);
      return fail(
          is_too_new ? errc::unsupported : errc::invalid_file, about,
          {"the driver rejects '", label, "': ", cudaGetErrorString(failed.code),
           is_too_new ? "; update the driver, or build a cubin" : "", log.empty() ? "" : "\n", log},
          failed.code);
    }
    default:
      return cuda_failure(about, failed);
  }
}

/// Gives the image to the driver, once for all devices. Requires the module's lock.
GANTRY_DETAIL_COLD inline cuda_result load_image(module_code& code) {
  if (code.library != nullptr) return {};
  code.jit_log[0] = '\0';
  code.jit_values[0] = code.jit_log;
  code.jit_values[1] = reinterpret_cast<void*>(sizeof code.jit_log - 1);
  CUlibrary loaded = nullptr;
  const cuda_result outcome = driver().load_library(&loaded, code.image, code.jit_options,
                                                    code.jit_values, 2, nullptr, nullptr, 0);
  if (!outcome.failed()) code.library = loaded;
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
