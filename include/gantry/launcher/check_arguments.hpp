// The one path that every launcher's arguments take.
#pragma once

#include <gantry/launcher/check_memory.hpp>
#include <gantry/launcher/check_number.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_negative(const call& made, int index) {
  return refuse_argument(made, index, errc::invalid_value,
                         {"is a view with a negative size, ", made.buffer(index).span.ahead});
}

GANTRY_DETAIL_COLD inline status refuse_null(const call& made, int index) {
  return refuse_argument(made, index, errc::null_pointer,
                         {"is null; pass a buffer, or declare it gantry::nullable"});
}

GANTRY_DETAIL_COLD inline status refuse_alignment(const call& made, int index) {
  const std::uintptr_t address = made.buffer(index).address;
  const std::uint32_t alignment = made.signature.parameters[index].alignment;
  return refuse_argument(made, index, errc::misaligned,
                         {"is at ", address_text(address), ", but must be aligned to ", alignment,
                          " bytes; the remainder is ", address % alignment});
}

GANTRY_DETAIL_COLD inline status refuse_index32(const call& made, int index, std::int64_t used) {
  return refuse_argument(made, index, errc::invalid_value,
                         {"spans ", size_text(used), " elements, but the kernel indexes it with ",
                          "32 bits, which reach 2147483648"});
}

GANTRY_DETAIL_INLINE status check_buffer(const call& made, int index, const site* place,
                                         const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  if (buffer.address == 0 && parameter.nullable) return {};
  const std::int64_t held = buffer.span.ahead;
  const bool has_length = held != unstated;
  if (has_length && held < 0) return refuse_negative(made, index);

  // What the kernel will use, in elements and in bytes, as far as anything says.
  footprint used = buffer.span;
  if (buffer.rank >= 0) {
    if (status layout = check_tensor(made, index, values); !layout.ok()) return layout;
  } else if (const footprint shaped = declared_footprint(parameter, values);
             shaped.ahead != unstated) {
    if (shaped.ahead < 0 || (has_length && held < shaped.ahead)) {
      return refuse_size(made, index, false, held, shaped.ahead, values);
    }
    used = shaped;
  }
  const std::int64_t least = parameter.bytes != nullptr ? values.size(*parameter.bytes) : unstated;
  const std::int64_t held_bytes = has_length ? saturated_product(held, buffer.element_size) : 0;
  if (least != unstated && (least < 0 || (has_length && held_bytes < least))) {
    return refuse_size(made, index, true, held_bytes, least, values);
  }
  const bool nothing_used = larger(used.ahead, least) == 0 || (least == 0 && parameter.rank < 0);
  if (nothing_used) return {};

  if (buffer.address == 0) return refuse_null(made, index);
  if ((buffer.address & (parameter.alignment - 1)) != 0) {
    const bool opaque =
        parameter.what == role::pointer && buffer.memory.kind == memory_kind::unchecked;
    if (!opaque) return refuse_alignment(made, index);
  }
  if (parameter.index32) {
    const std::int64_t indexed = used.ahead != unstated ? used.ahead : least / buffer.element_size;
    if (indexed > std::int64_t{1} << 31) return refuse_index32(made, index, indexed);
  }
  if (place == nullptr) return {};

  // A view that claims more than its allocation is wrong even if this kernel uses less.
  const std::int64_t ahead =
      has_length ? held_bytes
                 : larger(least, saturated_product(larger(used.ahead, 0), buffer.element_size));
  const std::int64_t behind = saturated_product(used.behind, buffer.element_size);
  const reach needed = {static_cast<std::uint64_t>(ahead), static_cast<std::uint64_t>(behind)};
  return check_memory(made, index, *place, needed, values);
}

/// Without a `place`, runs every check that needs no driver. Numbers come first, because a wrong
/// one would otherwise be reported as a wrong buffer.
inline status check_arguments(const call& made, const site* place) {
  const parameter_description* parameters = made.signature.parameters;
  const int count = made.signature.parameter_count;
  for (int i = 0; i < count; ++i) {
    if (parameters[i].what != role::scalar || !is_number(parameters[i].type->kind)) continue;
    if (status outcome = check_number(made, i); !outcome.ok()) return outcome;
  }
  const dimension_values values(made);
  for (int i = 0; i < count; ++i) {
    if (!is_buffer(parameters[i].what)) continue;
    if (status outcome = check_buffer(made, i, place, values); !outcome.ok()) return outcome;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
