// What the checks see of a buffer argument, whatever the caller passed.
#pragma once

#include <cstdint>
#include <gantry/core/arithmetic.hpp>
#include <gantry/signature/description.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum class memory_kind : std::uint8_t {
  unknown,    ///< pageable or freed, but also one past the end, or allocated under capture
  unchecked,  ///< the caller opted out
  refused,    ///< no buffer at all; see refused.hpp
  known,      ///< one of the three below; `find_range` does not ask which
  device,
  managed,
  pinned,
};

struct allocation {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  int device = -1;
  memory_kind kind = memory_kind::unknown;
  std::uint16_t identity = 0;  ///< from `identity_of`; 0 if nobody asked
};

/// A size that nobody has stated. No saturated result equals it.
inline constexpr std::int64_t unstated = INT64_MIN;

/// The elements that a buffer spans, counted from its address.
struct footprint {
  std::int64_t ahead = unstated;  ///< 0 if the buffer is empty; negative if its size was
  std::int64_t behind = 0;        ///< only negative strides reach here

  /// Adds an axis to a footprint that began as one element.
  constexpr void extend(std::int64_t extent, std::int64_t stride) {
    const std::int64_t step = saturated_product(extent - 1, stride);
    if (step < 0) behind = saturated_sum(behind, -step);
    if (step > 0) ahead = saturated_sum(ahead, step);
  }
};

/// The bytes around a buffer's address that must be valid. `ahead` is 0 if nothing says.
struct reach {
  std::uint64_t ahead = 0;
  std::uint64_t behind = 0;

  bool within(std::uintptr_t address, const allocation& memory) const {
    return ahead <= memory.end - address && behind <= address - memory.begin;
  }
};

/// The address comes first, so a pointer to this is also what the driver needs as the parameter.
struct buffer_argument {
  std::uintptr_t address = 0;
  footprint span = {};
  std::int64_t element_size = 1;
  int rank = -1;  ///< if not -1, this is a `tensor_argument`
  bool dense = true;
  allocation memory = {};
  /// How many dense bytes from the address lie in both the view and its allocation; -1 if unknown.
  std::int64_t proven = -1;
};

struct tensor_argument : buffer_argument {
  std::int64_t extents[max_rank];
  std::int64_t strides[max_rank];
};

/// Elements of `void` and of types that are only declared count as bytes. Files differ in which
/// types they define, so whatever calls this is always inlined too, and has no symbol to share.
template <class T>
GANTRY_DETAIL_INLINE buffer_argument buffer_at(T* pointer, std::int64_t length = unstated) {
  constexpr std::int64_t size = size_of<T>() == 0 ? 1 : size_of<T>();
  return {reinterpret_cast<std::uintptr_t>(pointer), {length}, size};
}

/// Asks the driver which allocation holds the buffer, whose size must be set. Any failure leaves
/// the memory unknown, for a launch to ask again.
void look_up(buffer_argument& buffer);

/// The same for a raw pointer, whose argument it makes in `room`.
const buffer_argument* look_up_raw(std::uintptr_t address, std::int64_t element_size, void* room);

class range_cache;
void look_up(buffer_argument& buffer, range_cache& cache);

inline buffer_argument looked_up(buffer_argument buffer) {
  look_up(buffer);
  return buffer;
}

/// An axis with no second element is never stepped along, so its stride means nothing.
constexpr bool stride_matters(const tensor_argument& tensor, int axis) {
  return tensor.extents[axis] > 1 && tensor.span.ahead != 0;
}

/// Fills in the row-major strides of a tensor's extents.
constexpr void set_dense_strides(tensor_argument& tensor) {
  std::int64_t stride = 1;
  for (int axis = tensor.rank - 1; axis >= 0; --axis) {
    tensor.strides[axis] = stride;
    stride = saturated_product(stride, tensor.extents[axis]);
  }
}

/// Works out the footprint and density of a tensor's extents and strides.
constexpr void measure(tensor_argument& tensor) {
  tensor.span = {1};
  tensor.dense = true;
  bool empty = false;
  std::int64_t dense_stride = 1;
  for (int axis = tensor.rank - 1; axis >= 0; --axis) {
    const std::int64_t extent = tensor.extents[axis];
    if (extent < 0) {
      tensor.span = {larger(extent, -too_large)};
      return;
    }
    empty = empty || extent == 0;
    if (extent != 1 && tensor.strides[axis] != dense_stride) tensor.dense = false;
    tensor.span.extend(extent, tensor.strides[axis]);
    dense_stride = saturated_product(dense_stride, extent);
  }
  if (empty) {
    tensor.span = {0};
    tensor.dense = true;
  }
}

}  // namespace detail
GANTRY_DETAIL_END
