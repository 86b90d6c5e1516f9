// Reads any compiled file, whatever its name says it is, and tells which GPUs it runs on.
#pragma once

#include <gantry/impl/binary/elf/host.hpp>
#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr std::string_view name_of(file_format format) {
  if (format == file_format::cubin) return "cubin";
  if (format == file_format::ptx) return "PTX";
  return format == file_format::fatbin ? "fatbin" : "host ELF";
}

inline defect identify(std::string_view bytes, reading wanted, file_format& format) {
  if (bytes.empty()) return "is empty";
  if (bytes.size() > max_file_size) return text({"is larger than ", max_file_size >> 30, " GiB"});
  if (is_elf(bytes)) {
    if (bytes.size() < 64) return "is truncated: its ELF header is incomplete";
    format = is_cubin(bytes) ? file_format::cubin : file_format::host;
  } else if (is_fatbin(bytes)) {
    format = file_format::fatbin;
  } else if (is_ptx(bytes)) {
    format = file_format::ptx;
  } else if (bytes.starts_with("!<arch>")) {
    return "is a static library; link it into a shared one, or extract its object files";
  } else if (wanted == reading::everything) {
    return "is not a cubin, a fatbin, PTX or a shared library";
  } else {
    return wanted == reading::device_code ? "is not a cubin, a fatbin or PTX"
                                          : "is not a shared library";
  }
  if (wanted == reading::device_code && format == file_format::host) {
    return "is host code, not a cubin, a fatbin or PTX";
  }
  if (wanted == reading::host_functions && format != file_format::host) {
    return text({"is device code (", name_of(format), "), not a shared library"});
  }
  return {};
}

inline defect read_contents(std::string_view bytes, reading wanted, compiled_file& file) {
  if (defect found = identify(bytes, wanted, file.format); !found.empty()) return found;
  file.code = bytes;
  if (file.format == file_format::host) {
    return host_reader(bytes).read(file, wanted == reading::everything);
  }
  if (file.format == file_format::fatbin) {
    defect found = read_fatbin(bytes, file);
    if (found.empty() && bytes.find_first_not_of('\0') != std::string_view::npos) {
      return text({"has ", bytes.size(), " more bytes after its fatbin, which CUDA would ignore; ",
                   "load each fatbin from a file of its own"});
    }
    file.code.remove_suffix(bytes.size());
    return found.empty() && file.images.empty() ? "is a fatbin with no images" : found;
  }
  compiled_image image;
  if (file.format == file_format::ptx) {
    image.format = image_format::ptx;
    file.code = ptx_text(bytes);
  }
  return read_image(bytes, image, file);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status read_compiled(std::string_view bytes,
                                                           std::string_view label, reading wanted,
                                                           compiled_file& file,
                                                           std::source_location where) {
  file.label = label;
  file.images.clear();
  file.entries.clear();
  const defect found = read_contents(bytes, wanted, file);
  if (found.empty()) return {};
  file.code = {};
  file.images.clear();
  file.entries.clear();
  return fail(errc::invalid_file, {.where = where}, {"'", file.label, "' ", found});
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status check_architecture(const compiled_file& file,
                                                                std::uint32_t capability,
                                                                const subject& about) {
  const std::size_t most_characters = 200;
  std::string built_for;
  for (const compiled_image& image : file.images) {
    if (runs_on(image.target, capability)) return {};
    const std::string name = text({name_of(image.target), ", "});
    if (built_for.size() < most_characters && !contains(built_for, name)) built_for += name;
  }
  return fail(errc::wrong_architecture, about,
              {"'", file.label, "' has code for ", built_for.empty() ? "no GPU, " : "", built_for,
               "but the device is sm_", capability, "; rebuild it with -arch=sm_", capability});
}

}  // namespace detail
GANTRY_DETAIL_END
