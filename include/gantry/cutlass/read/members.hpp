// Reaches the members of a struct whose type is not known in advance.
#pragma once

#include <gantry/core/platform.hpp>
#include <type_traits>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t max_members = 32;

template <std::size_t>
struct any_member {
  template <class T>
  operator T() const;
};

template <class Whole>
struct any_base_of {
  template <class T>
    requires(std::is_base_of_v<T, Whole> && !std::is_same_v<T, Whole>)
  operator T() const;
};

/// Whether a structured binding of this many names takes `T` apart. A wrong count would be a
/// compile error, so this turns down whatever braces miscount: arrays, which parentheses do not
/// take, a member that is left over, and a base class.
template <class T, std::size_t... I>
consteval bool has_members(std::index_sequence<0, I...>) {
  if constexpr (requires { T{any_member<0>{}, any_member<I>{}...}; }) {
    return !requires { T{any_member<0>{}, any_member<I>{}..., any_member<0>{}}; } &&
           !requires { T{any_member<0>{}, any_member<I>{}..., {}}; } &&
           !requires { T{any_base_of<T>{}, any_member<I>{}...}; } &&
           requires { T(any_member<0>{}, any_member<I>{}...); };
  }
  return false;
}

/// 0 unless `T` is an aggregate that can be taken apart.
template <class T, std::size_t Tried = 1>
consteval std::size_t member_count() {
  if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T> || std::is_empty_v<T> ||
                Tried > max_members) {
    return 0;
  } else if constexpr (has_members<T>(std::make_index_sequence<Tried>())) {
    return Tried;
  } else {
    return member_count<T, Tried + 1>();
  }
}

/// Such as CuTe's tuples, whose `get` is found through its argument.
template <class T>
concept tuple_like = requires { sizeof(std::tuple_size<T>); };

template <class T, std::size_t Size>
concept tuple_of = tuple_like<T> && std::tuple_size_v<T> == Size;

template <class T>
concept has_parts = tuple_like<T> || member_count<T>() != 0;

template <class T, class Use, std::size_t... I>
void with_elements(const T& whole, const Use& use, std::index_sequence<I...>) {
  use(get<I>(whole)...);
}

/// Calls `use` once, with all of a tuple's elements or an aggregate's members.
template <has_parts T, class Use>
void with_parts(const T& whole, const Use& use) {
  if constexpr (tuple_like<T>) {
    detail::with_elements(whole, use, std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
#define GANTRY_DETAIL_BIND(count, ...)        \
  if constexpr (member_count<T>() == count) { \
    const auto& [__VA_ARGS__] = whole;        \
    use(__VA_ARGS__);                         \
  }
// Eight more counts, which begin with the names that are given.
#define GANTRY_DETAIL_BIND_8(count, p, ...)                                      \
  GANTRY_DETAIL_BIND(count, __VA_ARGS__)                                         \
  GANTRY_DETAIL_BIND(count + 1, __VA_ARGS__, p##1)                               \
  GANTRY_DETAIL_BIND(count + 2, __VA_ARGS__, p##1, p##2)                         \
  GANTRY_DETAIL_BIND(count + 3, __VA_ARGS__, p##1, p##2, p##3)                   \
  GANTRY_DETAIL_BIND(count + 4, __VA_ARGS__, p##1, p##2, p##3, p##4)             \
  GANTRY_DETAIL_BIND(count + 5, __VA_ARGS__, p##1, p##2, p##3, p##4, p##5)       \
  GANTRY_DETAIL_BIND(count + 6, __VA_ARGS__, p##1, p##2, p##3, p##4, p##5, p##6) \
  GANTRY_DETAIL_BIND(count + 7, __VA_ARGS__, p##1, p##2, p##3, p##4, p##5, p##6, p##7)
#define GANTRY_DETAIL_8(p) p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8
    // NOLINTBEGIN(bugprone-macro-parentheses)
    GANTRY_DETAIL_BIND_8(1, a, first)
    GANTRY_DETAIL_BIND_8(9, b, first, GANTRY_DETAIL_8(a))
    GANTRY_DETAIL_BIND_8(17, c, first, GANTRY_DETAIL_8(a), GANTRY_DETAIL_8(b))
    GANTRY_DETAIL_BIND_8(25, d, first, GANTRY_DETAIL_8(a), GANTRY_DETAIL_8(b), GANTRY_DETAIL_8(c))
    // NOLINTEND(bugprone-macro-parentheses)
#undef GANTRY_DETAIL_8
#undef GANTRY_DETAIL_BIND_8
#undef GANTRY_DETAIL_BIND
  }
}

}  // namespace detail
GANTRY_DETAIL_END
