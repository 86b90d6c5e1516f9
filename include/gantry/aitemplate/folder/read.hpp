// Reads an AITemplate build folder into descriptors. It needs only the standard library.
#pragma once

#include <gantry/aitemplate/folder/files.hpp>
#include <gantry/aitemplate/folder/outline_operator.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// No generated operator comes near this, and it keeps a descriptor within gantry's own limits.
inline constexpr std::size_t most_parameters = 100;

struct build_folder {
  outline model, constants;
  std::vector<folder_tensor> bound_constants;
  std::vector<outline> operators;  ///< in the order of their first calls
  std::int64_t workspace_bytes = 0;
  std::vector<std::string> files = {model_file, container_file};  ///< all that were read
};

/// An operator's source may be absent, since the model's own files still give its prototype.
template <class Files>
definition find_definition(const Files& files, const operator_call& call, build_folder& folder) {
  std::string source;
  if (!files.read(source_of(call.function), source).empty()) return {};
  folder.files.push_back(source_of(call.function));
  return read_definition(tokenise(source), call);
}

/// `files` has a `read` like that of `folder_files`.
template <class Files>
folder_defect read_folder(const Files& files, build_folder& folder) {
  std::string header_text, container;
  if (std::string why = files.read(model_file, header_text); !why.empty()) return {model_file, why};
  if (std::string why = files.read(container_file, container); !why.empty()) {
    return {container_file, why};
  }
  const std::vector<std::string_view> header = tokenise(header_text);
  folder_model model;
  if (folder_defect found = read_tensors(header, tokenise(container), model); !found.reason.empty())
    return found;
  const std::vector<operator_call> calls = read_calls(header, model);
  folder.model = outline_model(model, calls, false);
  folder.constants = outline_model(model, calls, true);
  folder.workspace_bytes = model.workspace_bytes;
  for (const folder_tensor& port : model.ports) {
    if (port.from == folder_tensor::origin::bound) folder.bound_constants.push_back(port);
  }

  tensor_flow flow(model);
  by_name<definition> definitions;
  std::vector<std::pair<const operator_call*, operands>> first_calls;
  for (const operator_call& call : calls) {
    // One without a stream, such as a reshape, only works out extents.
    const auto is_stream = [](tokens one) { return match_start(one, "cudaStream_t").has_value(); };
    if (std::count_if(call.parameters.begin(), call.parameters.end(), is_stream) != 1) continue;
    if (!is_ascii_name(call.function)) return {model_file, "names an operator outside ASCII"};
    const bool is_huge = call.parameters.size() > most_parameters;
    const auto [defined, is_first] = definitions.try_emplace(call.function);
    if (is_first && !is_huge) defined->second = find_definition(files, call, folder);
    operands tensors = flow.follow(call, defined->second);
    if (is_first) first_calls.emplace_back(&call, std::move(tensors));
  }
  for (const auto& [call, tensors] : first_calls) {
    folder.operators.push_back(
        call->parameters.size() > most_parameters
            ? outline{.name = call->function, .obstacle = "it has more than 100 parameters"}
            : operator_outliner(model, flow, *call, definitions[call->function], tensors).run());
  }
  return {};
}

}  // namespace detail::ait
GANTRY_DETAIL_END
