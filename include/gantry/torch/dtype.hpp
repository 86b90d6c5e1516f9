// PyTorch's element types: which are CUDA's own by another name, and which a tensor holds.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <gantry/frameworks/dtype.hpp>
#include <gantry/torch/headers.hpp>

#if __has_include(<cuda_fp4.h>)
#include <cuda_fp4.h>
#endif

GANTRY_DETAIL_BEGIN

template <>
struct equivalent_element<c10::Half> {
  using type = __half;
};
template <>
struct equivalent_element<c10::BFloat16> {
  using type = __nv_bfloat16;
};
template <>
struct equivalent_element<c10::Float8_e4m3fn> {
  using type = __nv_fp8_e4m3;
};
template <>
struct equivalent_element<c10::Float8_e5m2> {
  using type = __nv_fp8_e5m2;
};
#if __has_include(<cuda_fp4.h>)  // CUDA 12.8 brought both of these.
template <>
struct equivalent_element<c10::Float8_e8m0fnu> {
  using type = __nv_fp8_e8m0;
};
template <>
struct equivalent_element<c10::Float4_e2m1fn_x2> {
  using type = __nv_fp4x2_e2m1;
};
#endif

namespace detail::pytorch {

using scalar_type = c10::ScalarType;

/// It has no bits for a type that no C++ element stands for, such as a quantised one.
constexpr dl::data_type dtype_of(scalar_type type) {
  using namespace dl;
  // clang-format off
  switch (type) {
    case scalar_type::Bool:             return dtype(bool_code, 8);
    case scalar_type::Char:             return dtype(int_code, 8);
    case scalar_type::Short:            return dtype(int_code, 16);
    case scalar_type::Int:              return dtype(int_code, 32);
    case scalar_type::Long:             return dtype(int_code, 64);
    case scalar_type::Byte:             return dtype(uint_code, 8);
    case scalar_type::UInt16:           return dtype(uint_code, 16);
    case scalar_type::UInt32:           return dtype(uint_code, 32);
    case scalar_type::UInt64:           return dtype(uint_code, 64);
    case scalar_type::Half:             return dtype(float_code, 16);
    case scalar_type::Float:            return dtype(float_code, 32);
    case scalar_type::Double:           return dtype(float_code, 64);
    case scalar_type::BFloat16:         return dtype(bfloat_code, 16);
    case scalar_type::ComplexHalf:      return dtype(complex_code, 32);
    case scalar_type::ComplexFloat:     return dtype(complex_code, 64);
    case scalar_type::ComplexDouble:    return dtype(complex_code, 128);
    case scalar_type::Float8_e4m3fn:    return dtype(float8_e4m3fn, 8);
    case scalar_type::Float8_e4m3fnuz:  return dtype(float8_e4m3fnuz, 8);
    case scalar_type::Float8_e5m2:      return dtype(float8_e5m2, 8);
    case scalar_type::Float8_e5m2fnuz:  return dtype(float8_e5m2fnuz, 8);
    case scalar_type::Float8_e8m0fnu:   return dtype(float8_e8m0fnu, 8);
    case scalar_type::Float4_e2m1fn_x2: return dtype(float4_e2m1fn, 4, 2);
    default:                            return {.lanes = 1};
  }
  // clang-format on
}

/// The tensors that hold `Element`. PyTorch's own types match their dtype, even where CUDA has
/// none.
template <class Element, unsigned = seen_here<Element>()>
GANTRY_DETAIL_COLD dl::element_format find_format() {
  using from_torch = c10::CppTypeToScalarType<std::remove_cv_t<Element>>;
  if constexpr (std::is_class_v<Element> && complete<from_torch>) {
    constexpr dl::data_type own = dtype_of(from_torch::value);
    if (own.code >= dl::float8_e4m3fn) return {own};
    if (own.code == dl::complex_code) return dl::vector_of(dl::float_code, own.bits / 2U, 2);
  }
  return dl::format_for(type_of<Element>);
}

template <class Element, unsigned = seen_here<Element>()>
const dl::element_format& format_of_element() {
  static const dl::element_format format = find_format<Element>();
  return format;
}

}  // namespace detail::pytorch
GANTRY_DETAIL_END
