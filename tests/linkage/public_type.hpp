// Uses one of gantry's public types in all the ways that bear on linkage.
#pragma once

#include <type_traits>
#include <utility>

/// Implicit members have symbols too. This is only compiled.
template <class T>
static void use_special_members(T& value) {
  if constexpr (std::is_default_constructible_v<T>) {
    [[maybe_unused]] T made;
  }
  if constexpr (std::is_copy_constructible_v<T>) {
    [[maybe_unused]] T copy(std::as_const(value));
  }
  if constexpr (std::is_copy_assignable_v<T>) value = std::as_const(value);
  if constexpr (std::is_move_constructible_v<T>) {
    [[maybe_unused]] T moved(std::move(value));
    if constexpr (std::is_move_assignable_v<T>) value = std::move(moved);
  }
  value.~T();
}

#if defined(__cpp_exceptions)
#define THIS_FILE with_exceptions
#else
#define THIS_FILE without_exceptions
#endif

/// If the type were hidden, g++ would warn of `holder` and of the lambda, and symbols.py would find
/// `take` and `give` hidden too.
#define USE_PUBLIC_TYPE(name, ...)                       \
  namespace user::THIS_FILE::name {                      \
  using type = std::remove_const_t<__VA_ARGS__>;         \
  struct holder {                                        \
    type held;                                           \
  };                                                     \
  inline auto capture(type (*make)()) {                  \
    return [held = make()] { return &held; };            \
  }                                                      \
  void take(type& value) { use_special_members(value); } \
  type give(type (*make)()) { return make(); }           \
  }
