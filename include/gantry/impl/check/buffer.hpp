// Checks a buffer argument against all of its contracts, and words each refusal.
#pragma once

#include <gantry/argument/refused.hpp>
#include <gantry/impl/check/memory.hpp>
#include <gantry/launcher/usual.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_COLD inline status refuse_unconverted(const call& made, int index) {
  const status why = refusal_of(made.buffer(index));
  return refuse_argument(made, index, why.code(), {status_access::of(why).reason});
}

GANTRY_DETAIL_COLD inline status refuse_negative(const call& made, int index) {
  return refuse_argument(made, index, errc::invalid_value,
                         {"is a view with a negative size, ", made.buffer(index).span.ahead});
}

GANTRY_DETAIL_COLD inline status refuse_null(const call& made, int index) {
  return refuse_argument(made, index, errc::null_pointer,
                         {"is null; pass a buffer, or declare it gantry::nullable"});
}

GANTRY_DETAIL_COLD inline status refuse_alignment(const call& made, int index) {
  return refuse_misaligned(made, index, made.buffer(index).address,
                           made.signature.parameters[index].alignment);
}

GANTRY_DETAIL_COLD inline status refuse_index32(const call& made, int index, std::int64_t used) {
  return refuse_argument(made, index, errc::invalid_value,
                         {"spans ", size_text(used), " elements, but the kernel indexes it with ",
                          "32 bits, which reach ", index32_reach});
}

/// What a kernel will use of a buffer, as far as the descriptor or the view says.
struct usage {
  footprint elements;
  std::int64_t least_bytes = unstated;
};

GANTRY_DETAIL_SELDOM inline status check_size(const call& made, int index,
                                              const dimension_values& values, usage& used) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  const std::int64_t held = buffer.span.ahead;
  if (held != unstated && held < 0) return refuse_negative(made, index);
  const auto falls_short = [](std::int64_t has, std::int64_t needs) {
    return needs != unstated && (needs < 0 || (has != unstated && has < needs));
  };

  used.elements = buffer.span;
  if (buffer.rank >= 0) {
    if (status layout = check_tensor(made, index, values); !layout.ok()) return layout;
  } else {
    const footprint shaped = declared_footprint(parameter, values);
    if (falls_short(held, shaped.ahead)) {
      return refuse_size(made, index, false, held, shaped.ahead, values);
    }
    if (shaped.ahead != unstated) used.elements = shaped;
  }
  if (parameter.bytes == nullptr) return {};
  used.least_bytes = values.size(*parameter.bytes);
  const std::int64_t held_bytes =
      held == unstated ? unstated : saturated_product(held, buffer.element_size);
  if (!falls_short(held_bytes, used.least_bytes)) return {};
  return refuse_size(made, index, true, held_bytes, used.least_bytes, values);
}

/// With no device, any address counts as device memory.
GANTRY_DETAIL_SELDOM __attribute__((noinline)) inline status check_buffer(
    const call& made, int index, const destination& at, const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  if (is_refused(buffer)) return refuse_unconverted(made, index);
  if (buffer.address == 0 && parameter.nullable) return {};
  usage used;
  if (status outcome = check_size(made, index, values, used); !outcome.ok()) return outcome;
  const auto [elements, least] = used;
  const bool is_empty = larger(elements.ahead, least) == 0 || (least == 0 && parameter.rank < 0);
  if (is_empty) return {};

  if (buffer.address == 0) return refuse_null(made, index);
  const bool opaque =
      parameter.what == role::pointer && buffer.memory.kind == memory_kind::unchecked;
  if (buffer.address % parameter.alignment != 0 && !opaque) return refuse_alignment(made, index);
  const std::int64_t indexed =
      elements.ahead != unstated ? elements.ahead : least / buffer.element_size;
  if (parameter.index32 && indexed > index32_reach) return refuse_index32(made, index, indexed);
  if (at.device == nullptr) return {};

  // A view that claims more than its allocation is wrong even if this kernel uses less.
  const auto in_bytes = [&](std::int64_t length) {
    return saturated_product(larger(length, 0), buffer.element_size);
  };
  const std::int64_t ahead = larger(least, in_bytes(larger(elements.ahead, buffer.span.ahead)));
  const reach needed = {static_cast<std::uint64_t>(ahead),
                        static_cast<std::uint64_t>(in_bytes(elements.behind))};
  return check_memory(made, index, at, needed, values);
}

}  // namespace detail
GANTRY_DETAIL_END
