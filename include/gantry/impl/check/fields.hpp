// Matches the pointers inside a struct with the views that came with it.
#pragma once

#include <gantry/argument/refused.hpp>
#include <gantry/impl/body.hpp>
#include <gantry/impl/check/refusal.hpp>
#include <gantry/launcher/fields.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// How many of a view's bytes lie at and after an address; 0 if the address is outside it.
inline std::int64_t bytes_from(const buffer_argument& view, std::uintptr_t address) {
  const std::int64_t ahead = saturated_product(larger(view.span.ahead, 0), view.element_size);
  const std::int64_t behind = saturated_product(view.span.behind, view.element_size);
  const auto distance = static_cast<std::int64_t>(address - view.address);
  if (distance < -behind || distance >= ahead) return 0;
  return distance >= 0 ? ahead - distance : saturated_sum(ahead, -distance);
}

inline view_fault::kind compare_view(const attached_view& view,
                                     const parameter_description& field) {
  const type_description* wanted = field.place.element;
  if (wanted != nullptr && view.element != wanted && !view.is_bytes)
    return view_fault::other_element;
  return view.is_const && !field.type->pointee->is_const ? view_fault::read_only : view_fault::none;
}

struct chosen_view {
  const attached_view* view = nullptr;
  bool has_rival = false;  ///< another suitable view starts there too, and may be the field's
};

/// The view that judges a pointer. In order, it is best if it starts there, suits the field, and
/// reaches furthest.
inline chosen_view choose_view(attached_views views, const parameter_description& field,
                               std::uintptr_t address) {
  chosen_view best;
  int best_rank = 0;
  std::int64_t best_room = 0;
  for (const attached_view* view = views.at; view != views.at + views.count; ++view) {
    const bool starts = view->buffer->address == address;
    const bool is_endless = starts && view->buffer->span.ahead == unstated;
    const std::int64_t room = is_endless ? too_large : bytes_from(*view->buffer, address);
    if (!starts && room == 0) continue;
    const int rank =
        1 + (starts ? 2 : 0) + (compare_view(*view, field) == view_fault::none ? 1 : 0);
    if (rank == 4 && best_rank == 4 && view->buffer != best.view->buffer) best.has_rival = true;
    if (rank < best_rank || (rank == best_rank && room <= best_room)) continue;
    best.view = view;
    best_rank = rank;
    best_room = room;
  }
  return best;
}

/// The rest of a view from an address in it, in the field's own elements.
inline buffer_argument rest_of(const buffer_argument& view, std::uintptr_t address,
                               std::int64_t element_size) {
  buffer_argument rest = {address, {}, element_size};
  rest.memory = view.memory;
  if (view.span.ahead == unstated) return rest;
  rest.span.ahead =
      view.span.ahead < 0 ? view.span.ahead : bytes_from(view, address) / element_size;
  if (view.proven >= 0) rest.proven = rest.span.ahead * element_size;
  return rest;
}

/// The argument of a field that has no path: the one view of a span or a tensor map.
inline const void* whole_buffer(attached_views views, const parameter_description& field,
                                view_fault& fault) {
  if (views.count == 0) return &no_view;
  const attached_view& view = views.at[0];
  const buffer_argument& buffer = *view.buffer;
  const bool has_extents =
      buffer.rank >= 0 || buffer.address == 0 || is_refused(buffer) ||
      (buffer.span.ahead != unstated && (field.rank <= 1 || !field.place.is_implied));
  fault.view = &view;
  fault.what = !has_extents ? view_fault::no_length
               : !view.fits ? view_fault::too_wide
                            : compare_view(view, field);
  return &buffer;
}

inline const void* pointed_buffer(attached_views views, const parameter_description& field,
                                  std::uintptr_t address, argument_storage& room,
                                  view_fault& fault) {
  const std::int64_t element_size = larger(field.type->pointee->size, 1);
  const auto [view, has_rival] = address != 0 ? choose_view(views, field, address) : chosen_view{};
  if (view == nullptr) return look_up_raw(address, element_size, &room);
  fault.view = view;
  fault.what = compare_view(*view, field);
  if (view->buffer->address == address && is_whole_view(*view, field) && !has_rival)
    return view->buffer;
  return new (&room) auto(rest_of(*view->buffer, address, element_size));
}

