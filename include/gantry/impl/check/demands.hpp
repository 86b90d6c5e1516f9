// Checks what a signature's entries ask of a call, and that its formulas can be worked out.
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/launcher/demands.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// ", with m = 2, n = 3" for the names in a formula, or nothing if it has none with a value.
GANTRY_DETAIL_COLD inline std::string operands_text(int index, const dimension_values& values) {
  named_values used;
  if (has_operands(values.signature().dimensions[index].op))
    used.add_operands(values.signature(), index);
  std::string out = ", with ";
  return used.append_to(out, values) != 0 ? out : std::string();
}

/// The step or the name to blame for a dimension that has no value.
inline int cause_of(int index, const dimension_values& values) {
  const dimension& step = values.signature().dimensions[index];
  if (!has_operands(step.op)) return index;
  if (values.value(step.left) == unstated) return cause_of(step.left, values);
  return values.value(step.right) == unstated ? cause_of(step.right, values) : index;
}

/// "cannot work out k/g, because ...", for a dimension that has no value.
GANTRY_DETAIL_COLD inline std::string failure_text(int index, const dimension_values& values) {
  const dimension* all = values.signature().dimensions;
  const dimension& cause = all[cause_of(index, values)];
  const std::string opening = text({"cannot work out ", all[index].name, ", because "});
  if (cause.op == operation::axis) {
    return text({opening, "as_declared has no value for ", cause.name,
                 " yet; block_is may not use the config, and grid_is only the block"});
  }
  if (!has_operands(cause.op)) {
    return text({opening, "no argument gives '", cause.name, "' a value",
                 cause.is_free() ? "; pass a tensor view whose shape has it" : ""});
  }
  const bool divides = cause.op >= operation::divide && cause.op <= operation::round_up;
  return text(
      {opening, &cause == all + index ? "it" : cause.name,
       divides && values.value(cause.right) == 0 ? " divides by zero" : " overflows 64 bits",
       operands_text(index, values)});
}

GANTRY_DETAIL_COLD inline status refuse_demand(const call& made, demand asked,
                                               const dimension_values& values) {
  const dimension* all = made.signature.dimensions;
  // Of conditions that are joined by &&, only the first that fails is shown.
  while (all[asked.value].op == operation::both) {
    const dimension& joined = all[asked.value];
    asked.value = values.value(joined.left) == 1 ? joined.right : joined.left;
  }
  const std::int64_t value = values.value(asked.value);
  if (value == unstated)
    return refuse(made, errc::invalid_value, {failure_text(asked.value, values)});

  const dimension& formula = all[asked.value];
  const std::string operands = operands_text(asked.value, values);
  if (asked.of == demand::truth) {
    return refuse(made, errc::invalid_value,
                  {"expects ", formula.name, ", which is false", operands});
  }
  const std::string needed = formula.op == operation::number
                                 ? text({value})
                                 : text({formula.name, " = ", value, operands});
  const std::int64_t given = config_value(*made.shape, asked.of);
  if (asked.of == demand::shared_bytes) {
    return refuse(made, errc::invalid_shared_memory,
                  {"has ", given, " bytes of dynamic shared memory, but needs at least ", needed});
  }
  const bool is_grid = asked.of < demand::block_x;
  return refuse(made, is_grid ? errc::invalid_grid : errc::invalid_block,
                {is_grid ? "the grid has " : "the block has ", given,
                 is_grid ? " blocks on " : " threads on ",
                 std::string_view("xyzxyz").substr(static_cast<std::size_t>(asked.of), 1),
                 ", but needs ", needed});
}

/// A launch with an empty grid uses no shared memory, and so may leave that out.
inline status check_demands(const call& made, const dimension_values& values, bool is_empty) {
  for (int i = 0; i < made.signature.demand_count; ++i) {
    const demand& asked = made.signature.demands[i];
    if (is_empty && asked.of == demand::shared_bytes) continue;
    if (!is_met(asked, made.shape, values)) return refuse_demand(made, asked, values);
  }
  return {};
}

/// An extent whose names get no value is left unchecked, but not one that overflows or divides by
/// zero.
inline status check_formulas(const call& made, int index, const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  if (parameter.nullable && made.buffer(index).address == 0) return {};
  // A parameter's strides directly follow its shape.
  const int count = parameter.rank * (parameter.strides != nullptr ? 2 : 1);
  for (int i = parameter.bytes != nullptr ? -1 : 0; i < larger(count, 0); ++i) {
    const extent& declared = i < 0 ? *parameter.bytes : parameter.shape[i];
    const int whole = declared.factors[0];
    if (declared.factor_count != 1 || values.value(whole) != unstated) continue;
    if (!has_operands(made.signature.dimensions[cause_of(whole, values)].op)) continue;
    return refuse_argument(made, index, errc::invalid_value,
                           {"has no size: ", failure_text(whole, values)});
  }
  return {};
}

/// Fills in what `as_declared` left open: the block, then the grid, then the shared memory, each of
/// which may use those before it. `made.shape` points to `config`.
inline status declare_config(const call& made, config_data& config) {
  const signature_description& signature = made.signature;
  const auto fill = [&](const dimension_values& values, int first, int end) {
    for (int i = 0; i < signature.demand_count; ++i) {
      const demand& asked = signature.demands[i];
      if (asked.of < first || asked.of >= end) continue;
      if (values.value(asked.value) == unstated) return refuse_demand(made, asked, values);
      declare_one(asked, values, config);
    }
    return status();
  };
  if (!signature.names_config) return fill(dimension_values(made), 0, demand::truth);
  for (const int first : {demand::block_x, demand::grid_x, demand::shared_bytes}) {
    status outcome = fill(dimension_values(made), first,
                          first == demand::shared_bytes ? demand::truth : first + 3);
    if (!outcome.ok()) return outcome;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
