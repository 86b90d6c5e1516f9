// A module's image, from the caller's bytes to the driver and back out of it.
#pragma once

#include <gantry/impl/binary/ptx/reader.hpp>
#include <gantry/impl/body.hpp>
#include <gantry/impl/driver/failure.hpp>
#include <gantry/impl/load/module_code.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Copies the file's parts into `image`, leaving out the host code around them. Each starts at a
/// multiple of 8 bytes, as a fatbin's fields need and a static library does not ensure.
GANTRY_DETAIL_COLD inline bool keep_parts(module_code& code) {
  compiled_file& file = code.file;
  std::size_t room = 1;
  for (const code_part& part : file.parts) room += part.size + 7;
  code.image = new (std::nothrow) char[room];
  if (code.image == nullptr) return false;
  std::size_t end = 0;
  for (code_part& part : file.parts) {
    while (end % 8 != 0) code.image[end++] = '\0';
    file.bytes_of(part).copy(code.image + end, part.size);
    part.offset = end;
    end += part.size;
  }
  code.image[end] = '\0';
  file.code = {code.image, end};
  return true;
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status open_module(std::string_view bytes,
                                                         std::string_view label,
                                                         std::source_location where,
                                                         shared<resource>& opened) {
  const shared<module_code> made(new module_code);
  status read = read_compiled(bytes, label, reading::device_code, made->file, where);
  if (!read.ok()) return read;

  if (!keep_parts(*made)) {
    return fail(errc::unreadable_file, {.where = where},
                {"no memory is left to copy the code of '", label, "'"});
  }
  made->libraries.resize(made->file.parts.size());
  opened = shared<resource>(made.get());
  return {};
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status open_module_file(const std::string& path,
                                                              std::source_location where,
                                                              shared<resource>& opened) {
  mapped_file mapped;
  status found = mapped.open(path, where);
  if (found.ok()) {
    found = open_module(mapped.bytes(), path, where, opened);
    if (found.ok()) code_of(opened).origin.note_file(path);
    return found;
  }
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

/// Gives one part to the driver, once for all devices. Requires the module's lock.
GANTRY_DETAIL_COLD inline cuda_result load_part(module_code& code, std::uint32_t part) {
  if (code.libraries[part] != nullptr) return {};
  code.jit_log[0] = '\0';
  code.jit_values[0] = code.jit_log;
  code.jit_values[1] = reinterpret_cast<void*>(sizeof code.jit_log - 1);
  CUlibrary loaded = nullptr;
  const cuda_result outcome =
      driver().load_library(&loaded, code.file.bytes_of(code.file.parts[part]).data(),
                            code.jit_options, code.jit_values, 2, nullptr, nullptr, 0);
  if (!outcome.failed()) code.libraries[part] = loaded;
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
