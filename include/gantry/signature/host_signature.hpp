// Reads a signature as that of a host function, and compares it with a linked one's prototype.
#pragma once

#include <gantry/core/stream.hpp>
#include <gantry/signature/prototype.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A pointer to a struct that is only declared, such as a `cudaEvent_t` or a `cublasHandle_t`.
template <class T>
concept handle = data_pointer<T> && kind_of<std::remove_pointer_t<T>>() == type_kind::opaque &&
                 !complete<std::remove_pointer_t<T>>;

template <class T>
consteval auto host_entry_of() {
  if constexpr (std::is_same_v<T, cudaStream_t> || std::is_same_v<T, stream>) {
    return stream_slot{};
  } else if constexpr (std::is_reference_v<T>) {
    return parameter<role::host, "", std::remove_reference_t<T>*>{};
  } else if constexpr (handle<T>) {
    return parameter<role::scalar, "", T>{};
  } else {
    return unnamed<T>{};
  }
}

/// A descriptor that was made from a function type, and so has no names.
template <class Descriptor>
struct host_prototype;
template <class Descriptor>
struct parts_of<host_prototype<Descriptor>> : parts_of<Descriptor> {};

template <class Signature>
struct host_form_of {
  using type = Signature;
};
template <class R, class... T, bool Noexcept>
struct host_form_of<R(T...) noexcept(Noexcept)> {
  using type = host_prototype<signature<decltype(host_entry_of<T>())..., returns<R>>>;
};

/// What every template below the public ones takes as a host function's signature. A function type
/// has its entries spelled out, because a `T*` that is a handle in one file is a buffer in another
/// that defines `T`, and the two files must not share a symbol.
template <class Signature>
using host_form = typename host_form_of<Signature>::type;

/// A `cudaError_t` is no value for the caller: it becomes the status.
template <class Result>
concept gives_value = !std::is_void_v<Result> && !std::is_same_v<Result, cudaError_t>;

/// True if a host function could have this `host_form`, or else one compile error.
template <class Form>
consteval bool is_host_signature() {
  using result = typename parts_of<Form>::result;
  constexpr bool has_default = !gives_value<result> || std::is_default_constructible_v<result>;
  constexpr bool by_value = !has_reference_parameter(parameters_of<Form>{});
  static_assert(has_default,
                "gantry: a host function's result must be default-constructible, for the calls "
                "that are recorded or refused");
  static_assert(by_value || !has_default, "gantry: describe a reference parameter with host<>");
  constexpr bool has_no_config = !description_of<Form>.needs_config();
  static_assert(has_no_config, "gantry: a host function has no grid, block or shared memory");
  if constexpr (has_default && by_value && has_no_config) return is_sound<Form>();
  return false;
}

/// A prototype's parameter as a signature would state it.
template <class Declared, class Actual>
consteval auto stated_type() {
  constexpr bool holds_stream = std::is_same_v<Actual, void*> || std::is_same_v<Actual, stream>;
  if constexpr (std::is_same_v<Declared, cudaStream_t> && holds_stream) {
    return std::type_identity<Declared>{};
  } else if constexpr (std::is_reference_v<Actual>) {
    return std::type_identity<std::remove_reference_t<Actual>*>{};
  } else {
    return std::type_identity<Actual>{};
  }
}

template <class... Declared, class... Actual>
consteval bool matches_host_parameters(list<Declared...> declared, list<Actual...> actual) {
  if constexpr (sizeof...(Declared) != sizeof...(Actual)) {
    return matches_prototype(declared, actual);
  } else {
    return matches_prototype(declared,
                             list<typename decltype(stated_type<Declared, Actual>())::type...>{});
  }
}

/// True if `Form` describes a function of type `Prototype`, or else one compile error.
template <class Form, class Prototype>
consteval bool describes_host_function() {
  using declared = parts_of<Form>;
  using actual = parts_of<Prototype>;
  constexpr bool same_result = std::is_same_v<typename declared::result, typename actual::result>;
  if constexpr (!actual::well_formed) {
    static_assert(actual::well_formed, "gantry: this is not a function with fixed parameters");
    return false;
  } else if constexpr (!is_host_signature<Form>()) {
    return false;
  } else if constexpr (!same_result) {
    static_assert(same_result,
                  "gantry: the signature and the prototype differ in their result; state it with "
                  "gantry::returns<>");
    return false;
  } else {
    return matches_host_parameters(typename declared::callee_types{},
                                   typename actual::callee_types{});
  }
}

}  // namespace detail
GANTRY_DETAIL_END
