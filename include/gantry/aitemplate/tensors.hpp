// Turns checked arguments into the tensors that a model takes, which carry their extents.
#pragma once

#include <gantry/aitemplate/match.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

struct extents {
  std::int64_t at[max_rank];
};

GANTRY_DETAIL_COLD inline status refuse_unstated(const call& made, int index, int axis) {
  const extent& declared = made.signature.parameters[index].shape[axis];
  return refuse_argument(
      made, index, errc::shape_mismatch,
      {"does not say its extent on axis ", axis, " (", formula(declared, made.signature),
       "), which the model needs; pass a gantry::tensor_view",
       declared.any ? "" : ", or add a scalar of that name to the descriptor"});
}

/// Requires a call that passed `check_arguments`.
inline status find_extents(const call& made, int index, const dimension_values& values,
                           extents& out) {
  const parameter_description& parameter = made.signature.parameters[index];
  const tensor_argument* view = shaped_tensor(made.signature, {made.arguments}, index);
  for (int axis = 0; axis < parameter.rank; ++axis) {
    out.at[axis] = view != nullptr ? view->extents[axis] : values.size(parameter.shape[axis]);
    if (out.at[axis] == unstated) return refuse_unstated(made, index, axis);
  }
  return {};
}

inline std::int64_t element_count(const std::int64_t* sizes, int rank) {
  std::int64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) count = saturated_product(count, sizes[axis]);
  return count;
}

/// Room on the caller's stack for one run. Each array has an entry for every parameter.
struct run_storage {
  extents* given;         ///< in the descriptor's order
  extents* resulting;     ///< of the outputs, in the descriptor's order
  tensor* tensors;        ///< in the model's order
  std::int64_t** shapes;  ///< in the model's order, pointing into `resulting`
};

/// Requires a call that passed `check_arguments`. `has_work` says if any output has an element.
inline status gather(const call& made, const matched_signature& matched, const run_storage& room,
                     bool& has_work) {
  const dimension_values values(made);
  extents* resulting = room.resulting;
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    const parameter_description& parameter = made.signature.parameters[i];
    if (!is_buffer(parameter.what)) continue;
    extents& given = room.given[i];
    if (status found = find_extents(made, i, values, given); !found.ok()) return found;
    std::int64_t* shape = nullptr;
    if (parameter.what == role::out) {
      *resulting = given;
      shape = (resulting++)->at;
      has_work = has_work || element_count(given.at, parameter.rank) != 0;
    }
    const port* actual = matched.port_of(i);
    if (actual == nullptr) continue;
    for (std::size_t axis = 0; axis < actual->largest.size(); ++axis) {
      if (given.at[axis] <= actual->largest[axis]) continue;
      return refuse_argument(made, i, errc::shape_mismatch,
                             {"has shape ", tuple_text(given.at, parameter.rank),
                              ", but the model's largest is ", largest_text(*actual)});
    }
    room.tensors[matched.position(i)] = {reinterpret_cast<void*>(made.buffer(i).address),
                                         {given.at, actual->largest.size()},
                                         actual->type};
    room.shapes[matched.position(i)] = shape;
  }
  return {};
}

/// Only a descriptor that ties an output to the wrong dimension can fail here.
inline status check_results(const call& made, const run_storage& room) {
  const extents* resulting = room.resulting;
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    const parameter_description& parameter = made.signature.parameters[i];
    if (parameter.what != role::out) continue;
    const std::int64_t* actual = (resulting++)->at;
    const std::int64_t* declared = room.given[i].at;
    if (element_count(actual, parameter.rank) <= element_count(declared, parameter.rank)) continue;
    return refuse_argument(made, i, errc::signature_mismatch,
                           {"was checked for shape ", tuple_text(declared, parameter.rank),
                            ", but the model ran and writes ", tuple_text(actual, parameter.rank),
                            ", perhaps past its end; correct the descriptor"});
  }
  return {};
}

}  // namespace detail::ait
GANTRY_DETAIL_END
