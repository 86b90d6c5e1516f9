// Holds an operator's operands to the views of `with_buffers`.
#pragma once

#include <gantry/cutlass/operand.hpp>
#include <gantry/impl/check/fields.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline status check_within_view(const call& made, int index, const buffer_argument& buffer,
                                const buffer_argument& view) {
  if (view.span.ahead == unstated) return {};
  const std::int64_t held = bytes_from(view, buffer.address) / buffer.element_size;
  if (buffer.span.ahead > held) {
    return refuse_argument(
        made, index, errc::buffer_too_small,
        {"spans ", size_text(buffer.span.ahead), " elements, but its view holds ", held});
  }
  const auto back =
      static_cast<std::uintptr_t>(saturated_product(buffer.span.behind, buffer.element_size));
  if (back == 0 || bytes_from(view, buffer.address - back) != 0) return {};
  return refuse_argument(made, index, errc::buffer_too_small,
                         {"reaches ", back, " bytes back, out of its view"});
}

/// Gives `buffer` the memory of the view that it points into, and that view's end if it has none.
inline status take_view(const call& made, int index, const operand& given, attached_views views,
                        buffer_argument& buffer) {
  if (buffer.address == 0 || !given.is_touched()) return {};
  parameter_description as_field;
  as_field.type = given.what == role::out ? &type_of<void*> : &type_of<const void*>;
  as_field.place.element = given.element;
  const attached_view* view = choose_view(views, as_field, buffer.address).view;
  if (view == nullptr) return {};
  if (const view_fault::kind fault = compare_view(*view, as_field); fault != view_fault::none) {
    return refuse_elements(made, index, fault, *view, given.element);
  }
  if (!given.has_extents) {
    buffer = rest_of(*view->buffer, buffer.address, buffer.element_size);
    return {};
  }
  buffer.memory = view->buffer->memory;
  return check_within_view(made, index, buffer, *view->buffer);
}

/// Refuses a view that could not be made, or that no buffer of the call points into.
inline status check_views_are_used(const call& made, attached_views views) {
  for (int k = 0; k < views.count; ++k) {
    const buffer_argument& view = *views.at[k].buffer;
    if (is_refused(view)) {
      const status why = refusal_of(view);
      return refuse(made, why.code(),
                    {"view ", k + 1, " of with_buffers ", status_access::of(why).reason});
    }
    bool is_used = view.address == 0 || view.span.ahead == 0;
    for (int i = 0; i < made.signature.parameter_count && !is_used; ++i) {
      if (!is_buffer(made.signature.parameters[i].what)) continue;
      const std::uintptr_t address = made.buffer(i).address;
      is_used = address == view.address || bytes_from(view, address) != 0;
    }
    if (is_used) continue;
    return refuse(made, errc::invalid_pointer,
                  {"no pointer that was found in its Arguments points into view ", k + 1,
                   " of with_buffers, which is at ", address_text(view.address)});
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
