// What the adapters for XLA and ONNX Runtime share: views of a framework's dense tensors, and its
// codes for element types and errors.
#pragma once

#include <bit>
#include <gantry/argument/views.hpp>
#include <gantry/core/status.hpp>
#include <span>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

using extent_list = std::span<const std::int64_t>;

constexpr std::int64_t element_count(extent_list extents) {
  std::int64_t product = 1;
  for (const std::int64_t extent : extents) product = saturated_product(product, extent);
  return product;
}

/// How to make a view of a dense tensor that has its `rank`. A rank of -1 fits any tensor.
template <class View>
struct dense_form;

template <class T>
struct dense_form<device_span<T>> {
  static constexpr int rank = -1;
  static device_span<T> make(void* data, extent_list extents) {
    return {static_cast<T*>(data), element_count(extents)};
  }
};

template <class T, int Rank>
struct dense_form<tensor_view<T, Rank>> {
  static constexpr int rank = Rank;
  static tensor_view<T, Rank> make(void* data, extent_list extents) {
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return tensor_view<T, Rank>(static_cast<T*>(data), {extents[Axis]...});
    }(std::make_index_sequence<std::size_t{Rank}>());
  }
};

template <class View>
concept dense_view = requires { dense_form<View>::rank; };
template <class View>
concept read_only_view = dense_view<View> && std::is_const_v<typename View::element_type>;

/// A framework's names for element types. Each array goes up to 8 bytes.
template <class Code>
struct element_codes {
  Code boolean, bfloat, floating[3], signed_integer[4], unsigned_integer[4];
};

template <class T, class Code>
consteval Code element_code(const element_codes<Code>& codes) {
  constexpr type_kind kind = kind_of<T>();
  static_assert(is_number(kind) || kind == type_kind::boolean,
                "gantry: a framework's tensor holds bool, integers, __half, __nv_bfloat16, float "
                "or double");
  const int width = std::countr_zero(size_of<T>());
  if (kind == type_kind::floating) return codes.floating[width - 1];
  if (kind == type_kind::signed_integer) return codes.signed_integer[width];
  if (kind == type_kind::unsigned_integer) return codes.unsigned_integer[width];
  return kind == type_kind::bfloat ? codes.bfloat : codes.boolean;
}

/// Whether other tensors could have avoided the error, as against a better kernel or GPU.
constexpr bool blames_arguments(errc code) {
  return code >= errc::invalid_grid && code <= errc::shape_mismatch;
}

}  // namespace detail
GANTRY_DETAIL_END
