// What the driver says of a loaded module's kernels, in the form that the file readers give.
#pragma once

#include <gantry/impl/binary/match/near_names.hpp>
#include <gantry/impl/load/module_image.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t unknown_count = SIZE_MAX;

/// Fills an entry's parameters with their sizes. The driver gives a count only by refusing the
/// index past the last, which compute-sanitizer reports, so a `count` that is known is relied on.
GANTRY_DETAIL_COLD inline cuda_result query_parameters(CUkernel handle, std::size_t count,
                                                       compiled_entry& entry) {
  for (std::size_t i = 0; i < count && i < max_parameter_bytes; ++i) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const cuda_result outcome = driver().kernel_parameter(handle, i, &offset, &size);
    if (outcome.code == cudaErrorInvalidValue) break;
    if (outcome.failed()) return outcome;
    entry.parameters.emplace_back().size = static_cast<std::uint32_t>(size);
  }
  entry.has_parameters = true;
  entry.evidence = evidence_level::sizes;
  return {};
}

/// Lists every kernel of a part, with the parameters of those that `name` may mean. Requires the
/// module's lock.
GANTRY_DETAIL_COLD inline cuda_result query_kernels(module_code& module, std::uint32_t part,
                                                    std::string_view name, compiled_file& listed) {
  unsigned count = 0;
  cuda_result outcome = load_part(module, part);
  if (!outcome.failed()) outcome = driver().library_kernel_count(&count, module.libraries[part]);
  if (outcome.failed() || count == 0) return outcome;
  std::vector<CUkernel> handles;
  handles.resize(count);
  outcome = driver().library_kernels(handles.data(), count, module.libraries[part]);

  const std::string_view base = base_name(name);
  for (unsigned i = 0; i < count && !outcome.failed(); ++i) {
    const char* symbol = nullptr;
    outcome = driver().kernel_name(&symbol, handles[i]);
    if (outcome.failed()) break;
    compiled_entry& entry = listed.entries.emplace_back();
    entry.symbol = symbol;
    entry.part = part;
    if (!contains(entry.symbol, base)) continue;
    const compiled_entry typed = described(entry);
    if (typed.has_parameters) {
      outcome = query_parameters(handles[i], typed.parameters.size(), entry);
    } else if (entry.symbol == name || base_name(typed.name) == base) {
      outcome = query_parameters(handles[i], unknown_count, entry);
    }
  }
  return outcome;
}

/// `find_entry` for code that only the driver can read. The device's context is current.
GANTRY_DETAIL_COLD inline status find_in_driver(module_code& module, entry_request request,
                                                const device_facts& device, entry_match& match) {
  compiled_file listed;
  listed.label = module.file.label;
  const lock guard(module.driver_mutex);
  const compiled_image* asked = nullptr;
  for (const compiled_image& image : module.file.images) {
    if (image.readable || !runs_on(image.target, request.capability)) continue;
    if (module.file.parts[image.part].is_relocatable) continue;
    if (asked != nullptr && asked->part == image.part) continue;
    asked = &image;
    const cuda_result outcome = query_kernels(module, image.part, request.name, listed);
    if (outcome.failed()) {
      return image_failure(module, {request.name, request.where}, device, outcome);
    }
  }
  request.capability = 0;  // The driver has already chosen the image.
  return find_entry(listed, request, match);
}

/// `find_entry` for one device, whose context is current: in the file if possible.
GANTRY_DETAIL_COLD inline status find_on_device(module_code& module, entry_request request,
                                                const device_facts& device, entry_match& match) {
  request.capability = static_cast<std::uint32_t>(device.architecture());
  status found = check_architecture(module.file, request.capability, {request.name, request.where});
  if (found.ok()) found = find_entry(module.file, request, match);
  if (found.code() != errc::unreadable_code) return found;
  return find_in_driver(module, request, device, match);
}

}  // namespace detail
GANTRY_DETAIL_END
