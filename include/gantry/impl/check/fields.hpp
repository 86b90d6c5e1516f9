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

/// The index of the view that judges a pointer, or -1. In order, it is best if the view starts
/// there, suits the field, has not judged another, and reaches furthest.
inline int choose_view(attached_views views, std::uint64_t used, const parameter_description& field,
                       std::uintptr_t address) {
  int best = -1;
  wide_int best_merit = 0;
  for (int i = 0; i < views.count; ++i) {
    const bool starts = views.at[i].buffer->address == address;
    const std::int64_t room = bytes_from(*views.at[i].buffer, address);
    if (!starts && room == 0) continue;
    const bool suits = compare_view(views.at[i], field) == view_fault::none;
    const int rank = (starts ? 4 : 0) + (suits ? 2 : 0) + (starts && (used >> i & 1) == 0 ? 1 : 0);
    const wide_int merit = (wide_int{rank} << 64) + (starts ? 0 : room);
    if (merit <= best_merit) continue;
    best = i;
    best_merit = merit;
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

/// Matches the fields of one parameter with its views.
class field_matcher {
 public:
  field_matcher(const void* owner, attached_views views) : owner_(owner), views_(views) {}

  GANTRY_DETAIL_INLINE const void* argument_of(const parameter_description& field,
                                               argument_storage& room) {
    if (!is_buffer(field.what)) return value_in(owner_, field, room);
    if (field.place.offset < 0) return whole_buffer(field, room);
    const std::uintptr_t address = pointer_in(owner_, field.place);
    // Views usually come in the order of their fields.
    if (next_ < views_.count) [[likely]] {
      const attached_view& view = views_.at[next_];
      if (is_own_view(view, field, address)) [[likely]] {
        used_ |= std::uint64_t{1} << next_++;
        return view.buffer;
      }
    }
    return search(field, address, room);
  }

  /// A view that is null or empty needs no pointer into it, as its buffer may be absent.
  GANTRY_DETAIL_INLINE void check_all_used(const parameter_description* first,
                                           const parameter_description* end) {
    for (int i = next_; i < views_.count; ++i) {
      const buffer_argument& view = *views_.at[i].buffer;
      bool is_used = (used_ >> i & 1) != 0 || view.address == 0 || view.span.ahead == 0;
      for (const parameter_description* field = first; !is_used && field != end; ++field) {
        if (!is_buffer(field->what) || field->place.offset < 0) continue;
        const std::uintptr_t address = pointer_in(owner_, field->place);
        is_used = address == view.address || bytes_from(view, address) != 0;
      }
      if (is_used) continue;
      fault = {view_fault::unused, first->place.owner, &views_.at[i]};
      return;
    }
  }

  view_fault fault;

 private:
  __attribute__((noinline)) const void* search(const parameter_description& field,
                                               std::uintptr_t address, argument_storage& room) {
    const std::int64_t element_size = larger(field.type->pointee->size, 1);
    const int chosen = address != 0 ? choose_view(views_, used_, field, address) : -1;
    if (chosen < 0) return look_up_raw(address, element_size, &room);
    const attached_view& view = views_.at[chosen];
    used_ |= std::uint64_t{1} << chosen;
    fault = {compare_view(view, field), 0, &view};
    if (view.buffer->address == address && is_whole_view(view, field)) return view.buffer;
    return new (&room) auto(rest_of(*view.buffer, address, element_size));
  }

  __attribute__((noinline)) const void* whole_buffer(const parameter_description& field,
                                                     argument_storage& room) {
    if (views_.count == 0) return &no_view;
    const attached_view& view = views_.at[0];
    used_ |= 1;
    if (view.element == nullptr) return new (&room) auto(looked_up(*view.buffer));
    const bool has_extents =
        view.buffer->rank >= 0 || (field.rank <= 1 && view.buffer->span.ahead != unstated);
    const bool is_absent = view.buffer->memory.kind == memory_kind::unknown;
    fault = {has_extents || is_absent ? compare_view(view, field) : view_fault::no_length, 0,
             &view};
    if (!view.fits) fault.what = view_fault::too_wide;
    return view.buffer;
  }

  const void* owner_;
  attached_views views_;
  std::uint64_t used_ = 0;
  int next_ = 0;  ///< all views before this one are used
};

GANTRY_DETAIL_HOT GANTRY_DETAIL_BODY view_fault flatten(const signature_description& signature,
                                                        void* const* arguments, bool is_kernel,
                                                        void** flat, argument_storage* rooms) {
  const int count = signature.parameter_count;
  for (int i = 0; i < count; ++i) flat[i] = arguments[i];
  const auto* attached = static_cast<const attached_views*>(arguments[count]);
  const parameter_description* field = signature.parameters + count;
  const parameter_description* end = field + signature.field_count;
  for (flat += count; field != end;) {
    const parameter_description* first = field;
    const int owner = first->place.owner;
    // A host function's span is of host memory, unless a field says otherwise.
    const bool has_views = attached != nullptr && (is_kernel || !first->place.is_implied);
    field_matcher matcher(arguments[owner], has_views ? attached[owner] : attached_views{});
    for (; field != end && field->place.owner == owner; ++field) {
      *flat++ = const_cast<void*>(matcher.argument_of(*field, *rooms++));
      if (matcher.fault.what == view_fault::none) continue;
      return {matcher.fault.what, static_cast<int>(field - signature.parameters),
              matcher.fault.view};
    }
    matcher.check_all_used(first, field);
    if (matcher.fault.what != view_fault::none) return matcher.fault;
  }
  return {};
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
  if (fault.what == view_fault::other_element) {
    return refuse_argument(made, fault.index, errc::wrong_dtype,
                           {"points into a view of ", spelled(view.element->name), ", but needs ",
                            spelled(made.signature.parameters[fault.index].place.element->name)});
  }
  if (fault.what == view_fault::read_only) {
    return refuse_argument(made, fault.index, errc::read_only,
                           {"is written, but points into a view of const elements"});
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
  const view_fault fault =
      flatten(made.signature, made.arguments, made.shape != nullptr, flat, rooms);
  if (fault.what != view_fault::none) return refuse_view(made, fault);
  const signature_description signature = made.signature.flattened();
  return use(call{made.target, signature, flat, made.where, unusual, made.shape});
}

}  // namespace detail
GANTRY_DETAIL_END
