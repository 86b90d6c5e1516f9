// Which of a framework's data types stand for a C++ element type, and their names. They are
// numbered as in DLPack, but its header is not needed.
#pragma once

#include <gantry/argument/buffer.hpp>
#include <gantry/core/text.hpp>
#include <gantry/core/vectors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::dl {

enum type_code : std::uint8_t {
  int_code = 0,
  uint_code = 1,
  float_code = 2,
  bfloat_code = 4,
  complex_code = 5,
  bool_code = 6,
  float8_e4m3fn = 10,
  float8_e4m3fnuz = 11,
  float8_e5m2 = 12,
  float8_e5m2fnuz = 13,
  float8_e8m0fnu = 14,
  float4_e2m1fn = 17,
};

struct data_type {
  std::uint8_t code = 0;
  std::uint8_t bits = 0;
  std::uint16_t lanes = 0;
};

constexpr data_type dtype(int code, unsigned bits, unsigned lanes = 1) {
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits),
          static_cast<std::uint16_t>(lanes)};
}

constexpr bool same(data_type a, data_type b) {
  return __builtin_bit_cast(std::uint32_t, a) == __builtin_bit_cast(std::uint32_t, b);
}

/// The tensors that hold one element type.
struct element_format {
  data_type whole = {}, also = {};  ///< either is one element; unused if it has no bits
  /// Frameworks have no vectors or structs, so a last axis of `parts` of these is one element too.
  data_type part = {};
  std::uint32_t parts = 0;
  bool is_any = false;
};

constexpr element_format either_sign(std::uint32_t size) {
  return {dtype(int_code, 8 * size), dtype(uint_code, 8 * size)};
}

constexpr element_format vector_of(int code, unsigned bits, unsigned lanes) {
  const bool is_complex = code == float_code && lanes == 2;  // As `cuComplex` is `float2`.
  return {dtype(code, bits, lanes), is_complex ? dtype(complex_code, 2 * bits) : data_type{},
          dtype(code, bits), lanes};
}

/// Types are known by name, so that none of their headers is needed.
GANTRY_DETAIL_COLD inline element_format struct_format(std::string_view name, std::uint32_t size) {
  const struct {
    std::string_view ending;
    element_format format;
  } named[] = {
      {"__nv_fp8_e4m3", {dtype(float8_e4m3fn, 8)}},
      {"__nv_fp8_e5m2", {dtype(float8_e5m2, 8)}},
      {"__nv_fp8_e8m0", {dtype(float8_e8m0fnu, 8)}},
      {"__nv_fp4x2_e2m1", {dtype(float4_e2m1fn, 4, 2)}},
      {"cutlass::float_e4m3_t", {dtype(float8_e4m3fn, 8)}},
      {"cutlass::float_e5m2_t", {dtype(float8_e5m2, 8)}},
      {"__half2", vector_of(float_code, 16, 2)},
      {"__nv_bfloat162", vector_of(bfloat_code, 16, 2)},
      {"::complex<float>", vector_of(float_code, 32, 2)},
      {"::complex<double>", vector_of(float_code, 64, 2)},
  };
  for (const auto& known : named) {
    if (name.ends_with(known.ending)) return known.format;
  }
  if (size == 0) return {.is_any = true};

  const auto [element, lanes] = cuda_vector_named(name);
  if (lanes == 0) return {.part = dtype(uint_code, 8), .parts = size};
  const int integer_code = element.starts_with('u') ? uint_code : int_code;
  const bool is_floating = element == "float" || element == "double";
  return vector_of(is_floating ? int{float_code} : integer_code, 8 * size / lanes, lanes);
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
      return {dtype(bool_code, 8)};
    case type_kind::signed_integer:
    case type_kind::unsigned_integer:
      if (bare_name(element) == "char") return either_sign(1);
      return {dtype(element.kind == type_kind::signed_integer ? int_code : uint_code, bits)};
    case type_kind::floating:
      return {dtype(float_code, bits)};
    case type_kind::bfloat:
      return {dtype(bfloat_code, bits)};
    case type_kind::enumeration:
    case type_kind::pointer:
      return either_sign(element.size);
    case type_kind::opaque:
      break;
  }
  return struct_format(bare_name(element), element.size);
}

/// "float16", as NumPy and PyTorch spell it.
GANTRY_DETAIL_COLD inline std::string dtype_text(data_type type) {
  const char* const sized[] = {"int", "uint", "float", "handle", "bfloat", "complex"};
  const char* const fixed[] = {
      "bool",           "float8_e3m4",     "float8_e4m3",   "float8_e4m3b11fnuz",
      "float8_e4m3fn",  "float8_e4m3fnuz", "float8_e5m2",   "float8_e5m2fnuz",
      "float8_e8m0fnu", "float6_e2m3fn",   "float6_e3m2fn", "float4_e2m1fn"};
  std::string out = type.code < bool_code        ? text({sized[type.code], type.bits})
                    : type.code <= float4_e2m1fn ? fixed[type.code - bool_code]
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

constexpr bool holds_whole(const element_format& format, data_type given) {
  return same(given, format.whole) || same(given, format.also) || format.is_any;
}

/// Whether a tensor's last axis is one element of the format.
constexpr bool holds_parts(const element_format& format, data_type given,
                           std::int64_t last_extent) {
  return format.parts != 0 && same(given, format.part) && last_extent == format.parts;
}

/// Makes the last axis of a measured tensor one element, unless its strides forbid that.
constexpr bool fold_last_axis(tensor_argument& tensor) {
  const int last = tensor.rank - 1;
  const std::int64_t parts = tensor.extents[last];
  for (int axis = 0; axis <= last; ++axis) {
    const std::int64_t stride = tensor.strides[axis];
    if (stride_matters(tensor, axis) && (axis == last ? stride != 1 : stride % parts != 0)) {
      return false;
    }
  }
  tensor.rank = last;
  for (int axis = 0; axis < last; ++axis) tensor.strides[axis] /= parts;
  tensor.element_size *= parts;
  measure(tensor);
  return true;
}

}  // namespace detail::dl
GANTRY_DETAIL_END
