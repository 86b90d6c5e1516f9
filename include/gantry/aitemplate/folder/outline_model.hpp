// The descriptors of a whole model and of its constants.
#pragma once

#include <gantry/aitemplate/folder/calls.hpp>
#include <gantry/aitemplate/folder/outline.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

inline constexpr std::size_t most_axes = 8;

/// The dimensions that follow from the inputs: their own, and each that a reshape makes of those.
inline by_name<product> decided_dimensions(const folder_model& model,
                                           const std::vector<operator_call>& calls) {
  by_name<product> decided;
  for (const folder_tensor& port : model.ports) {
    if (port.from != folder_tensor::origin::input || !port.shape) continue;
    for (const product& axis : *port.shape) {
      if (!axis.name().empty()) decided[axis.name()] = axis;
    }
  }
  for (const operator_call& call : calls) {
    const bool is_view =
        call.function.starts_with("ait_reshape_") || call.function.starts_with("ait_flatten_");
    if (!is_view || call.inputs.size() != 1 || call.outputs.size() != 1) continue;
    const std::optional<product> from = volume_of(call.inputs[0]), to = volume_of(call.outputs[0]);
    if (!from || !to || to->names.size() != 1 || to->number == 0) continue;
    std::optional<product> value = product{from->number / to->number};
    for (const std::string& name : from->names) {
      value = decided.contains(name) ? times(value, decided[name]) : std::nullopt;
    }
    if (value && from->number % to->number == 0) decided.emplace(to->names[0], *value);
  }
  return decided;
}

inline outlined_parameter outline_port(const folder_tensor& port, const folder_model& model,
                                       const by_name<product>& decided, outline_names& names) {
  outlined_parameter made = {port.from == folder_tensor::origin::output ? "out" : "in", port.name,
                             std::string(port.type->spelling)};
  made.alignment = alignment_for(port.shape, port.type);
  std::vector<std::string>& extents = made.shape.emplace();
  for (const product& axis : port.shape.value_or(folder_shape())) {
    const auto value = decided.find(axis.name());
    const std::optional<folder_shape> largest = model.largest({axis});
    if (axis.names.empty()) {
      extents.push_back(axis.spelling());
    } else if (port.is_filled && largest) {
      extents.push_back(largest->front().spelling());
      made.remark = "filled to its largest shape, whatever the inputs";
    } else if (value != decided.end() && model.largest({value->second}) == largest) {
      extents.push_back(names.spelling(value->second));
    } else {
      extents.emplace_back("_");
      if (made.role == "out")
        made.remark = "the model works out _, so it needs room for the largest";
    }
  }
  return made;
}

/// Of the inputs and outputs, or else of the unbound constants.
inline outline outline_model(const folder_model& model, const std::vector<operator_call>& calls,
                             bool of_constants) {
  using origin = folder_tensor::origin;
  outline made = {of_constants ? "constants" : "model"};
  std::vector<const folder_tensor*> ports;
  outline_names names;
  for (const folder_tensor& port : model.ports) {
    if (port.from == origin::bound || (port.from == origin::unbound) != of_constants) continue;
    ports.push_back(&port);
    if (!is_ascii_name(port.name)) {
      made.obstacle = "a descriptor cannot have the name '" + port.name + "'";
    } else if (!names.keep(port.name)) {
      made.obstacle = "'" + port.name + "' is both an input and an output";
    } else if (port.shape && port.shape->size() > most_axes) {
      made.obstacle = "'" + port.name + "' has more than 8 axes";
    }
  }
  if (!made.obstacle.empty()) return made;

  const auto decided = of_constants ? by_name<product>() : decided_dimensions(model, calls);
  for (const folder_tensor* port : ports) {
    made.parameters.push_back(outline_port(*port, model, decided, names));
  }
  for (const auto& [dimension, range] : model.ranges) {
    if (names.has(dimension)) made.conditions.push_back(names.condition(dimension, range));
  }
  return made;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
