// Recognises the parameter types that stand for a buffer. It goes by their members and names, and
// needs none of their headers, so every file that names such a type gives it the same meaning.
#pragma once

#include <gantry/signature/signature.hpp>
#include <utility>

struct CUtensorMap_st;

GANTRY_DETAIL_BEGIN
namespace detail {

/// A user's own type may have the same members for the device alone, which the host must not call.
template <class T>
concept standard = spelled(spell_type<T>).starts_with("std::") ||
                   spelled(spell_type<T>).starts_with("cuda::std::");

template <class T>
concept span_type = complete<T> && std::is_trivially_copyable_v<T> && requires(const T& all) {
  T::extent + 0;
  { all.data() } -> std::same_as<typename T::element_type*>;
  all.size_bytes();
} && standard<T>;

template <class T>
concept mdspan_type = complete<T> && std::is_trivially_copyable_v<T> && requires(const T& all) {
  requires std::is_same_v<typename T::data_handle_type, typename T::element_type*>;
  all.mapping().required_span_size();
} && standard<T> && standard<typename T::layout_type>;

template <class T>
concept any_span = span_type<T> || mdspan_type<T>;

template <class T>
concept stands_for_buffer = any_span<T> || std::is_same_v<T, CUtensorMap_st>;

template <class T>
concept has_any_strides = requires(typename T::mapping_type layout) { layout.strides(); };

/// Whether an mdspan can be made from a view. For any other layout, a caller passes the mdspan.
template <class T>
concept has_view_layout =
    T::rank() >= 1 && T::rank() <= max_rank &&
    std::is_default_constructible_v<typename T::accessor_type> &&
    (has_any_strides<T> || spelled(spell_type<typename T::layout_type>).ends_with("layout_right"));

inline constexpr std::size_t dynamic_size = ~std::size_t{0};

/// The contract `shape` or `strides` of a span's type: each is a number, or any if it is dynamic.
template <contract_kind Kind, std::size_t... Sizes>
struct fixed_sizes {
  template <std::size_t Size>
  GANTRY_DETAIL_HIDDEN static constexpr extent_text<22> digits{Size};

  static consteval contract detail_contract() {
    return with_extents(Kind, {(Sizes == dynamic_size ? "_" : digits<Sizes>.text)...});
  }
};

/// It may be null, as any pointer of a prototype may.
template <class Element, class... Contracts>
using buffer_of_elements = parameter<std::is_const_v<Element> ? role::in : role::inout, "",
                                     Element*, nullable, Contracts...>;

template <class Accessor>
consteval std::size_t promised_alignment() {
  if constexpr (requires { Accessor::byte_alignment; }) return Accessor::byte_alignment;
  return 1;
}

template <class T, std::size_t... Axis>
consteval auto mdspan_parameter(std::index_sequence<Axis...>) {
  using element = typename T::element_type;
  using extents = fixed_sizes<contract_kind::shape, T::static_extent(Axis)...>;
  using alignment = aligned<promised_alignment<typename T::accessor_type>()>;
  if constexpr (has_any_strides<T>) {
    return buffer_of_elements<element, alignment, extents,
                              fixed_sizes<contract_kind::strides, (Axis | dynamic_size)...>>{};
  } else {
    return buffer_of_elements<element, alignment, extents>{};
  }
}

template <class T>
consteval auto find_implied_parameter() {
  if constexpr (span_type<T>) {
    using element = typename T::element_type;
    using sized = buffer_of_elements<element, fixed_sizes<contract_kind::shape, T::extent>>;
    return std::conditional_t<T::extent == dynamic_size, buffer_of_elements<element>, sized>{};
  } else if constexpr (!mdspan_type<T>) {
    return unnamed<const void*>{};
  } else if constexpr (has_view_layout<T>) {
    return mdspan_parameter<T>(std::make_index_sequence<T::rank()>{});
  } else {
    return buffer_of_elements<typename T::element_type>{};
  }
}

/// The buffer that a type stands for, with the contracts that the type itself gives.
template <class T>
using implied_parameter = decltype(find_implied_parameter<T>());

}  // namespace detail
GANTRY_DETAIL_END
