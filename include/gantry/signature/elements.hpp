// When two element types count as the same, and when a buffer of one may be passed for the other.
#pragma once

#include <gantry/signature/type.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// `kept` is `T` with every level made canonical; `bare` also loses const and volatile.
template <class T>
struct levels {
  using kept = canonical<T>;
  using bare = canonical<T>;
};
template <class T>
struct levels<T*> {
  using kept = typename levels<T>::kept*;
  using bare = typename levels<T>::bare*;
};
template <class T>
struct levels<T* __restrict__> : levels<T*> {};
template <class T>
struct levels<const T> : levels<T> {
  using kept = const typename levels<T>::kept;
};
template <class T>
struct levels<volatile T> : levels<T> {
  using kept = volatile typename levels<T>::kept;
};
template <class T>
struct levels<const volatile T> : levels<T> {
  using kept = const volatile typename levels<T>::kept;
};

template <class A, class B>
concept equivalent = std::is_same_v<typename levels<A>::kept, typename levels<B>::kept>;

/// Whether buffers of `From` and `To` hold the same thing, const and volatile aside.
template <class From, class To>
concept same_elements =
    std::is_void_v<To> || std::is_same_v<typename levels<From>::bare, typename levels<To>::bare>;

/// Whether a buffer of `From` may be used as a buffer of `To`.
template <class From, class To>
concept usable_as = same_elements<From, To> &&
                    std::is_convertible_v<typename levels<From>::kept*, typename levels<To>::kept*>;

}  // namespace detail
GANTRY_DETAIL_END
