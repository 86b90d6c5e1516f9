// Follows the tensors through a model's calls, to tell which an operator writes, and their shapes.
#pragma once

#include <gantry/aitemplate/folder/definition.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// A tensor that one call takes.
struct operand {
  std::string root;  ///< the tensor whose memory it is
  bool is_written = false;
  std::optional<folder_shape> shape = {};  ///< as the operator sees it
};

/// By the position of the argument.
using operands = std::map<std::size_t, operand>;

/// The tensor that an argument is, cast or not; null if it is none.
inline const folder_tensor* tensor_in(tokens argument, const folder_model& model) {
  const bool is_cast = argument.size() > 4 && argument[0].ends_with("_cast");
  if (argument.size() != 1 && !(is_cast && argument.last(3)[0] == "(")) return nullptr;
  const auto found = model.tensors.find(is_cast ? argument.last(2)[0] : argument[0]);
  return found != model.tensors.end() ? &found->second : nullptr;
}

class tensor_flow {
 public:
  /// Borrows `model`.
  explicit tensor_flow(const folder_model& model) : model_(model) {
    for (const folder_tensor& port : model.ports) {
      types_[model.root_of(port.name)] = port.type;
      if (port.shape) shapes_.emplace(model.root_of(port.name), *port.shape);
    }
  }

  /// Takes each call in the model's order.
  operands follow(const operator_call& call, const definition& source) {
    operands found;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const folder_tensor* tensor = tensor_in(call.arguments[i], model_);
      if (tensor == nullptr) continue;
      const defined_parameter& defined =
          source.parameters.empty() ? unknown_ : source.parameters[i];
      operand& next = found[i] = {model_.root_of(tensor->name)};
      next.is_written = is_written(next.root, call.parameters[i], defined.name);
      if (defined.type != nullptr) types_.emplace(next.root, defined.type);
    }
    for (const auto& [position, one] : found) used_.insert(one.root);
    for (const std::string_view word : call.preparation) {
      if (model_.tensors.contains(word)) used_.insert(model_.root_of(word));
    }

    const bool is_dense = !source.parameters.empty() && !source.is_strided &&
                          take_shapes(call.inputs, false, found) &&
                          take_shapes(call.outputs, true, found);
    for (auto& [position, one] : found) {
      if (is_dense && one.shape && one.is_written) shapes_.emplace(one.root, *one.shape);
      if (is_dense && one.shape) continue;
      // Whatever part an operator works on, it is given the start of the whole tensor.
      const auto whole = shapes_.find(one.root);
      one.shape = whole != shapes_.end() ? std::optional(whole->second) : std::nullopt;
    }
    return found;
  }

  /// Null if nothing shows it. Any call may, so ask after the last.
  const element_type* type_of(const std::string& root) const {
    const auto found = types_.find(root);
    return found != types_.end() ? found->second : nullptr;
  }

 private:
  /// A result is written by the first call that takes it. Only the parts of a concatenation are
  /// written by several, and for those the parameter's name has to tell.
  bool is_written(const std::string& root, tokens parameter, std::string_view name) const {
    using origin = folder_tensor::origin;
    const origin from = model_.tensors.find(root)->second.from;
    if (from != origin::computed && from != origin::output) return false;
    if (match_start(parameter, "const")) return false;
    return !used_.contains(root) || name.starts_with("out") || name == "c_ptr";
  }

  /// Gives the listed shapes to the read or the written operands, in order. Layer norm lists only
  /// its first input. Returns false if one is not the size that its tensor is known to have.
  bool take_shapes(const std::vector<folder_shape>& listed, bool written, operands& found) const {
    std::vector<operand*> side;
    for (auto& [position, one] : found) {
      if (one.is_written == written) side.push_back(&one);
    }
    if (side.size() < listed.size() || (written && side.size() != listed.size())) return true;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      side[i]->shape = listed[i];
      const auto whole = shapes_.find(side[i]->root);
      if (whole == shapes_.end()) continue;
      const std::optional<product> seen = volume_of(listed[i]), held = volume_of(whole->second);
      if (seen && held && seen->names == held->names && seen != held) return false;
    }
    return true;
  }

  const folder_model& model_;
  const defined_parameter unknown_ = {};
  std::set<std::string> used_;
  by_name<folder_shape> shapes_;
  by_name<const element_type*> types_;
};

}  // namespace detail::ait
GANTRY_DETAIL_END
