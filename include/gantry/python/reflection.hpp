// A function's descriptor as plain Python data, from which `gantry_cuda.torch` makes an operator.
// The package reads this from extensions of other releases too, so keys may only be added.
#pragma once

#include <gantry/python/allocator.hpp>
#include <gantry/python/function.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// For each axis, None for any, or else (coefficient, [index of each dimension]).
GANTRY_DETAIL_COLD inline nb::list reflect(const extent* extents, int rank) {
  nb::list all;
  for (int axis = 0; extents != nullptr && axis < rank; ++axis) {
    const extent& one = extents[axis];
    nb::list factors;
    for (int i = 0; i < one.factor_count; ++i) factors.append(int{one.factors[i]});
    all.append(one.any ? nb::object(nb::none()) : nb::make_tuple(one.coefficient, factors));
  }
  return all;
}

GANTRY_DETAIL_COLD inline nb::dict reflect(const parameter& shown, nb::handle keyword) {
  const char* const omissions[] = {"refused", "inferred", "output", "scratch"};
  const parameter_description& declared = shown.declared;
  nb::dict made;
  made["name"] = keyword;
  made["role"] = role_names[static_cast<int>(declared.what)];
  made["nullable"] = declared.nullable;
  made["if_omitted"] = omissions[static_cast<int>(shown.if_omitted)];
  if (shown.fallback.is_valid()) made["default"] = shown.fallback;
  if (!is_buffer(declared.what)) {
    const type_kind kind = value_type(declared).kind;
    const char* type = kind == type_kind::boolean ? "bool" : is_real(kind) ? "float" : "int";
    made["type"] =
        is_simple(kind) && (declared.what == role::scalar || !shown.is_written()) ? type : "";
    return made;
  }
  const dl::data_type dtype = dtype_to_allocate(shown.format);
  made["type"] = to_str(shown.format.is_any ? "" : dl::dtype_text(dtype));
  made["parts"] = dl::same(dtype, shown.format.part) ? shown.format.parts : 0;
  made["shape"] = reflect(declared.shape, declared.rank);
  made["strides"] = reflect(declared.strides, declared.rank);
  return made;
}

/// Each dimension is (operation, text, left operand, right operand, number, parameter).
GANTRY_DETAIL_COLD inline nb::dict reflect(const function& shown) {
  const char* const operations[] = {"name", "axis", "number", "+",        "-",   "*",
                                    "/",    "%",    "cdiv",   "round_up", "min", "max"};
  const std::size_t count = shown.parameters.size();
  nb::list parameters, dimensions;
  for (std::size_t i = 0; i < count; ++i) {
    parameters.append(reflect(shown.parameters[i], shown.keywords[i]));
  }
  for (int i = 0; i < shown.signature.dimension_count; ++i) {
    const dimension& one = shown.signature.dimensions[i];
    dimensions.append(
        nb::make_tuple(gives_truth(one.op) ? "condition" : operations[static_cast<int>(one.op)],
                       to_str(one.name), int{one.left}, int{one.right}, one.number, one.parameter));
  }
  nb::list required;
  for (int which = 0; which < shown.option_count; ++which) {
    if (shown.fallback_of(which) != nullptr) continue;
    required.append(shown.keywords[count + static_cast<std::size_t>(which)]);
  }
  nb::dict made;
  made["parameters"] = parameters;
  made["dimensions"] = dimensions;
  made["required_options"] = required;
  made["has_result"] = shown.has_result;
  return made;
}

GANTRY_DETAIL_PYTHON_END
