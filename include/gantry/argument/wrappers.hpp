// What a caller can say about one argument: that it may be narrowed, or which parameter it is for.
#pragma once

#include <gantry/signature/parameter_name.hpp>
#include <gantry/signature/type.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class T>
struct GANTRY_DETAIL_VISIBLE narrowed {
  T value;
};

/// `T` is a reference when the caller gave an lvalue of class or array type.
template <parameter_name Name, class T>
struct GANTRY_DETAIL_VISIBLE named_argument {
  using named_type = T;
  GANTRY_DETAIL_HIDDEN static constexpr std::string_view name() {
    return stored<Name>.detail_view();
  }

  T value;

  /// Struct parameters are taken by const reference, so that they can be given in braces.
  GANTRY_DETAIL_HIDDEN operator const std::remove_reference_t<T>&() const { return value; }
};

template <class T>
concept is_named = requires { typename std::remove_cvref_t<T>::named_type; };

/// Numbers are taken by value, which lets a constant be used without being captured or defined.
template <class T>
concept by_copy =
    std::is_arithmetic_v<std::remove_cvref_t<T>> || std::is_enum_v<std::remove_cvref_t<T>>;

}  // namespace detail

/// Lets a number into a parameter that might not hold it. The launch is refused if it overflows;
/// a floating value is rounded to the nearest.
template <class T>
constexpr detail::narrowed<T> narrow(T value) {
  return {value};
}

/// Compiles only at the parameter of that name, which stops swaps of arguments of one type.
template <parameter_name Name, detail::by_copy T>
constexpr detail::named_argument<Name, T> named(T value) {
  return {value};
}

template <parameter_name Name, class T>
  requires(!detail::by_copy<T>)
constexpr detail::named_argument<Name, T> named(T&& value) {
  return {static_cast<T&&>(value)};
}

GANTRY_DETAIL_END
