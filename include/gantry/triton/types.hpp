// Triton's types: their names in Python, in the IR and in C++.
#pragma once

#include <cuda.h>

#include <gantry/impl/binary/entry.hpp>
#include <gantry/triton/description.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct triton_type {
  std::string_view python, ir, cpp;
  const type_description* passed;  ///< a type of the same kind and size
};

struct fp8_bits {
  std::uint8_t bits;
};

/// The IR writes most integers without a sign, so the "i" rows stand for either.
inline constexpr triton_type triton_types[] = {
    {"i1", "i1", "bool", &type_of<bool>},
    {"u1", "ui1", "bool", &type_of<bool>},
    {"i8", "i8", "int8_t", &type_of<std::int8_t>},
    {"i16", "i16", "int16_t", &type_of<std::int16_t>},
    {"i32", "i32", "int32_t", &type_of<std::int32_t>},
    {"i64", "i64", "int64_t", &type_of<std::int64_t>},
    {"u8", "ui8", "uint8_t", &type_of<std::uint8_t>},
    {"u16", "ui16", "uint16_t", &type_of<std::uint16_t>},
    {"u32", "ui32", "uint32_t", &type_of<std::uint32_t>},
    {"u64", "ui64", "uint64_t", &type_of<std::uint64_t>},
    {"fp16", "f16", "__half", &type_of<__half>},
    {"bf16", "bf16", "__nv_bfloat16", &type_of<__nv_bfloat16>},
    {"fp32", "f32", "float", &type_of<float>},
    {"fp64", "f64", "double", &type_of<double>},
    {"fp8e4nv", "f8E4M3FN", "__nv_fp8_e4m3", &type_of<fp8_bits>},
    {"fp8e4nv", "f8E4M3FNUZ", "__nv_fp8_e4m3", &type_of<fp8_bits>},  // its name up to 3.0
    {"fp8e5", "f8E5M2", "__nv_fp8_e5m2", &type_of<fp8_bits>},
    {"nvTmaDesc", "", "CUtensorMap", &type_of<CUtensorMap>},
};

inline bool is_pointer(const triton::parameter& parameter) {
  return parameter.type.starts_with('*');
}

/// The type, or what it points to. Null if there is no such type.
inline const triton_type* element_type(const triton::parameter& parameter) {
  std::string_view name = parameter.type;
  consume(name, "*");
  for (const triton_type& type : triton_types) {
    if (type.python == name) return &type;
  }
  return nullptr;
}

/// A parameter as the one comparison sees it. Requires a known type.
inline compiled_parameter compiled_form(const triton::parameter& parameter) {
  const triton_type& element = *element_type(parameter);
  const bool pointer = is_pointer(parameter);
  compiled_parameter made;
  made.name = parameter.name;
  made.size = pointer ? 8 : element.passed->size;
  made.kind = machine_kind::bytes;
  if (is_real(element.passed->kind)) made.kind = machine_kind::floating;
  if (element.python[0] == 'i' || element.python[0] == 'u') made.kind = machine_kind::integer;
  if (pointer) made.kind = machine_kind::pointer;
  made.type.spelling = text({element.cpp, pointer ? "*" : ""});
  made.type.element = element.python == "nvTmaDesc" ? spelled(element.passed->name) : element.cpp;
  made.type.kind = element.passed->kind;
  made.type.element_size = element.passed->size;
  made.type.pointers = pointer ? 1 : 0;
  made.type.const_levels = made.type.pointers;  // Triton has no const, so none can be lost.
  if (parameter.tensor.rank != 0) {
    made.contracts = text({"tensor descriptor of ", parameter.tensor.rank, " axes"});
  } else if (parameter.divisibility != 1) {
    made.contracts = text({pointer ? "aligned<" : "multiple_of<", parameter.divisibility, ">"});
  }
  return made;
}

/// The kernel as its caller sees it: no hidden pointers, and one parameter for each descriptor.
inline compiled_entry compiled_form(const triton::description& kernel) {
  compiled_entry made;
  made.symbol = made.name = kernel.name;
  made.evidence = evidence_level::types;
  made.has_parameters = true;
  for (const triton::parameter& each : kernel.parameters) {
    made.parameters.emplace_back() = compiled_form(each);
  }
  return made;
}

}  // namespace detail
GANTRY_DETAIL_END