/// A view that is null or empty needs no pointer into it, as its buffer may be absent.
inline bool is_used(const buffer_argument& view, bool is_first, const void* owner,
                    const parameter_description* field, const parameter_description* end) {
  for (; field != end; ++field) {
    if (!is_buffer(field->what)) continue;
    if (field->place.offset < 0) return is_first;
    const std::uintptr_t address = pointer_in(owner, field->place);
    if (address == view.address || bytes_from(view, address) != 0) return true;
  }
  return view.address == 0 || view.span.ahead == 0;
}

GANTRY_DETAIL_BODY view_fault flatten(const signature_description& signature,
                                      void* const* arguments, void** flat,
                                      argument_storage* rooms) {
  const int count = signature.parameter_count;
  for (int i = 0; i < count; ++i) flat[i] = arguments[i];
  const auto* attached = static_cast<const attached_views*>(arguments[count]);
  const parameter_description* all = signature.parameters;
  for (int i = count, end = count + signature.field_count; i < end;) {
    const int first = i;
    const int owner = all[first].place.owner;
    const attached_views views = attached != nullptr ? attached[owner] : attached_views{};
    for (; i < end && all[i].place.owner == owner; ++i) {
      const parameter_description& field = all[i];
      argument_storage& room = rooms[i - count];
      view_fault fault = {view_fault::none, i};
      flat[i] = const_cast<void*>(!is_buffer(field.what) ? value_in(arguments[owner], field, room)
                                  : field.place.offset < 0
                                      ? whole_buffer(views, field, fault)
                                      : pointed_buffer(views, field,
                                                       pointer_in(arguments[owner], field.place),
                                                       room, fault));
      if (fault.what != view_fault::none) return fault;
    }
    for (int k = 0; k < views.count; ++k) {
      if (is_used(*views.at[k].buffer, k == 0, arguments[owner], all + first, all + i)) continue;
      return {view_fault::unused, owner, &views.at[k]};
    }
  }
  return {};
}

/// For what `compare_view` finds.
GANTRY_DETAIL_COLD inline status refuse_elements(const call& made, int index, view_fault::kind what,
                                                 const attached_view& view,
                                                 const type_description* wanted) {
  if (what == view_fault::read_only) {
    return refuse_argument(made, index, errc::read_only,
                           {"is written, but points into a view of const elements"});
  }
  return refuse_argument(made, index, errc::wrong_dtype,
                         {"points into a view of ", spelled(view.element->name), ", but needs ",
                          spelled(wanted->name)});
}

GANTRY_DETAIL_COLD inline status refuse_view(const call& made, const view_fault& fault) {
  const attached_view& view = *fault.view;
  const auto* attached =
      static_cast<const attached_views*>(made.arguments[made.signature.parameter_count]);
  if (is_refused(*view.buffer)) {
    const status why = refusal_of(*view.buffer);
    const std::string which = fault.what == view_fault::unused
                                  ? text({"has view ", fault.view - attached[fault.index].at + 1,
                                          " of with_buffers, which "})
                                  : "";
    return refuse_argument(made, fault.index, why.code(), {which, status_access::of(why).reason});
  }
  if (fault.what == view_fault::unused) {
    return refuse_argument(
        made, fault.index, errc::invalid_pointer,
        {"has no field that points into view ", fault.view - attached[fault.index].at + 1,
         " of with_buffers, which is at ", address_text(view.buffer->address)});
  }
  if (fault.what == view_fault::other_element || fault.what == view_fault::read_only) {
    return refuse_elements(made, fault.index, fault.what, view,
                           made.signature.parameters[fault.index].place.element);
  }
  return refuse_argument(
      made, fault.index, errc::shape_mismatch,
      {fault.what == view_fault::no_length ? "needs a view that has its extents"
                                           : "is an mdspan that cannot hold this view: a stride is "
                                             "negative, or its index type is too narrow"});
}

/// Calls `status use(const call&)` with the same call, in which each field is a parameter.
template <class Use>
__attribute__((noinline)) status with_flat_fields(const call& made, const Use& use) {
  if (made.signature.field_count == 0) return use(made);
  void* flat[max_with_fields];
  argument_storage rooms[max_with_fields];
  const view_fault fault = flatten(made.signature, made.arguments, flat, rooms);
  if (fault.what != view_fault::none) return refuse_view(made, fault);
  const signature_description signature = made.signature.flattened();
  return use(call{made.target, signature, flat, made.where, unusual, made.shape});
}

}  // namespace detail
GANTRY_DETAIL_END
