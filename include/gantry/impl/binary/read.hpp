// Reads any compiled file, whatever its name says it is, and tells which GPUs it runs on.
#pragma once

#include <gantry/impl/binary/elf/archive.hpp>
#include <gantry/impl/binary/elf/fatbin.hpp>
#include <gantry/impl/binary/elf/host.hpp>
#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

constexpr std::string_view name_of(file_format format) {
  if (format == file_format::cubin) return "cubin";
  if (format == file_format::ptx) return "PTX";
  if (format == file_format::fatbin) return "fatbin";
  return format == file_format::host ? "host ELF" : "static library";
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
  } else if (is_archive(bytes)) {
    format = file_format::archive;
  } else if (wanted == reading::host_functions) {
    return "is not a shared library";
  } else if (bytes.starts_with("!<thin>")) {
    return "is a thin archive, which only names its object files; give one of those";
  } else {
    return "is not a cubin, a fatbin, PTX, a library, a program or an object file";
  }
  if (wanted != reading::host_functions || format == file_format::host) return {};
  if (format == file_format::archive) return "is a static library; link it into a shared one";
  return text({"is device code (", name_of(format), "), not a shared library"});
}

inline defect read_host_elf(std::string_view bytes, reading wanted, image_expander& expander,
                            compiled_file& file) {
  defect found = wanted != reading::device_code ? host_reader(bytes).read(file) : "";
  std::vector<embedded_fatbin> fatbins;
  if (found.empty() && wanted != reading::host_functions) found = list_fatbins(bytes, fatbins);
  for (const embedded_fatbin& fatbin : fatbins) {
    if (found.empty()) found = read_fatbin(fatbin, expander, file);
  }
  return found;
}

inline defect read_archive(std::string_view bytes, reading wanted, image_expander& expander,
                           compiled_file& file) {
  std::vector<archive_member> objects;
  if (defect found = list_objects(bytes, objects); !found.empty()) return found;
  for (const archive_member& object : objects) {
    const defect found = read_host_elf(object.bytes, wanted, expander, file);
    if (!found.empty()) return text({"has a member '", object.name, "' that ", found});
  }
  return {};
}

inline defect read_contents(std::string_view bytes, reading wanted, compiled_file& file) {
  if (defect found = identify(bytes, wanted, file.format); !found.empty()) return found;
  file.code = bytes;
  image_expander expander(bytes.size());
  if (file.is_host_code()) {
    defect found = is_archive(bytes) ? read_archive(bytes, wanted, expander, file)
                                     : read_host_elf(bytes, wanted, expander, file);
    if (!found.empty() || wanted != reading::device_code || !file.images.empty()) return found;
    return "is host code with no kernels in it";
  }
  if (file.format == file_format::fatbin) {
    defect found = take_fatbin(bytes, file.code);
    if (found.empty()) found = read_fatbin({file.code}, expander, file);
    if (found.empty() && bytes.find_first_not_of('\0') != std::string_view::npos) {
      return text({"has ", bytes.size(), " more bytes after its fatbin, which CUDA would ignore; ",
                   "load each fatbin from a file of its own"});
    }
    return found.empty() && file.images.empty() ? "is a fatbin with no images" : found;
  }
  compiled_image image;
  if (file.format == file_format::ptx) {
    image.format = image_format::ptx;
    file.code = ptx_text(bytes);
  }
  add_part(file.code, false, file);
  return read_image(bytes, image, file);
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status read_compiled(std::string_view bytes,
                                                           std::string_view label, reading wanted,
                                                           compiled_file& file,
                                                           std::source_location where) {
  compiled_file read;
  read.label = label;
  const defect found = read_contents(bytes, wanted, read);
  if (!found.empty()) {
    return fail(errc::invalid_file, {.where = where}, {"'", label, "' ", found});
  }
  file = std::move(read);
  return {};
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
