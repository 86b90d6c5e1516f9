// What the library knows of a C++ type at run time, and the traits that users extend it with.
#pragma once

#include <cstdint>
#include <gantry/core/names.hpp>
#include <type_traits>

// Declared, not included: their headers are slow to compile, and most kernels need neither.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
// NOLINTEND(bugprone-reserved-identifier)

GANTRY_DETAIL_BEGIN

/// Specialise with `using type = U` to make `T` and `U` one element type. Their sizes must agree.
template <class T>
struct GANTRY_DETAIL_VISIBLE equivalent_element {
  using type = T;
};
template <>
struct equivalent_element<long long> {
  using type = std::int64_t;
};
template <>
struct equivalent_element<unsigned long long> {
  using type = std::uint64_t;
};

namespace detail {

/// A lambda cannot be named in a specialisation. One with captures can be copied but not assigned.
template <class T>
consteval bool is_copyable_lambda() {
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
  // The host compiler sees a wrapper of nvcc's own in place of these.
  if (__nv_is_extended_device_lambda_closure_type(T)) return true;
  if (__nv_is_extended_host_device_lambda_closure_type(T)) return true;
#endif
  return std::is_trivially_destructible_v<T> && std::is_copy_constructible_v<T> &&
         !std::is_copy_assignable_v<T>;
}

}  // namespace detail

/// Specialise as `std::true_type` to pass a type by value although copying it is not trivial.
/// Aggregates and lambdas that need no destructor, such as a struct of `__half2`, pass as they are.
template <class T>
struct GANTRY_DETAIL_VISIBLE passable_by_value
    : std::bool_constant<std::is_trivially_copyable_v<T> || detail::is_copyable_lambda<T>() ||
                         (std::is_trivially_destructible_v<T> &&
                          (std::is_aggregate_v<T> || std::is_trivially_copy_constructible_v<T>))> {
};
template <>
struct passable_by_value<__half2> : std::true_type {};
template <>
struct passable_by_value<__nv_bfloat162> : std::true_type {};

namespace detail {

template <class T>
struct canonical_of {
  using type = typename equivalent_element<T>::type;
};
/// The one representative of all types equivalent to `T`, without const or volatile.
template <class T>
using canonical = typename canonical_of<std::remove_cv_t<T>>::type;

template <class T>
  requires(!std::is_same_v<T, typename equivalent_element<T>::type>)
struct canonical_of<T> {
  using type = canonical<typename equivalent_element<T>::type>;
  static_assert(sizeof(T) == sizeof(type), "gantry: equivalent element types must be of one size");
};

enum class type_kind : std::uint8_t {
  none,  ///< void
  boolean,
  signed_integer,
  unsigned_integer,
  floating,  ///< IEEE, of 2, 4 or 8 bytes
  bfloat,
  enumeration,
  pointer,  ///< to data
  opaque,   ///< structs, function pointers and all else that is only bytes
};

constexpr bool is_integer(type_kind kind) {
  return kind == type_kind::signed_integer || kind == type_kind::unsigned_integer;
}
constexpr bool is_real(type_kind kind) {
  return kind == type_kind::floating || kind == type_kind::bfloat;
}
constexpr bool is_number(type_kind kind) { return is_integer(kind) || is_real(kind); }

template <class T>
consteval type_kind kind_of() {
  using U = canonical<T>;
  if constexpr (std::is_void_v<U>) {
    return type_kind::none;
  } else if constexpr (std::is_same_v<U, bool>) {
    return type_kind::boolean;
  } else if constexpr (std::is_integral_v<U>) {
    if (sizeof(U) > 8) return type_kind::opaque;
    return std::is_signed_v<U> ? type_kind::signed_integer : type_kind::unsigned_integer;
  } else if constexpr (std::is_same_v<U, float> || std::is_same_v<U, double> ||
                       std::is_same_v<U, __half>) {
    return type_kind::floating;
  } else if constexpr (std::is_same_v<U, __nv_bfloat16>) {
    return type_kind::bfloat;
  } else if constexpr (std::is_enum_v<U>) {
    return type_kind::enumeration;
  } else if constexpr (std::is_pointer_v<U> && !std::is_function_v<std::remove_pointer_t<U>>) {
    return type_kind::pointer;
  } else {
    return type_kind::opaque;
  }
}

template <class T>
concept number_type = is_number(kind_of<T>());
template <class T>
concept data_pointer = kind_of<T>() == type_kind::pointer;
template <class T>
concept complete = !std::is_void_v<T> && !std::is_function_v<T> && requires { sizeof(T); };

/// 0 for void and for types that are only declared.
template <class T>
consteval std::uint32_t size_of() {
  if constexpr (complete<T>) return sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  return is_real(kind_of<T>()) ? 2 : 0;
}

template <class T>
consteval std::uint32_t alignment_of() {
  if constexpr (complete<T>) return alignof(T);
  return is_real(kind_of<T>()) ? 2 : 1;
}

/// What a callee takes where its type is not known.
template <std::uint32_t Size>
struct untyped_bytes {
  unsigned char bytes[Size];
};
template <class T>
inline constexpr bool is_untyped_bytes = false;
template <std::uint32_t Size>
inline constexpr bool is_untyped_bytes<untyped_bytes<Size>> = true;

struct type_description {
  type_kind kind;
  bool is_const;
  std::uint32_t size;
  std::uint32_t alignment;
  const type_description* pointee;  ///< null unless the kind is `pointer`
  spelling name;                    ///< read with `spelled`
  spelling equivalent_name;         ///< of the canonical type; null if this type is canonical
  bool is_untyped = false;          ///< it stands for whichever type has its size
};

/// What this file sees of `T`, or of what its pointers lead to, from 0 to 3: whether it lacks the
/// size, and whether it has an `equivalent_element`. Files differ in both. So data that depends on
/// them takes this as a template argument, which gives each answer a symbol.
template <class T>
consteval unsigned seen_here() {
  if constexpr (data_pointer<T>) {
    return seen_here<std::remove_pointer_t<canonical<T>>>();
  } else {
    return (size_of<T>() == 0 ? 1 : 0) +
           (std::is_same_v<canonical<T>, std::remove_cv_t<T>> ? 0 : 2);
  }
}

template <class T>
consteval type_description describe_type();

template <class T, unsigned = seen_here<T>()>
inline constexpr type_description type_of = describe_type<T>();

template <class T>
consteval type_description describe_type() {
  const type_description* pointee = nullptr;
  if constexpr (data_pointer<T>) pointee = &type_of<std::remove_pointer_t<canonical<T>>>;
  spelling equivalent = nullptr;
  if constexpr (!std::is_same_v<canonical<T>, std::remove_cv_t<T>>) {
    equivalent = spell_type<canonical<T>>;
  }
  return {kind_of<T>(), std::is_const_v<T>, size_of<T>(), alignment_of<T>(),
          pointee,      spell_type<T>,      equivalent,   is_untyped_bytes<T>};
}

}  // namespace detail
GANTRY_DETAIL_END
