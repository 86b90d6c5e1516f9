// `gantry inspect`: the JSON form. docs/reference/inspect.md lists its keys.
#include <nlohmann/json.hpp>

#include "inspect.hpp"

namespace gantry_tool {
namespace {

using json = nlohmann::ordered_json;

json or_null(const std::string& words) { return words.empty() ? json() : json(words); }
json or_null(std::uint32_t number) { return number == 0 ? json() : json(number); }
json or_null(required_extents extents) {
  return extents.x == 0 ? json() : json::array({extents.x, extents.y, extents.z});
}

json parameter_json(const compiled_parameter& parameter) {
  constexpr const char* kinds[] = {"", "integer", "floating", "pointer", "bytes"};
  json made;
  made["size"] = or_null(parameter.size);
  made["kind"] = or_null(kinds[static_cast<int>(parameter.kind)]);
  made["type"] = or_null(parameter.type.spelling);
  made["name"] = or_null(parameter.name);
  made["role"] = or_null(parameter.has_role ? word_for(parameter.what) : "");
  made["contracts"] = or_null(parameter.contracts);
  for (const compiled_parameter& field : parameter.fields) {
    made["fields"].push_back(parameter_json(field));
    made["fields"].back()["offset"] = field.offset < 0 ? json() : json(field.offset);
  }
  return made;
}

json entry_json(const compiled_entry& entry) {
  json made;
  made["name"] = entry.name;
  made["symbol"] = entry.symbol;
  made["evidence"] = std::string(name_of(entry.evidence));
  made["parameters"] = entry.has_parameters ? json::array() : json();
  for (const compiled_parameter& parameter : entry.parameters) {
    made["parameters"].push_back(parameter_json(parameter));
  }
  if (entry.kind == entry_kind::kernel) {
    made["block"] = or_null(entry.block);
    made["max_threads"] = or_null(entry.max_threads);
    made["cluster"] = or_null(entry.cluster);
    made["needs_cluster"] = entry.needs_cluster;
    made["grid_counts_clusters"] = entry.grid_counts_clusters;
  } else {
    made["result"] = or_null(entry.result.type.spelling);
    made["record"] = entry.has_record;
    made["hidden"] = entry.hidden;
    if (!entry.expects.empty()) made["expects"] = entry.expects;
  }
  return made;
}

json triton_json(const triton_facts& facts) {
  json made;
  made["version"] = or_null(facts.version);
  made["warps"] = facts.kernel.warps;
  made["shared_bytes"] = facts.kernel.shared_bytes;
  made["cooperative"] = facts.kernel.cooperative;
  made["dependent"] = facts.kernel.dependent;
  made["hidden"] = json::array();
  for (const gantry::triton::scratch& memory : facts.kernel.hidden) {
    made["hidden"].push_back({{"size", memory.size}, {"alignment", memory.alignment}});
  }
  return made;
}

}  // namespace

void print_json(const listing& selected) {
  constexpr const char* formats[] = {"cubin", "ptx", "fatbin", "host", "archive"};
  json whole;
  whole["file"] = selected.file.label;
  whole["format"] = formats[static_cast<int>(selected.file.format)];
  whole["triton"] = selected.triton != nullptr ? triton_json(*selected.triton) : json();
  whole["functions"] = json::array();
  selected.for_each_function(
      [&](const compiled_entry& entry) { whole["functions"].push_back(entry_json(entry)); });
  whole["images"] = json::array();
  for (const compiled_image& image : selected.file.images) {
    if (!selected.selects(image)) continue;
    json made;
    made["architecture"] = name_of(image.target);
    made["format"] = word_for(image.format);
    made["compressed"] = image.compressed;
    made["kernels"] = image.readable ? json::array() : json();
    selected.for_each_kernel(
        image, [&](const compiled_entry& entry) { made["kernels"].push_back(entry_json(entry)); });
    whole["images"].push_back(std::move(made));
  }
  // A symbol or a path need not be UTF-8.
  std::puts(whole.dump(2, ' ', true, json::error_handler_t::replace).c_str());
}

}  // namespace gantry_tool
