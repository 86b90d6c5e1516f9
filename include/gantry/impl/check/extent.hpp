// Compares a buffer with the shape, strides and size that its descriptor declares.
#pragma once

#include <gantry/impl/check/refusal.hpp>
#include <gantry/launcher/dimensions.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// "(4, 14, 14)".
GANTRY_DETAIL_COLD inline std::string tuple_text(const std::int64_t* values, int count) {
  std::string out = "(";
  for (int i = 0; i < count; ++i) append(out, {i == 0 ? "" : ", ", values[i]});
  return out += ')';
}

/// "8*n", or "_".
GANTRY_DETAIL_COLD inline std::string formula(const extent& declared,
                                              const signature_description& signature) {
  if (declared.any) return "_";
  std::string out;
  if (declared.coefficient != 1 || declared.factor_count == 0) append(out, {declared.coefficient});
  for (int i = 0; i < declared.factor_count; ++i) {
    append(out, {out.empty() ? "" : "*", signature.dimensions[declared.factors[i]].name});
  }
  return out;
}

/// "8*n, 14, _".
GANTRY_DETAIL_COLD inline std::string formulas(const extent* declared, int count,
                                               const signature_description& signature) {
  std::string out;
  for (int i = 0; i < count; ++i)
    append(out, {i == 0 ? "" : ", ", formula(declared[i], signature)});
  return out;
}

/// A set of a signature's dimensions, for a message that gives their values.
struct named_values {
  bool is_named[max_dimensions] = {};

  GANTRY_DETAIL_COLD void add_operands(const signature_description& signature, int index) {
    const dimension& step = signature.dimensions[index];
    if (!has_operands(step.op)) {
      is_named[index] = step.op != operation::number;
      return;
    }
    add_operands(signature, step.left);
    add_operands(signature, step.right);
  }

  /// Appends "m = 2, n = 3 (from 'x'), n/2 = 1", and returns how many values that is.
  GANTRY_DETAIL_COLD int append_to(std::string& out, const dimension_values& values) const {
    const signature_description& signature = values.signature();
    int added = 0;
    for (int i = 0; i < signature.dimension_count; ++i) {
      if (!is_named[i] || values.value(i) == unstated) continue;
      const dimension& named = signature.dimensions[i];
      append(out, {added++ == 0 ? "" : ", ", named.name, " = ", size_text(values.value(i))});
      if (named.is_free())
        append(out, {" (from '", signature.parameters[values.source(i)].name, "')"});
    }
    return added;
  }
};

/// The same for the names and formulas in some extents.
GANTRY_DETAIL_COLD inline int append_values(std::string& out, const extent* declared, int count,
                                            const dimension_values& values) {
  named_values used;
  for (const extent* at = declared; at != declared + count; ++at) {
    for (int i = 0; i < at->factor_count; ++i) {
      used.is_named[at->factors[i]] = true;
      used.add_operands(values.signature(), at->factors[i]);
    }
  }
  return used.append_to(out, values);
}

/// "(n, 14, 14) with n = 4".
GANTRY_DETAIL_COLD inline std::string tuple_text(const extent* declared, int count,
                                                 const dimension_values& values) {
  std::string names;
  const bool has_names = append_values(names, declared, count, values) != 0;
  return text(
      {"(", formulas(declared, count, values.signature()), has_names ? ") with " : ")", names});
}

GANTRY_DETAIL_COLD inline status refuse_shape(const call& made, int index,
                                              const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const auto& tensor = static_cast<const tensor_argument&>(made.buffer(index));
  return refuse_argument(made, index, errc::shape_mismatch,
                         {"has shape ", tuple_text(tensor.extents, tensor.rank), ", but needs ",
                          tuple_text(parameter.shape, parameter.rank, values)});
}

GANTRY_DETAIL_COLD inline status refuse_strides(const call& made, int index,
                                                const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const auto& tensor = static_cast<const tensor_argument&>(made.buffer(index));
  tensor_argument dense = tensor;
  set_dense_strides(dense);
  const std::string needed =
      parameter.strides != nullptr
          ? text({"strides ", tuple_text(parameter.strides, parameter.rank, values)})
          : text({"dense strides ", tuple_text(dense.strides, dense.rank), "; copy it first"});
  return refuse_argument(made, index, errc::shape_mismatch,
                         {"has shape ", tuple_text(tensor.extents, tensor.rank), " and strides ",
                          tuple_text(tensor.strides, tensor.rank), ", but needs ", needed});
}

