// Reads a model's tensors and dimensions from its two generated files.
#pragma once

#include <gantry/aitemplate/folder/files.hpp>
#include <gantry/aitemplate/folder/fills.hpp>
#include <gantry/aitemplate/folder/product.hpp>
#include <map>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

template <class T>
using by_name = std::map<std::string, T, std::less<>>;

/// Why a folder is not understood. All is well if `reason` is empty.
struct folder_defect {
  std::string file, reason;
};

struct element_type {
  std::string_view enumerator, spelling;
  std::int64_t size;
};

inline constexpr element_type element_types[] = {
    {"kHalf", "__half", 2},       {"kFloat", "float", 4}, {"kInt", "std::int32_t", 4},
    {"kLong", "std::int64_t", 8}, {"kBool", "bool", 1},   {"kBFloat16", "__nv_bfloat16", 2}};

struct folder_tensor {
  /// `computed` is an intermediate result, and `folded` one that is computed from constants.
  enum class origin { input, output, unbound, bound, folded, computed };

  std::string name;
  origin from = origin::computed;
  const element_type* type = nullptr;
  std::optional<folder_shape> shape = {};
  std::int64_t bytes = 0;  ///< of a bound constant, which has no shape
  bool is_filled = false;  ///< an output that is written to its largest size, whatever the inputs
};

struct extent_range {
  std::int64_t least = 0, largest = 0;
};

struct folder_model {
  std::vector<folder_tensor> ports;  ///< inputs, outputs, unbound constants, then bound ones
  by_name<folder_tensor> tensors;    ///< by the variable that points to each
  by_name<std::string> roots;        ///< for each view, the tensor whose memory it shares
  by_name<product> dimensions;       ///< each is a number, or else itself
  by_name<extent_range> ranges;      ///< of the dynamic dimensions that a port has
  std::int64_t workspace_bytes = 0;  ///< enough for any one operator

  std::string root_of(std::string_view name) const {
    const auto found = roots.find(name);
    return std::string(found != roots.end() ? found->second : name);
  }

  /// The shape with each dimension at its largest, if the folder shows that.
  std::optional<folder_shape> largest(folder_shape shape) const {
    for (product& axis : shape) {
      std::optional<product> most = product{axis.number};
      for (const std::string& name : axis.names) {
        const auto range = ranges.find(name);
        most = range != ranges.end() ? times(most, product{range->second.largest}) : std::nullopt;
      }
      if (!most) return {};
      axis = *most;
    }
    return shape;
  }
};

/// The entry at the index that `found` starts with; null if there is none.
inline folder_tensor* indexed(std::span<folder_tensor> all, const sighting& found) {
  const auto index = static_cast<std::size_t>(found.number(0));
  return index < all.size() ? &all[index] : nullptr;
}

inline void read_types(tokens container, const std::string& table, std::span<folder_tensor> all) {
  for (const sighting& one : find_all(container, table + " [ # ] = AITemplateDtype : : @")) {
    folder_tensor* tensor = indexed(all, one);
    for (const element_type& type : element_types) {
      if (tensor != nullptr && type.enumerator == one.at[1]) tensor->type = &type;
    }
  }
}

inline void read_shapes(tokens header, folder_model& model) {
  for (const sighting& one : find_all(header, "params_ [ # ] . shape_ptrs = {")) {
    folder_shape shape;
    const std::vector<tokens> axes = split_list(until_closed(one.after));
    for (const tokens axis : axes) {
      const std::optional<sighting> found = match_start(axis, "ParamDim ( # , # , & @ )");
      if (!found || found->number(0) > found->number(1)) break;
      const std::string name(found->at[2]);
      const extent_range range = {found->number(0), found->number(1)};
      if (range.least != range.largest) model.ranges[name] = range;
      shape.push_back(range.least != range.largest ? product{1, {name}} : product{range.least});
      model.dimensions[name] = shape.back();
    }
    folder_tensor* port = indexed(model.ports, one);
    if (port != nullptr && shape.size() == axes.size()) port->shape = shape;
  }
}

