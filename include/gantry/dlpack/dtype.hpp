// Which DLPack data types stand for a C++ element type, and their names.
#pragma once

#include <dlpack/dlpack.h>

#include <gantry/core/text.hpp>
#include <gantry/signature/type.hpp>

#if DLPACK_MAJOR_VERSION != 1 || DLPACK_MINOR_VERSION < 2
#error "gantry needs the header of DLPack 1.2 or a later 1.x; with CMake, set DLPACK_ROOT"
#endif

GANTRY_DETAIL_BEGIN
namespace detail::dl {

constexpr DLDataType dtype(int code, unsigned bits, unsigned lanes = 1) {
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits),
          static_cast<std::uint16_t>(lanes)};
}

constexpr bool same(DLDataType a, DLDataType b) {
  return __builtin_bit_cast(std::uint32_t, a) == __builtin_bit_cast(std::uint32_t, b);
}

/// The tensors that hold one element type.
struct element_format {
  DLDataType whole = {}, also = {};  ///< either is one element; unused if it has no bits
  /// Frameworks have no vectors or structs, so a last axis of `parts` of these is one element too.
  DLDataType part = {};
  std::uint32_t parts = 0;
  bool is_any = false;
};

constexpr element_format either_sign(std::uint32_t size) {
  return {dtype(kDLInt, 8 * size), dtype(kDLUInt, 8 * size)};
}

constexpr element_format vector_of(int code, unsigned bits, unsigned lanes) {
  const bool is_complex = code == kDLFloat && lanes == 2;  // As `cuComplex` is `float2`.
  return {dtype(code, bits, lanes), is_complex ? dtype(kDLComplex, 2 * bits) : DLDataType{},
          dtype(code, bits), lanes};
}

/// Types are known by name, so that none of their headers is needed.
GANTRY_DETAIL_COLD inline element_format struct_format(std::string_view name, std::uint32_t size) {
  const struct {
    std::string_view ending;
    element_format format;
  } named[] = {
      {"__nv_fp8_e4m3", {dtype(kDLFloat8_e4m3fn, 8)}},
      {"__nv_fp8_e5m2", {dtype(kDLFloat8_e5m2, 8)}},
      {"__nv_fp8_e8m0", {dtype(kDLFloat8_e8m0fnu, 8)}},
      {"__nv_fp4x2_e2m1", {dtype(kDLFloat4_e2m1fn, 4, 2)}},
      {"cutlass::float_e4m3_t", {dtype(kDLFloat8_e4m3fn, 8)}},
      {"cutlass::float_e5m2_t", {dtype(kDLFloat8_e5m2, 8)}},
      {"__half2", vector_of(kDLFloat, 16, 2)},
      {"__nv_bfloat162", vector_of(kDLBfloat, 16, 2)},
      {"::complex<float>", vector_of(kDLFloat, 32, 2)},
      {"::complex<double>", vector_of(kDLFloat, 64, 2)},
  };
  for (const auto& known : named) {
    if (name.ends_with(known.ending)) return known.format;
  }
  if (size == 0) return {.is_any = true};

  // CUDA's vectors, such as "float4", "uchar2" and "double4_32a".
  if (name.ends_with("_16a") || name.ends_with("_32a")) name.remove_suffix(4);
  const auto lanes = static_cast<unsigned>(name.back() - '0');
  name.remove_suffix(1);
  if (lanes >= 1 && lanes <= 4) {
    if (name == "float" || name == "double") return vector_of(kDLFloat, 8 * size / lanes, lanes);
    const int code = name.starts_with('u') ? kDLUInt : kDLInt;
    if (code == kDLUInt) name.remove_prefix(1);
    for (const std::string_view integer : {"char", "short", "int", "long", "longlong"}) {
      if (name == integer) return vector_of(code, 8 * size / lanes, lanes);
    }
  }
  return {.part = dtype(kDLUInt, 8), .parts = size};
}

/// Of the canonical type, without const or volatile.
GANTRY_DETAIL_COLD inline std::string_view bare_name(const type_description& type) {
  std::string_view name = spelled(type.equivalent_name ? type.equivalent_name : type.name);
  for (const std::string_view qualifier : {"const ", "volatile "}) {
    if (name.starts_with(qualifier)) name.remove_prefix(qualifier.size());
  }
  return name;
}

GANTRY_DETAIL_COLD inline element_format format_for(const type_description& element) {
  const unsigned bits = 8 * element.size;
  switch (element.kind) {
    case type_kind::none:
      return {.is_any = true};
    case type_kind::boolean:
      return {dtype(kDLBool, 8)};
    case type_kind::signed_integer:
    case type_kind::unsigned_integer:
      if (bare_name(element) == "char") return either_sign(1);
      return {dtype(element.kind == type_kind::signed_integer ? kDLInt : kDLUInt, bits)};
    case type_kind::floating:
      return {dtype(kDLFloat, bits)};
    case type_kind::bfloat:
      return {dtype(kDLBfloat, bits)};
    case type_kind::enumeration:
    case type_kind::pointer:
      return either_sign(element.size);
    case type_kind::opaque:
      break;
  }
  return struct_format(bare_name(element), element.size);
}

/// "float16", as NumPy and PyTorch spell it.
GANTRY_DETAIL_COLD inline std::string dtype_text(DLDataType type) {
  const char* const sized[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
  const char* const fixed[] = {
      "bool",           "float8_e3m4",     "float8_e4m3",   "float8_e4m3b11fnuz",
      "float8_e4m3fn",  "float8_e4m3fnuz", "float8_e5m2",   "float8_e5m2fnuz",
      "float8_e8m0fnu", "float6_e2m3fn",   "float6_e3m2fn", "float4_e2m1fn"};
  std::string out = type.code < kDLBool             ? text({sized[type.code], type.bits})
                    : type.code <= kDLFloat4_e2m1fn ? fixed[type.code - kDLBool]
                                                    : text({"number ", type.code});
  if (type.lanes != 1) append(out, {"_x", type.lanes});
  return out;
}

/// "float16", or "complex64, or float32 with a last axis of 2".
GANTRY_DETAIL_COLD inline std::string format_text(const element_format& format) {
  if (format.is_any) return "any dtype";
  std::string out;
  // No framework makes a vector type's `whole`, so it would be no advice.
  const bool is_vector = format.parts != 0 && format.whole.lanes > 1;
  if (format.whole.bits != 0 && !is_vector) out = dtype_text(format.whole);
  if (format.also.bits != 0) append(out, {out.empty() ? "" : " or ", dtype_text(format.also)});
  if (format.parts == 0) return out;
  return text({out, out.empty() ? "" : ", or ", dtype_text(format.part), " with a last axis of ",
               format.parts});
}

}  // namespace detail::dl
GANTRY_DETAIL_END
