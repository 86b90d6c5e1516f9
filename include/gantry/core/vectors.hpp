// Reads the names of CUDA's vector types.
#pragma once

#include <gantry/core/platform.hpp>
#include <initializer_list>
#include <string_view>

GANTRY_DETAIL_BEGIN
namespace detail {

struct cuda_vector {
  std::string_view element;  ///< "float", "uchar" and so on
  unsigned lanes = 0;        ///< 0 if the type is no vector of CUDA's
};

/// For a name such as "float4", "uchar2" or "double4_32a", with no qualifier.
constexpr cuda_vector cuda_vector_named(std::string_view name) {
  if (name.ends_with("4_16a") || name.ends_with("4_32a")) name.remove_suffix(4);
  if (name.empty() || name.back() < '1' || name.back() > '4') return {};
  const auto lanes = static_cast<unsigned>(name.back() - '0');
  name.remove_suffix(1);
  for (const std::string_view element : {"float", "double", "char", "uchar", "short", "ushort",
                                         "int", "uint", "long", "ulong", "longlong", "ulonglong"}) {
    if (name == element) return {element, lanes};
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