inline void read_bound_constants(tokens container, folder_model& model) {
  const std::vector<sighting> names = find_all(container, "bound_constant_name_to_idx_ [ $ ] = #");
  std::vector<folder_tensor> bound(names.size(), {"", folder_tensor::origin::bound});
  for (const sighting& one : names) {
    if (folder_tensor* tensor = indexed(bound, {{one.at[1]}})) tensor->name = one.at[0];
  }
  read_types(container, "bound_constant_dtypes_", bound);
  for (const sighting& one : find_all(container, "bound_constant_size_ [ # ] = #")) {
    if (folder_tensor* tensor = indexed(bound, one)) tensor->bytes = one.number(1);
  }
  model.ports.insert(model.ports.end(), bound.begin(), bound.end());
}

inline void read_variables(tokens header, folder_model& model) {
  for (const sighting& one : find_all(header, "void * @ { nullptr } ;")) {
    model.tensors[std::string(one.at[0])].name = one.at[0];
  }
  for (const sighting& one : find_all(header, "( @ ) > ( constants +")) {
    model.tensors[std::string(one.at[0])] = {std::string(one.at[0]), folder_tensor::origin::folded};
  }
  for (const folder_tensor& port : model.ports) model.tensors[port.name] = port;
  for (const sighting& one : find_all(header, "@ = @ ;")) {
    if (!model.tensors.contains(one.at[0]) || !model.tensors.contains(one.at[1])) continue;
    model.roots[std::string(one.at[0])] = model.root_of(one.at[1]);
  }
  // A dynamic dimension starts as 0.
  for (const sighting& one : find_all(header, "int64_t @ { # } ;")) {
    const std::string name(one.at[0]);
    model.dimensions.emplace(name,
                             one.number(1) != 0 ? product{one.number(1)} : product{1, {name}});
  }
}

inline folder_defect read_tensors(tokens header, tokens container, folder_model& model) {
  using origin = folder_tensor::origin;
  const auto counts = find_first(container, "new ModelContainer ( num_runtimes , # , # , # , # ,");
  if (!counts) return {container_file, "does not give the numbers of inputs and outputs"};
  const auto creation = find_first(header, "make_unique < @ > ( # , #");
  if (!creation) return {model_file, "does not say how the model is created"};
  if (!find_first(header, "; } ; }")) return {model_file, "is cut short"};
  model.workspace_bytes = creation->number(2);

  for (const auto& [count, from] :
       {std::pair(counts->number(0), origin::input), std::pair(counts->number(1), origin::output),
        std::pair(counts->number(3), origin::unbound)}) {
    // Each takes over 16 tokens to set up, so a small file cannot ask for much memory.
    if (static_cast<std::size_t>(count) > container.size() / 16) {
      return {container_file, "counts more tensors than it names"};
    }
    model.ports.resize(model.ports.size() + static_cast<std::size_t>(count), {"", from});
  }
  for (const sighting& one : find_all(container, "param_names_ [ # ] = $")) {
    if (folder_tensor* port = indexed(model.ports, one)) port->name = one.at[1];
  }
  read_types(container, "param_dtypes_", model.ports);
  read_shapes(header, model);
  for (const std::int64_t place : filled_places(header)) {
    const auto index = static_cast<std::size_t>(place);
    if (index < model.ports.size()) model.ports[index].is_filled = true;
  }
  read_bound_constants(container, model);
  for (const folder_tensor& port : model.ports) {
    const std::string quoted = "'" + port.name + "'";
    if (port.name.empty()) return {container_file, "counts more tensors than it names"};
    if (port.type == nullptr) return {container_file, "gives no known element type for " + quoted};
    if (!port.shape && port.from != origin::bound)
      return {model_file, "has no shape for " + quoted};
  }
  read_variables(header, model);
  return {};
}

}  // namespace detail::ait
GANTRY_DETAIL_END
