// Whether a value or a buffer may hold a pointer that its signature does not show.
#pragma once

#include <gantry/core/vectors.hpp>
#include <gantry/launcher/kernel.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Whether a struct is one of CUDA's own, such as `float4` or `dim3`.
inline bool holds_only_numbers(const type_description& type) {
  std::string_view name =
      spelled(type.equivalent_name != nullptr ? type.equivalent_name : type.name);
  if (name.starts_with("const ")) name.remove_prefix(6);
  return name == "dim3" || cuda_vector_named(name).lanes != 0;
}

/// A type that is only declared has the size 0.
GANTRY_DETAIL_INLINE bool may_hold_pointer(const type_description& type) {
  if (type.kind != type_kind::opaque) return type.kind == type_kind::pointer;
  return type.size == 0 || (type.size >= sizeof(void*) && !holds_only_numbers(type));
}

/// Whether a struct has room for a pointer outside its `count` fields.
inline bool has_room_beside(const parameter_description* fields, int count, std::uint32_t size) {
  const auto begin_of = [&](int i) { return static_cast<std::uint32_t>(fields[i].place.offset); };
  const auto end_of = [&](int i) { return begin_of(i) + fields[i].type->size; };
  // A gap begins at the start or at a field's end. Usually the next field fills it.
  for (int before = -1; before < count; ++before) {
    const std::uint32_t start = before < 0 ? 0 : end_of(before);
    bool is_free = start + sizeof(void*) <= size;
    for (int step = 1; is_free && step <= count; ++step) {
      const int other = (before + step) % count;
      is_free = end_of(other) <= start || begin_of(other) >= start + sizeof(void*);
    }
    if (is_free) return true;
  }
  return false;
}

/// Whether a value of a flattened signature may hold a pointer that is no field.
inline bool hides_pointer(const signature_description& signature, int index) {
  const parameter_description* first = signature.parameters + index;
  const parameter_description* end = signature.parameters + signature.parameter_count;
  while (first != end && first->place.owner != index) ++first;
  if (first == end) return true;
  if (first->place.is_implied) return false;
  int count = 0;
  while (first + count != end && first[count].place.owner == index) ++count;
  return has_room_beside(first, count, signature.parameters[index].type->size);
}

}  // namespace detail
GANTRY_DETAIL_END
