// Triton cache entries, in the form in which the other compiled files are listed.
#include <gantry/triton/entry.hpp>

#include "inspect.hpp"

namespace gantry_tool {

bool is_cubin_without_metadata(const std::string& path) {
  std::error_code problem;
  return path.ends_with(".cubin") && std::filesystem::is_regular_file(path, problem) &&
         !entry_file(entry_stem(path).string() + ".json", {}).exists();
}

gantry::status read_triton(const std::string& path, compiled_file& file, triton_facts& facts) {
  triton_entry entry;
  gantry::status outcome = read_triton_entry(path, entry);
  if (!outcome.ok()) return outcome;
  facts = {entry.kernel, entry.version, entry.cubin};
  file = entry.code;
  file.images[0].entry_count = 1;
  file.entries.resize(1);
  compiled_entry& kernel = file.entries[0] = compiled_form(entry.kernel);
  kernel.target = file.images[0].target;
  kernel.block = {32 * entry.kernel.warps, 1, 1};
  const auto [x, y, z] = entry.kernel.cluster;
  if (x * y * z != 1) kernel.cluster = {x, y, z};
  kernel.grid_counts_clusters = kernel.cluster.x != 0;
  return {};
}

}  // namespace gantry_tool
