// The descriptor of one operator, which holds a caller to what the model's own call does.
#pragma once

#include <gantry/aitemplate/folder/operands.hpp>
#include <gantry/aitemplate/folder/outline_model.hpp>
#include <gantry/aitemplate/folder/prototype.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// Borrows all that it is given.
class operator_outliner {
 public:
  operator_outliner(const folder_model& model, const tensor_flow& flow, const operator_call& call,
                    const definition& source, const operands& tensors)
      : model_(model), flow_(flow), call_(call), source_(source), tensors_(tensors) {}

  /// Call it once.
  outline run() {
    made_.result = call_.result == "void" ? "" : call_.result;
    if (!made_.result.empty() && made_.result != "cudaError_t")
      return refuse("returns " + made_.result);
    for (std::size_t i = 0; i < call_.parameters.size(); ++i) {
      types_.push_back(read_type(call_.parameters[i]));
      if (types_[i].base.empty()) return refuse("takes " + joined(call_.parameters[i]));
      const std::string name =
          source_.parameters.empty() ? types_[i].name : source_.parameters[i].name;
      made_.parameters.push_back(
          {"", names_.claim(name.empty() ? "arg" + std::to_string(i + 1) : name)});
    }
    // Numbers come first, because the shapes name them.
    for (std::size_t i = 0; i < types_.size(); ++i) describe_value(i);
    for (const auto& [position, size] : tied_) tie(made_.parameters[position], size);
    for (const auto& [position, one] : tensors_) describe_tensor(position, one);
    for (const auto& [dimension, range] : model_.ranges) {
      if (!names_.has(dimension) || given_.contains(dimension)) continue;
      made_.conditions.push_back(names_.condition(dimension, range));
    }
    if (source_.is_strided) made_.remark = "It works on a part of a larger tensor.";
    if (source_.parameters.empty())
      made_.remark = "The folder lacks its source, so less is checked.";
    return made_;
  }

 private:
  outline refuse(const std::string& what) const {
    return {.name = call_.function, .obstacle = "it " + what + ", which gantry does not know"};
  }

  void describe_value(std::size_t i) {
    outlined_parameter& made = made_.parameters[i];
    const parameter_type& type = types_[i];
    const tokens argument = call_.arguments[i];
    const std::string passed = joined(argument);
    if (type.spelling() == "cudaStream_t") {
      made = {"stream_slot"};
    } else if (type.pointers == 0) {
      made.role = "scalar";
      made.type = type.spelling();
      const auto size = type.is_integer() ? evaluate(argument, model_, locals_) : std::nullopt;
      if (size) return hold_to(i, *size);
      made.remark = "the model passes " + passed;
    } else if (passed.ends_with("_workspace_")) {
      describe_workspace(i);
    } else if (tensors_.contains(i) || passed == "nullptr") {
      made.role = "in";
      made.type = "void";
      made.passed_as = type.spelling();
      made.is_nullable = passed == "nullptr";
      if (made.is_nullable) made.remark = "the model passes null";
    } else if (type.spelling(1).ends_with("void") || passed.find("workspace_") != passed.npos) {
      made = {"scalar", made.name, type.spelling()};
      made.remark = "not checked; the model passes " + passed;
    } else {
      made.role = "host";
      made.type = type.spelling(1);
      const bool is_extent =
          type.pointers == 1 && type.is_integer() && match_start(argument, "& @");
      const auto size = is_extent ? evaluate(argument.subspan(1), model_) : std::nullopt;
      if (size && !is_result(i, *size)) return hold_to(i, *size);
      made.remark = size ? "the operator writes it" : "what it holds is not checked";
    }
  }

  /// A dimension that no input has is the operator's to work out.
  bool is_result(std::size_t i, const product& size) const {
    if (!source_.parameters.empty() && source_.parameters[i].is_result) return true;
    std::vector<folder_shape> read = call_.inputs;
    for (const auto& [position, one] : tensors_) {
      if (one.shape && !one.is_written) read.push_back(*one.shape);
    }
    for (const folder_shape& shape : read) {
      if (std::find(shape.begin(), shape.end(), size) != shape.end()) return false;
    }
    return !size.names.empty() && !read.empty();
  }

