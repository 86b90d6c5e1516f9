// Launches kernels from Triton's cache, or from PyTorch Inductor's. Needs nlohmann-json.
#pragma once

#include <gantry/triton/launcher.hpp>

// The reader is host code, and leaving it out of nvcc's device passes saves compile time.
#ifndef __CUDA_ARCH__
#include <gantry/triton/entry.hpp>
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

/// One path, several in braces, or a container of them.
struct entry_paths {
  template <std::convertible_to<file_path> Path>
  entry_paths(const Path& path) : all{file_path(path).text} {}
  entry_paths(std::initializer_list<file_path> paths) {
    for (const file_path& path : paths) all.push_back(path.text);
  }
  template <class Paths>
    requires(!std::convertible_to<Paths, file_path> &&
             requires(const Paths& paths) { file_path(*std::begin(paths)); })
  entry_paths(const Paths& paths) {
    for (const auto& path : paths) all.push_back(file_path(path).text);
  }

  std::vector<std::string> all;
};

/// It points into itself, so it stays where it is made.
struct loaded_entries {
  std::vector<triton::specialisation> all;
  std::vector<std::string> labels, cubins, ptx;
};

status load_entries(const entry_paths& paths, std::source_location where, loaded_entries& loaded);

#ifndef __CUDA_ARCH__
GANTRY_DETAIL_COLD inline status load_entries(const entry_paths& paths, std::source_location where,
                                              loaded_entries& loaded) {
  loaded.cubins.reserve(paths.all.size());
  for (const std::string& path : paths.all) {
    triton_entry entry;
    status outcome = read_triton_entry(path, entry, where);
    if (!outcome.ok()) return outcome;
    const std::string& cubin = loaded.cubins.emplace_back(std::move(entry.cubin));
    loaded.all.push_back({entry.kernel, cubin, triton_seal(entry.kernel, cubin), entry.version});
    loaded.labels.push_back(entry.code.label);
    loaded.ptx.push_back(std::move(entry.ptx));
  }
  return {};
}
#endif

}  // namespace detail

namespace triton {

/// The non-throwing form of `load`.
template <class Signature>
result<launcher<Signature>> try_load(const detail::entry_paths& paths,
                                     std::source_location where = std::source_location::current()) {
  detail::loaded_entries loaded;
  status outcome = detail::load_entries(paths, where, loaded);
  if (!outcome.ok()) return outcome;
  return detail::triton_launcher<Signature>(loaded.all, loaded.labels, where, loaded.ptx);
}

/// The launcher of a cache entry, named by its folder, its JSON or its cubin; or of several
/// specialisations of one kernel, in braces or a container. Needs no GPU.
template <class Signature>
GANTRY_DETAIL_THROWS launcher<Signature> load(
    const detail::entry_paths& paths,
    std::source_location where = std::source_location::current()) {
  return triton::try_load<Signature>(paths, where).value();
}

}  // namespace triton
GANTRY_DETAIL_END
