// Reads the operators' prototypes from a model's header, and the model's calls of them.
#pragma once

#include <gantry/aitemplate/folder/tensors.hpp>
#include <set>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// It borrows from the header's tokens.
struct operator_call {
  std::string function;
  std::string_view result;
  std::vector<tokens> parameters, arguments;
  tokens preparation;  ///< the statements that set up its arguments
  /// The model's profiling code prints these: the shapes in the graph's order, and a group count.
  std::vector<folder_shape> inputs = {}, outputs = {};
  std::int64_t groups = 0;
};

/// Of an expression such as `batch * 64`; nothing if it is no product of known names and integers.
inline std::optional<product> evaluate(tokens expression, const folder_model& model,
                                       const by_name<std::optional<product>>& locals = {}) {
  std::optional<product> value = product();
  bool wants_factor = true;
  for (const std::string_view token : expression) {
    if (token == "(" || token == ")") continue;
    if (wants_factor == (token == "*")) return {};
    wants_factor = !wants_factor;
    if (wants_factor) continue;
    const auto local = locals.find(token);
    const auto dimension = model.dimensions.find(token);
    if (const std::optional<std::int64_t> number = integer_in(token)) {
      value = times(value, product{*number});
    } else if (local != locals.end()) {
      value = times(value, local->second);
    } else {
      value = dimension != model.dimensions.end() ? times(value, dimension->second) : std::nullopt;
    }
  }
  return wants_factor ? std::nullopt : value;
}

/// The variables that a call's preparation sets. One that is no product is there without a value.
inline by_name<std::optional<product>> locals_of(const operator_call& call,
                                                 const folder_model& model) {
  by_name<std::optional<product>> locals;
  for (const sighting& end : find_all(call.preparation, ";")) {
    const std::optional<sighting> equals = find_first(end.before, "=");
    if (!equals || equals->before.size() < 2) continue;
    const std::string_view last = equals->before.back();
    const std::string name(is_name(last) ? last : equals->before.last(2)[0]);
    const std::optional<product> value = evaluate(equals->after, model, locals);
    locals[name] = is_name(last) ? value : last == "*" ? times(locals[name], value) : std::nullopt;
  }
  return locals;
}

/// From a string such as [[\"batch\", \"64\"], [\"64\"]]. None, unless all are understood.
inline std::vector<folder_shape> read_sizes(std::string listed, const folder_model& model) {
  std::erase_if(listed, [](char c) { return c == '\\' || c == '"'; });
  const std::vector<std::string_view> words = tokenise(listed);
  std::vector<folder_shape> shapes;
  if (words.empty()) return {};
  for (const tokens shape : split_list(until_closed(tokens(words).subspan(1)))) {
    if (shape.empty()) return {};
    shapes.emplace_back();
    for (const tokens axis : split_list(until_closed(shape.subspan(1)))) {
      const std::optional<product> size = evaluate(axis, model);
      if (!size) return {};
      shapes.back().push_back(*size);
    }
  }
  return shapes;
}

/// The string that the profiling code prints under that key.
inline std::string printed_as(tokens report, std::string_view key) {
  for (const sighting& one : find_all(report, "< < $ < < $")) {
    if (one.at[0].find(key) != std::string_view::npos) return std::string(one.at[1]);
  }
  return {};
}

/// The call in one step of a model, if it has one.
inline std::optional<operator_call> find_call(tokens step, const by_name<operator_call>& declared) {
  for (const sighting& one : find_all(step, "@ (")) {
    const auto prototype = declared.find(one.at[0]);
    if (prototype == declared.end()) continue;
    const auto start = static_cast<std::size_t>(one.after.data() - step.data());
    std::vector<tokens> arguments = split_list(until_closed(step.subspan(start)));
    if (arguments.size() != prototype->second.parameters.size()) return {};
    operator_call call = prototype->second;
    call.arguments = std::move(arguments);
    call.preparation = step.first(start - 2);
    return call;
  }
  return {};
}

/// In the order in which the model runs them.
inline std::vector<operator_call> read_calls(tokens header, const folder_model& model) {
  const std::optional<sighting> scope = find_first(header, "namespace ait {");
  if (!scope) return {};
  by_name<operator_call> declared;
  for (const sighting& end : find_all(scope->before, ";")) {
    const std::optional<sighting> head = find_first(end.before, "@ @ (");
    if (!head) continue;
    const std::string name(head->at[1]);
    declared[name] = {name, head->at[0], split_list(until_closed(head->after)), {}, {}};
  }

  std::vector<operator_call> calls;
  const std::vector<sighting> steps = find_all(header, "EventRecord ( call_start , stream ) ;");
  for (const sighting& step : steps) {
    std::optional<operator_call> call = find_call(step.after, declared);
    if (!call) continue;
    // A debugging check is a step too, but has no sizes, so the later ones are printed early.
    const tokens report = steps[calls.size()].after;
    call->inputs = read_sizes(printed_as(report, "input_sizes"), model);
    call->outputs = read_sizes(printed_as(report, "output_sizes"), model);
    const std::vector<folder_shape> groups =
        read_sizes("[[" + printed_as(step.after, "num_groups") + "]]", model);
    const bool has_groups = groups.size() == 1 && groups[0].size() == 1;
    if (has_groups && report.data() == step.after.data()) call->groups = groups[0][0].number;
    calls.push_back(std::move(*call));
  }
  // Those checks also push the last steps out of the profiling code.
  std::set<std::string> profiled;
  for (const operator_call& call : calls) profiled.insert(call.function);
  const std::optional<sighting> run = find_first(header, "void RunImpl ( StreamType @ ) {");
  if (!run) return calls;
  for (const sighting& end : find_all(until_closed(run->after), "DeviceCheckLastError")) {
    std::optional<operator_call> call = find_call(end.before, declared);
    if (!call || profiled.contains(call->function)) continue;
    calls.push_back(std::move(*call));
  }
  return calls;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