  /// The first parameter that is a dimension stands for it, and any other must agree.
  void hold_to(std::size_t i, const product& size) {
    outlined_parameter& made = made_.parameters[i];
    const std::string dimension = size.name();
    if (size.names.empty()) {
      made.range = {size.number, size.number};
    } else if (!dimension.empty() && given_.insert(dimension).second) {
      names_.give(dimension, made.name);
      if (const auto found = model_.ranges.find(dimension); found != model_.ranges.end()) {
        made.range = found->second;
      }
    } else {
      tied_.emplace(i, size);
    }
  }

  /// A condition with a name that nothing gives would refuse every call.
  void tie(outlined_parameter& made, const product& size) {
    for (const std::string& dimension : size.names) {
      if (given_.contains(dimension) || uses_of(dimension) != 0) continue;
      made.remark = "not checked; the model passes " + size.spelling();
      return;
    }
    made_.conditions.push_back(made.name + " == " + names_.spelling(size));
  }

  void describe_workspace(std::size_t i) {
    outlined_parameter& made = made_.parameters[i];
    made = {"inout", made.name, "void", types_[i].spelling()};
    // Group norm keeps two floats for each group of each image.
    const bool has_groups = call_.groups > 0 && !call_.inputs.empty() && !call_.inputs[0].empty();
    const std::optional<product> exact =
        has_groups ? volume_of({{8}, {call_.groups}, call_.inputs[0][0]}) : std::nullopt;
    if (exact && (exact->names.empty() || given_.contains(call_.inputs[0][0].name()))) {
      made.bytes = names_.spelling(*exact);
      made.alignment = 4;
    } else if (model_.workspace_bytes == 0) {
      made.is_nullable = true;
      made.remark = "the model has no workspace";
    } else {
      made.bytes = std::to_string(model_.workspace_bytes);
      made.alignment = 16;
      made.remark = "the whole model's; the folder does not show this operator's share";
    }
  }

  void describe_tensor(std::size_t i, const operand& tensor) {
    outlined_parameter& made = made_.parameters[i];
    if (made.role != "in") return;
    const element_type* type = flow_.type_of(tensor.root);
    const std::optional<folder_shape> shape =
        tensor.shape && is_fill(call_.function) ? model_.largest(*tensor.shape) : tensor.shape;
    if (tensor.is_written) made.role = source_.is_strided ? "inout" : "out";
    if (type != nullptr) made.type = type->spelling;
    made.alignment = alignment_for(shape, type);
    const std::int64_t bytes = model_.tensors.find(tensor.root)->second.bytes;
    std::string missing = type == nullptr ? "element type" : "";
    const auto lack = [&](const char* what) {
      missing += (missing.empty() ? "" : " or ") + std::string(what);
    };
    if (shape && shape->size() <= most_axes) {
      std::vector<std::string>& extents = made.shape.emplace();
      for (const product& axis : *shape)
        extents.push_back(is_known(axis) ? names_.spelling(axis) : "_");
      if (std::find(extents.begin(), extents.end(), "_") != extents.end()) lack("extent _");
    } else {
      if (bytes != 0) made.bytes = std::to_string(bytes);
      lack("shape");
    }
    if (!missing.empty()) made.remark = "the folder does not show its " + missing;
  }

  /// How many axes of the operator's tensors are this dimension.
  std::ptrdiff_t uses_of(const std::string& dimension) const {
    std::ptrdiff_t uses = 0;
    for (const auto& [position, one] : tensors_) {
      if (!one.shape || one.shape->size() > most_axes) continue;
      uses += std::count(one.shape->begin(), one.shape->end(), product{1, {dimension}});
    }
    return uses;
  }

  /// A dimension that is used once, and that no parameter gives, would be compared with nothing.
  bool is_known(const product& axis) const {
    return std::all_of(axis.names.begin(), axis.names.end(), [&](const std::string& dimension) {
      return names_.has(dimension) || uses_of(dimension) > 1;
    });
  }

  const folder_model& model_;
  const tensor_flow& flow_;
  const operator_call& call_;
  const definition& source_;
  const operands& tensors_;
  const by_name<std::optional<product>> locals_ = locals_of(call_, model_);
  outline made_ = {call_.function};
  outline_names names_;
  std::vector<parameter_type> types_;
  std::set<std::string> given_;          ///< the dimensions that a parameter stands for
  std::map<std::size_t, product> tied_;  ///< what each other integer must equal
};

}  // namespace detail::ait
GANTRY_DETAIL_END
