// From a C++ type's spelling to its description, for signatures that are made at run time.
#pragma once

#include "errors.hpp"
// Python's header comes first.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <gantry/impl/binary/match/spelling.hpp>
#include <list>

namespace gantry_python {

struct known_type {
  const type_description *value, *pointer, *const_pointer;
};

template <class... T>
inline constexpr known_type table_of_types[] = {{&type_of<T>, &type_of<T*>, &type_of<const T*>}...};

/// Null unless the type is built in, or is one of CUDA's that tensors hold.
inline const known_type* find_type(std::string_view element) {
  for (const known_type& known :
       table_of_types<void, bool, char, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                      std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, __half,
                      __nv_bfloat16, float, double, __nv_fp8_e4m3, __nv_fp8_e5m2, __half2,
                      __nv_bfloat162, float2, float4, double2, int2, int4, uint2, uint4, uchar4,
                      cudaError_t>) {
    if (compare_spellings(spelled(known.value->name), element) == likeness::same) return &known;
  }
  return nullptr;
}

/// What messages call a type of which only the size is known.
struct untyped;

/// Owns the descriptions that no C++ type gives.
class type_store {
 public:
  /// `spelling` is `[const ]ELEMENT[*]`, where a number stands for that many bytes of an unknown
  /// type. After a leading "?", only the type's size is compared with the code.
  const type_description& describe(std::string_view spelling, const subject& about) {
    std::string_view element = trimmed(spelling);
    if (consume(element, "?")) {
      type_description& loose = made_.emplace_back(describe(element, about));
      loose.is_untyped = true;
      return loose;
    }
    const bool is_const = consume(element, "const ");
    const bool is_pointer = element.ends_with('*');
    element = trimmed(element.substr(0, element.size() - (is_pointer ? 1 : 0)));
    if (const known_type* known = find_type(element)) {
      return *(!is_pointer ? known->value : is_const ? known->const_pointer : known->pointer);
    }
    const std::int64_t size = number_in(element);
    if (size < 1 || size > INT32_MAX) {
      refuse_declaration(about, {"has the type '", spelling, "', which gantry does not know"});
    }
    const type_description& bytes = made_.emplace_back(
        type_description{type_kind::opaque, is_const, static_cast<std::uint32_t>(size), 1, nullptr,
                         spell_type<untyped>, nullptr, true});
    if (!is_pointer) return bytes;
    type_description& pointer = made_.emplace_back(type_of<untyped*>);
    pointer.pointee = &bytes;
    return pointer;
  }

 private:
  std::list<type_description> made_;
};

}  // namespace gantry_python
