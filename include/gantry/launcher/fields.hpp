// Gives each field of a call an argument of its own, so that the checks of parameters serve it too.
#pragma once

#include <gantry/argument/attached.hpp>
#include <gantry/launcher/call.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Room for whichever argument a bare value becomes.
union argument_storage {
  argument_storage() {}  // NOLINT(modernize-use-equals-default): the members would delete it

  buffer_argument buffer;
  number_argument number;
  host_argument host;
};

/// Stands in where a tensor map, or a C caller's span, came with no view. It passes every check.
inline constexpr buffer_argument no_view = {.address = std::uintptr_t{1} << 62,
                                            .memory = {.kind = memory_kind::unchecked},
                                            .proven = too_large - 1};

GANTRY_DETAIL_INLINE std::uintptr_t pointer_in(const void* owner, const field_place& place) {
  std::uintptr_t address = 0;
  __builtin_memcpy(&address, static_cast<const char*>(owner) + place.offset, sizeof address);
  return address;
}

/// A span or a tensor map has an implied field. This says whether the field at `index` is such a
/// field, and the descriptor's own field for the same buffer follows it.
GANTRY_DETAIL_INLINE bool is_restated(const signature_description& signature, int index) {
  const parameter_description* field = signature.parameters + index;
  return field->place.is_implied && index + 1 < signature.parameter_count &&
         field[1].place.owner == field->place.owner && field[1].place.offset < 0;
}

/// The argument of a field that is no buffer.
GANTRY_DETAIL_INLINE const void* value_in(const void* owner, const parameter_description& field,
                                          argument_storage& room) {
  const void* value = static_cast<const char*>(owner) + field.place.offset;
  return is_number(field.type->kind) ? new (&room) auto(number_at(value, *field.type)) : value;
}

/// Whether the view's shape says anything of a field that it starts at. A workspace's does not,
/// nor that of a tensor which packs several fields along a further axis.
GANTRY_DETAIL_INLINE bool is_whole_view(const attached_view& view,
                                        const parameter_description& field) {
  const bool has_elements = view.element == field.place.element || field.place.element == nullptr;
  return has_elements &&
         (view.buffer->rank < 0 || field.rank < 0 || view.buffer->rank == field.rank);
}

GANTRY_DETAIL_INLINE bool is_own_view(const attached_view& view, const parameter_description& field,
                                      std::uintptr_t address) {
  return view.buffer->address == address && is_whole_view(view, field) &&
         (!view.is_const || field.what == role::in);
}

/// Why the views of a value do not go with its fields.
struct view_fault {
  enum kind { none, other_element, read_only, no_length, too_wide, unused };

  kind what = none;
  int index = 0;  ///< of the field; for `unused`, of its owner
  const attached_view* view = nullptr;
};

/// Fills `flat` with the arguments of `signature.flattened()`. `rooms` has one for each field.
view_fault flatten(const signature_description& signature, void* const* arguments, void** flat,
                   argument_storage* rooms);

/// How many buffers a parameter has among the fields that come before this index.
constexpr int buffers_before(const signature_description& signature, int owner, int index) {
  int count = 0;
  for (int i = signature.parameter_count; i < index; ++i) {
    count += signature.parameters[i].place.owner == owner && is_buffer(signature.parameters[i].what)
                 ? 1
                 : 0;
  }
  return count;
}

template <const signature_description& Signature, int Index>
GANTRY_DETAIL_INLINE bool take_in_order(void* const* arguments, const attached_views* attached,
                                        void** flat, [[maybe_unused]] argument_storage* rooms) {
  constexpr const parameter_description& one = Signature.parameters[Index];
  constexpr int owner = one.place.owner;
  if constexpr (owner < 0) {
    constexpr int views = buffers_before(Signature, Index, Signature.flattened().parameter_count);
    flat[Index] = arguments[Index];
    return !one.has(contract_kind::field) || attached[Index].count == views;
  } else if constexpr (!is_buffer(one.what)) {
    flat[Index] = const_cast<void*>(
        value_in(arguments[owner], one, rooms[Index - Signature.parameter_count]));
    return true;
  } else if constexpr (one.place.offset >= 0) {
    constexpr int position = buffers_before(Signature, owner, Index);
    const attached_view& view = attached[owner].at[position];
    flat[Index] = const_cast<buffer_argument*>(view.buffer);
    return is_own_view(view, one, pointer_in(arguments[owner], one.place));
  } else {
    return false;
  }
}

/// `flatten`, for the usual call that gives each buffer its own view, in order. Otherwise false.
template <const signature_description& Signature, int... Index>
GANTRY_DETAIL_INLINE bool flatten_in_order(void* const* arguments, void** flat,
                                           argument_storage* rooms,
                                           std::integer_sequence<int, Index...>) {
  const auto* attached = static_cast<const attached_views*>(arguments[Signature.parameter_count]);
  return attached != nullptr &&
         (take_in_order<Signature, Index>(arguments, attached, flat, rooms) && ...);
}

}  // namespace detail
GANTRY_DETAIL_END
