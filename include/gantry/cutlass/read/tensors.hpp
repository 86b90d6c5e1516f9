// Makes operands of typed pointers, with CuTe's shapes, strides and layouts. CuTe is not included.
#pragma once

#include <cutlass/numeric_size.h>

#include <gantry/cutlass/problem.hpp>
#include <gantry/cutlass/read/members.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An operand of which only the address is known. A view's type is compared only with plain
/// numbers, since CUTLASS's other types, such as `tfloat32_t`, are usually stored as something
/// else.
template <class T>
operand operand_at(const T* address, operand_use use, role what = role::in) {
  operand made = {address, use, what};
  if constexpr (number_type<T>) made.element = &type_of<canonical<T>>;
  if constexpr (!std::is_void_v<T>) made.element_bits = cutlass::sizeof_bits<T>::value;
  made.address_alignment = static_cast<int>(alignment_of<T>());
  made.is_table = std::is_pointer_v<T>;
  return made;
}

template <class T>
operand array_at(const T* address, operand_use use, std::int64_t length) {
  operand made = operand_at(address, use);
  made.has_extents = true;
  made.width = length;
  return made;
}

/// The integers of a nested tuple, in order.
struct integer_list {
  std::int64_t at[12] = {};
  int count = 0;
  bool is_known = true;  ///< it had nothing else, such as the stride of a gather

  template <class... Parts>
  explicit integer_list(const Parts&... parts) {
    (add(parts), ...);
  }

  template <class T>
  void add(const T& part) {
    if constexpr (std::is_same_v<T, integer_list>) {
      for (int i = 0; i < part.count; ++i) add(part.at[i]);
      is_known = is_known && part.is_known;
    } else if constexpr (tuple_like<T>) {
      with_parts(part, [&](const auto&... each) { (add(each), ...); });
    } else if constexpr (std::is_integral_v<T> ||
                         requires { requires std::is_integral_v<decltype(T::value)>; }) {
      if (count == std::ssize(at)) is_known = false;
      if (is_known) at[count++] = static_cast<std::int64_t>(part);
    } else {
      is_known = false;
    }
  }

  bool is_single() const { return is_known && count == 1; }
  std::int64_t product() const {
    std::int64_t all = 1;
    for (int i = 0; i < count; ++i) all = saturated_product(all, at[i]);
    return all;
  }
};

/// Gives the operand these extents, if there is a stride for each. The accesses run along an axis
/// with a stride of 1; without one, each is a single element.
inline operand with_axes(operand made, const integer_list& extents, const integer_list& strides) {
  if (!extents.is_known || !strides.is_known || extents.count != strides.count) return made;
  int line = -1;
  for (int i = 0; i < strides.count; ++i) {
    if (strides.at[i] == 1 && (line < 0 || extents.at[i] > extents.at[line])) line = i;
  }
  made.has_extents = true;
  if (line < 0) made.alignment = 1;
  if (line >= 0) made.width = extents.at[line];
  for (int i = 0; i < strides.count; ++i) {
    if (i != line) made.add_axis(extents.at[i], strides.at[i]);
  }
  return made;
}

/// A layout may interleave its axes, as that of block scales does, so its strides are not held to
/// the alignment.
template <class Layout>
operand with_layout(operand made, const Layout& layout) {
  if constexpr (requires { layout.stride(); }) {
    made.alignment = 1;
    return with_axes(made, integer_list(layout.shape()), integer_list(layout.stride()));
  } else {
    return made;
  }
}

/// The extents of rows, columns and batches. Each may be several numbers, or unknown.
struct matrix_shape {
  integer_list rows, columns, batches;
};

/// `Stride` is CuTe's (rows, columns, batches). Any other leaves the extents unknown.
template <class Stride>
operand with_strides(operand made, const matrix_shape& shape, const Stride& stride,
                     bool has_tensor_map = false) {
  if constexpr (tuple_of<Stride, 3>) {
    const integer_list modes[] = {integer_list(get<0>(stride)), integer_list(get<1>(stride)),
                                  integer_list(get<2>(stride))};
    const integer_list* sizes[] = {&shape.rows, &shape.columns, &shape.batches};
    integer_list extents, strides;
    for (int i = 0; i < 3; ++i) {
      const bool is_broadcast = modes[i].is_single() && modes[i].at[0] == 0;
      if (!is_broadcast && modes[i].count != sizes[i]->count) return made;
      extents.add(is_broadcast && !sizes[i]->is_single() ? integer_list(1) : *sizes[i]);
      strides.add(modes[i]);
    }
    if (!extents.is_known || !strides.is_known || strides.count != 3) {
      return with_axes(made, extents, strides);
    }
    // The contiguous axis has a constant stride of 1, though the other's may be 1 as well.
    constexpr bool fixed_step = std::is_empty_v<std::remove_cvref_t<decltype(get<1>(stride))>>;
    const int line = strides.at[0] == 1 && (!fixed_step || strides.at[1] != 1) ? 0 : 1;
    made.has_extents = true;
    made.has_tensor_map = has_tensor_map;
    made.width = extents.at[line];
    made.step = strides.at[line];
    made.height = extents.at[1 - line];
    made.leading = strides.at[1 - line];
    made.batches = extents.at[2];
    made.batch_stride = strides.at[2];
  }
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END
