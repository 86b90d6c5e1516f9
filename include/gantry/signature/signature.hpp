// Descriptors: a list of named parameters that says more than a C prototype can.
#pragma once

#include <driver_types.h>

#include <gantry/signature/contracts.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class... T>
struct list {
  static constexpr int size = sizeof...(T);
};

template <class... A, class... B>
list<A..., B...> operator+(list<A...>, list<B...>);

template <class T, class... Contracts>
struct prototype_type {
  using type = T;
};
template <class T, class U, class... Rest>
struct prototype_type<T, passed_as<U>, Rest...> {
  using type = U;
};
template <class T, class First, class... Rest>
struct prototype_type<T, First, Rest...> : prototype_type<T, Rest...> {};

template <role What, parameter_name Name, class T, class... Contracts>
struct parameter {
  using type = T;
  using callee_type = typename prototype_type<T, Contracts...>::type;
  using contracts = list<Contracts...>;
  template <class... Others>
  using with_contracts = parameter<What, Name, T, Others...>;
  static constexpr role what = What;
  static constexpr std::string_view name() { return stored<Name>.detail_view(); }
};

/// A parameter of a function type.
template <class T>
struct unnamed : parameter<data_pointer<T> ? role::pointer : role::scalar, "", T> {};

namespace declared {

/// A device buffer of `T` that the kernel reads.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE in : parameter<role::in, Name, const T*, Contracts...> {};

/// A device buffer of `T` that the kernel writes.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE out : parameter<role::out, Name, T*, Contracts...> {};

/// A device buffer of `T` that the kernel reads and writes.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE inout : parameter<role::inout, Name, T*, Contracts...> {};

/// Anything passed by value: a number, an enum, a struct, a tensor map or a function pointer.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE scalar
    : parameter<role::scalar, Name, std::remove_cv_t<T>, Contracts...> {};

/// A `T*` to host memory, writable unless `T` is const. For host functions only.
template <parameter_name Name, class T, class... Contracts>
struct GANTRY_DETAIL_VISIBLE host : parameter<role::host, Name, T*, Contracts...> {};

}  // namespace declared
}  // namespace detail

// Where a user's alias passes its own name on, nvcc 13.0 writes an undeclared variable into the
// host code, unless a function has copied the name. The types are the same for every compiler.
#if defined(__NVCC__)
template <parameter_name Name, class T, class... Contracts>
using in = detail::declared::in<detail::copy_of(Name), T, Contracts...>;
template <parameter_name Name, class T, class... Contracts>
using out = detail::declared::out<detail::copy_of(Name), T, Contracts...>;
template <parameter_name Name, class T, class... Contracts>
using inout = detail::declared::inout<detail::copy_of(Name), T, Contracts...>;
template <parameter_name Name, class T, class... Contracts>
using scalar = detail::declared::scalar<detail::copy_of(Name), T, Contracts...>;
template <parameter_name Name, class T, class... Contracts>
using host = detail::declared::host<detail::copy_of(Name), T, Contracts...>;
#else
using detail::declared::host;
using detail::declared::in;
using detail::declared::inout;
using detail::declared::out;
using detail::declared::scalar;
#endif

/// Where a host function takes its stream. It is filled from the call's first argument.
struct GANTRY_DETAIL_VISIBLE stream_slot {};

/// A host function's result; `void` when left out.
template <class T>
struct GANTRY_DETAIL_VISIBLE returns {};

/// A descriptor: the parameters in the callee's order.
template <class... Entries>
struct GANTRY_DETAIL_VISIBLE signature {};

namespace detail {

template <class T>
concept parameter_entry = requires { typename T::contracts; };

/// A signature taken apart: what a caller passes, and what the callee's prototype says.
template <class Parameters, class CalleeTypes, class Result, int StreamPosition, bool WellFormed,
          class Entries = list<>>
struct parts {
  using entries = Entries;  ///< such as `expects` and `grid_is`
  using parameters = Parameters;
  using callee_types = CalleeTypes;
  using result = Result;
  static constexpr int stream_position = StreamPosition;
  static constexpr bool well_formed = WellFormed;
};

// A fold over these adds one entry at a time, without recursion. They are never called.
template <class... P, class... C, class R, int S, bool Ok, class... E, class Entry>
auto operator+(parts<list<P...>, list<C...>, R, S, Ok, list<E...>>, list<Entry>) {
  if constexpr (parameter_entry<Entry>) {
    return parts<list<P..., Entry>, list<C..., typename Entry::callee_type>, R, S, Ok,
                 list<E...>>{};
  } else if constexpr (std::is_same_v<Entry, stream_slot>) {
    return parts<list<P...>, list<C..., cudaStream_t>, R, sizeof...(C), (Ok && S < 0),
                 list<E...>>{};
  } else if constexpr (requires { Entry::detail_entry(); }) {
    return parts<list<P...>, list<C...>, R, S, Ok, list<E..., Entry>>{};
  } else {
    return parts<list<P...>, list<C...>, R, S, false>{};
  }
}
template <class... P, class... C, class R, int S, bool Ok, class... E, class T>
auto operator+(parts<list<P...>, list<C...>, R, S, Ok, list<E...>>, list<returns<T>>) {
  return parts<list<P...>, list<C...>, T, S, (Ok && std::is_void_v<R>), list<E...>>{};
}

template <class Signature>
struct parts_of : parts<list<>, list<>, void, -1, false> {};
template <class R, class... T, bool Noexcept>
struct parts_of<R(T...) noexcept(Noexcept)> : parts<list<unnamed<T>...>, list<T...>, R, -1, true> {
};
template <class... Entries>
struct parts_of<signature<Entries...>>
    : decltype((parts<list<>, list<>, void, -1, true>{} + ... + list<Entries>{})) {};

template <class Signature>
inline constexpr bool is_descriptor = false;
template <class... Entries>
inline constexpr bool is_descriptor<signature<Entries...>> = true;

template <class Signature>
using parameters_of = typename parts_of<Signature>::parameters;

template <int Index, class First, class... Rest>
auto pick(list<First, Rest...>) {
  if constexpr (Index == 0) {
    return std::type_identity<First>{};
  } else {
    return pick<Index - 1>(list<Rest...>{});
  }
}
/// Only diagnostics use this, so its cost falls on programs that do not compile anyway.
template <int Index, class List>
using nth = typename decltype(pick<Index>(List{}))::type;

}  // namespace detail
GANTRY_DETAIL_END
