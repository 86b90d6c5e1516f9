// Binds a signature to a kernel of a module, and confirms it before the first launch in a context.
#pragma once

#include <gantry/impl/load/evidence.hpp>
#include <gantry/impl/load/module_query.hpp>
#include <gantry/impl/load/tile_kernel.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline std::string bound_kernel_name(const callee& self) {
  return static_cast<const bound_kernel&>(self).asked_name;
}

inline std::string_view bound_kernel_origin(const callee& self) {
  const module_code& module = *static_cast<const bound_kernel&>(self).module;
  // A module does not keep the host code around its kernels.
  if (module.file.is_host_code() && module.origin.has_file()) {
    return module.origin.of_file(module.file.label);
  }
  return module.origin.of_bytes(module.file.label, module.file.code, module.compiler);
}

GANTRY_DETAIL_COLD inline status find_bound(const kernel& self, const call& made,
                                            const device_facts& device, CUkernel& handle) {
  const auto& bound = static_cast<const bound_kernel&>(self);
  module_code& module = *bound.module;
  const subject about = {bound.asked_name, made.where};
  const std::string& name = bound.entry.symbol.empty() ? bound.asked_name : bound.entry.symbol;
  entry_match match;
  const status found =
      find_on_device(module, {.name = name, .signature = bound.signature}, device, match);
  if (!found.ok()) return restated(found, about.where, about.kernel);

  compiled_entry loaded;
  loaded.symbol = match.entry.symbol;
  loaded.name = match.entry.name;
  CUfunction function = nullptr;
  const lock guard(module.driver_mutex);
  const std::uint32_t part = match.entry.part;
  cuda_result outcome = load_part(module, part);
  if (!outcome.failed()) {
    outcome = driver().library_kernel(&handle, module.libraries[part], loaded.symbol.c_str());
  }
  // This may be what compiles PTX, so it happens while the log is locked.
  if (!outcome.failed()) outcome = driver().kernel_function(&function, handle);
  if (!outcome.failed()) outcome = query_parameters(handle, match.entry.parameters.size(), loaded);
  if (outcome.failed()) return image_failure(module, about, device, outcome);
  evidence_level confirmed = evidence_level::none;
  return verify(*bound.signature, loaded, module.file.label, about, confirmed);
}

/// Asks the driver for the current device. `unread` is why the file could not answer.
GANTRY_DETAIL_COLD inline status find_unread(module_code& module, const entry_request& request,
                                             const status& unread, entry_match& match) {
  const subject about = {request.name, request.where};
  stream_context context(driver());
  const device_facts* device = nullptr;
  cuda_result outcome = context.enter(nullptr);
  if (!outcome.failed()) outcome = find_current_device(driver(), device);
  if (!outcome.failed()) return find_on_device(module, request, *device, match);

  status failed = cuda_failure(about, outcome);
  if (failed.code() != errc::no_driver) return failed;
  return fail(errc::unreadable_code, about,
              {status_access::of(unread).reason, "; gantry ", status_access::of(failed).reason},
              outcome.code);
}

/// Takes what every image of the kernel requires, so that a recorder refuses it too. Where images
/// differ, each device's own limits still apply.
inline void adopt_requirements(bound_kernel& bound) {
  required_extents block = bound.entry.block;
  required_extents cluster = bound.entry.cluster;
  for (const compiled_entry& copy : bound.module->file.entries) {
    if (copy.hidden || copy.symbol != bound.entry.symbol) continue;
    if (copy.block != block) block = {};
    if (copy.cluster != cluster) cluster = {};
  }
  bound.grid_counts_clusters = bound.entry.grid_counts_clusters;
  if (bound.entry.is_tile) {
    bound.tile_threads = block.x != 0 ? static_cast<int>(block.x) : 1;
    bound.steps = &checking_tile;
  } else {
    bound.required_block = {block.x, block.y, block.z};
    bound.required_cluster = {cluster.x, cluster.y, cluster.z};
  }
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status bind_kernel(module_code& module, std::string_view name,
                                                         const signature_description& signature,
                                                         evidence_level minimum,
                                                         std::source_location where,
                                                         bound_kernel& bound) {
  const entry_request request = {.name = name, .signature = &signature, .where = where};
  entry_match match;
  status found = find_entry(module.file, request, match);
  if (found.code() == errc::unreadable_code) {
    found = minimum == evidence_level::none ? status() : find_unread(module, request, found, match);
  }
  if (!found.ok()) return found;
  if (match.evidence < minimum) {
    return refuse_evidence({name, where}, module.file.label, match.evidence, minimum,
                           "use PTX, which shows kinds, or a C++ name, which shows types");
  }
  bound.name = bound_kernel_name;
  bound.origin = bound_kernel_origin;
  bound.find_handle = find_bound;
  bound.module = shared(&module);
  bound.signature = bound.received = &signature;
  bound.asked_name = name;
  bound.entry = std::move(match.entry);
  bound.evidence = match.evidence;
  adopt_requirements(bound);
  return {};
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status bind_kernel(
    const shared<resource>& module, std::string_view name, const signature_description& signature,
    evidence_level minimum, std::source_location where, binding<kernel>& made) {
  const shared bound(new bound_kernel);
  status outcome = bind_kernel(code_of(module), name, signature, minimum, where, *bound);
  made = {bound.get(), shared<const resource>(bound.get()), bound->evidence};
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