GANTRY_DETAIL_SELDOM inline status check_tensor(const call& made, int index,
                                                const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const auto& tensor = static_cast<const tensor_argument&>(made.buffer(index));
  if (parameter.rank >= 0 && parameter.rank != tensor.rank) {
    return refuse_shape(made, index, values);
  }
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const std::int64_t wanted = values.size(parameter.shape[axis]);
    if (wanted != tensor.extents[axis] && wanted != unstated) {
      return refuse_shape(made, index, values);
    }
  }
  if (parameter.strides == nullptr) {
    const bool any_layout = parameter.what == role::pointer;
    return tensor.dense || any_layout ? status() : refuse_strides(made, index, values);
  }
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const std::int64_t wanted = values.stride(parameter.strides[axis]);
    if (wanted != tensor.strides[axis] && wanted != unstated && stride_matters(tensor, axis)) {
      return refuse_strides(made, index, values);
    }
  }
  return {};
}

/// The least that the declared shape and strides can span. `ahead` is `unstated` if the shape does
/// not say, and otherwise negative if an extent is.
GANTRY_DETAIL_SELDOM inline footprint declared_footprint(const parameter_description& parameter,
                                                         const dimension_values& values) {
  footprint span = {1};
  bool known = parameter.rank >= 0;
  bool empty = false;
  for (int axis = 0; axis < parameter.rank; ++axis) {
    const std::int64_t extent = values.size(parameter.shape[axis]);
    if (extent == unstated) {
      known = false;
    } else if (extent <= 0) {
      if (extent < 0) return {extent};
      empty = true;
    } else if (parameter.strides == nullptr) {
      span.ahead = saturated_product(span.ahead, extent);
    } else if (const std::int64_t step = values.stride(parameter.strides[axis]); step != unstated) {
      span.extend(extent, step);
    }
  }
  return empty ? footprint{0} : known ? span : footprint{};
}

/// The elements that a shape spans; `unstated` unless each extent and stride has a value.
inline footprint exact_footprint(const parameter_description& parameter,
                                 const dimension_values& values) {
  if (parameter.has_volume) {
    if (const std::int64_t volume = values.size(parameter.volume); volume > 0) return {volume};
  }
  const footprint least = declared_footprint(parameter, values);
  for (int axis = 0; parameter.strides != nullptr && axis < parameter.rank; ++axis) {
    if (least.ahead != 0 && values.stride(parameter.strides[axis]) == unstated) return {};
  }
  return least;
}

/// "n = 256 needs", or "its shape needs" if the extents hold no name.
GANTRY_DETAIL_COLD inline std::string demand_text(const parameter_description& parameter,
                                                  bool in_bytes, const dimension_values& values) {
  std::string names;
  // A parameter's strides directly follow its shape.
  const int extents = parameter.rank * (parameter.strides != nullptr ? 2 : 1);
  const int count = in_bytes ? append_values(names, parameter.bytes, 1, values)
                             : append_values(names, parameter.shape, extents, values);
  if (count == 0) return in_bytes ? "its descriptor needs" : "its shape needs";
  return names += count == 1 ? " needs" : " need";
}

GANTRY_DETAIL_COLD inline status refuse_size(const call& made, int index, bool in_bytes,
                                             std::int64_t held, std::int64_t needed,
                                             const dimension_values& values) {
  const std::string demand = demand_text(made.signature.parameters[index], in_bytes, values);
  if (needed < 0) {
    return refuse_argument(made, index, errc::invalid_value,
                           {"cannot have the negative size that ", demand});
  }
  return refuse_argument(made, index, errc::buffer_too_small,
                         {"holds ", held, in_bytes ? " byte" : " element", held == 1 ? "" : "s",
                          ", but ", demand, " ", size_text(needed)});
}

}  // namespace detail
GANTRY_DETAIL_END
