// One pointer of an operator's `Arguments`, in one form whichever interface gave it, and the checks
// of its layout. Where its memory lies is left to the checks that every launch has.
#pragma once

#include <gantry/impl/check/refusal.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

enum class operand_use {
  unused,
  optional,  ///< checked unless it is null
  required,
};

/// With extents, it is a batch of matrices, each `height` lines of `width` elements. Strides count
/// elements.
struct operand {
  const void* address = nullptr;
  operand_use use = operand_use::unused;
  role what = role::in;                       ///< `pointer` if nothing says whether it is written
  const type_description* element = nullptr;  ///< what a view must hold; null takes any view
  int element_bits = 8;
  int address_alignment = 1;  ///< in bytes
  bool is_table = false;      ///< of pointers, which are in device memory and so are not read

  bool has_extents = false;
  int alignment = 1;            ///< the elements in one access
  bool has_tensor_map = false;  ///< which is encoded from every stride, used or not
  std::int64_t width = 1, height = 1, batches = 1;
  std::int64_t step = 1, leading = 0, batch_stride = 0;
  footprint further_axes = {1};
  std::int64_t odd_stride = 0;  ///< of a further axis, if it is no multiple of `alignment`

  /// Packed elements of 6 bits have accesses of 96 bytes, but TMA asks at most 32 of an address.
  void align_to(int elements) {
    alignment = elements > 1 ? elements : 1;
    const int bytes = (alignment * element_bits + 7) / 8;
    address_alignment = (bytes & -bytes) < 32 ? bytes & -bytes : 32;
  }

  void add_axis(std::int64_t extent, std::int64_t stride) {
    if (extent <= 0) height = 0;
    if (extent <= 1) return;
    further_axes.extend(extent, stride);
    if (stride % alignment != 0) odd_stride = stride;
  }

  bool is_touched() const { return use != operand_use::unused && width != 0 && height != 0; }
};

inline status check_stride(const call& made, int index, const operand& given, const char* what,
                           std::int64_t stride, std::int64_t extent) {
  if (extent <= 1 && !given.has_tensor_map) return {};
  if (stride % given.alignment != 0) {
    return refuse_argument(made, index, errc::misaligned,
                           {"has a ", what, " of ", stride, ", but needs a multiple of ",
                            given.alignment, " elements"});
  }
  const std::int64_t most = (std::int64_t{8} << 40) / given.element_bits - 1;
  if (!given.has_tensor_map || (stride >= 0 && stride <= most)) return {};
  return refuse_argument(made, index, errc::invalid_value,
                         {"has a ", what, " of ", stride, ", but TMA allows 0 to ", most});
}

/// Inputs may overlap themselves, which is how a bias is broadcast. In an output that is a race.
inline status check_output_is_distinct(const call& made, int index, const operand& output) {
  if (output.height > 1 && output.step == 1 && output.leading > -output.width &&
      output.leading < output.width) {
    return refuse_argument(made, index, errc::shape_mismatch,
                           {"has a leading dimension of ", output.leading, ", but needs at least ",
                            output.width, " not to overlap itself"});
  }
  if (output.batches <= 1 || output.batch_stride != 0) return {};
  return refuse_argument(made, index, errc::shape_mismatch,
                         {"has a batch stride of 0, so its ", output.batches, " batches overlap"});
}

inline status check_layout(const call& made, int index, const operand& given) {
  const auto address = reinterpret_cast<std::uintptr_t>(given.address);
  const bool is_written = given.what == role::out;
  if (address == 0 && given.is_touched() && given.use == operand_use::required) {
    return refuse_argument(made, index, errc::null_pointer,
                           {"is null, but the kernel ", is_written ? "writes" : "reads", " it"});
  }
  if ((!given.is_touched() || address == 0) && !given.has_tensor_map) return {};

  const auto alignment = static_cast<std::uintptr_t>(given.address_alignment);
  if (address % alignment != 0) return refuse_misaligned(made, index, address, alignment);
  status outcome =
      check_stride(made, index, given, "leading dimension", given.leading, given.height);
  if (outcome.ok()) {
    outcome = check_stride(made, index, given, "batch stride", given.batch_stride, given.batches);
  }
  if (outcome.ok()) outcome = check_stride(made, index, given, "stride", given.odd_stride, 2);
  return outcome.ok() && is_written ? check_output_is_distinct(made, index, given) : outcome;
}

/// The operand as a span of all that the kernel touches; of bytes, if its elements are smaller.
inline buffer_argument buffer_of(const operand& given) {
  const auto address = reinterpret_cast<std::uintptr_t>(given.address);
  const bool has_bytes = given.element_bits % 8 == 0;
  const std::int64_t element_size = has_bytes ? given.element_bits / 8 : 1;
  if (!given.is_touched()) return {address, {0}, element_size};
  if (!given.has_extents) return {address, {}, element_size};

  // The last access of a line is whole, even if the line ends inside it.
  const std::int64_t accesses = (given.width - 1) / given.alignment + 1;
  footprint span = given.further_axes;
  span.extend(saturated_product(accesses, given.alignment), given.step);
  span.extend(given.height, given.leading);
  span.extend(given.batches, given.batch_stride);
  const auto in_bytes = [&](std::int64_t elements) {
    return saturated_sum(saturated_product(elements, given.element_bits), 7) / 8;
  };
  if (!has_bytes) span = {in_bytes(span.ahead), in_bytes(span.behind)};
  return {address, span, element_size, -1, span.behind == 0};
}

}  // namespace detail
GANTRY_DETAIL_END
