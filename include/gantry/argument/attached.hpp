// Views that travel with a value, and say how long the buffers are that it points to.
//
// A parameter with fields, such as a `CUtensorMap`, takes any object that has
// `const T& detail_value() const` and `attached_views detail_views() const`.
#pragma once

#include <cstddef>
#include <gantry/argument/device_buffer.hpp>
#include <new>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a buffer argument holds. `Rank` is -1 for all but tensor views.
template <class T, int Rank = -1>
struct elements {
  using type = T;
  static constexpr int rank = Rank;
};
template <class T>
elements<T> elements_of(T*);
template <class T, class Argument, int Rank>
elements<T, Rank> elements_of(const view<T, Argument, Rank>&);
template <class T>
elements<T> elements_of(device_buffer<T>&);
template <class T>
elements<const T> elements_of(const device_buffer<T>&);

template <class Given>
concept adapted = requires(Given& given) { buffer_traits<std::remove_cv_t<Given>>::view(given); };

template <class Given>
concept has_elements = requires(Given& given) { detail::elements_of(given); };

/// What `buffer_traits` makes of a type for which it must be told the element and the rank.
template <class Element, int Rank, class Given>
using told_view = decltype(buffer_traits<std::remove_cv_t<Given>>::template view<Element, Rank>(
    std::declval<Given&>()));

struct attached_view {
  const buffer_argument* buffer;
  const type_description* element;  ///< `type_of` its canonical element
  bool is_const;
  bool is_bytes;     ///< of `void`, `char` or the like, so it may hold elements of any type
  bool fits = true;  ///< in the index type of the mdspan that was made of it
};

struct attached_views {
  const attached_view* at = nullptr;
  int count = 0;
};

inline constexpr int max_attached = 64;

template <class T>
concept carries_views = requires(const T& given) { given.detail_views(); };

template <class Element, unsigned = seen_here<Element>()>
constexpr attached_view attach(const buffer_argument& buffer) {
  using bare = canonical<Element>;
  constexpr bool is_bytes = std::is_void_v<bare> || std::is_same_v<bare, char> ||
                            std::is_same_v<bare, unsigned char> || std::is_same_v<bare, std::byte>;
  return {&buffer, &type_of<bare>, std::is_const_v<Element>, is_bytes};
}

template <class Given>
concept attachable = (std::is_class_v<Given> && has_elements<Given>) || adapted<Given> ||
                     requires { typename told_view<void, -1, Given>; };

/// A view that outlives the call is read where it is. Any other is copied to `room`.
template <class Given>
GANTRY_DETAIL_INLINE attached_view attach(Given&& given, void* room) {
  using type = std::remove_reference_t<Given>;
  using traits = buffer_traits<std::remove_cv_t<type>>;
  if constexpr (adapted<type>) {
    auto made = traits::view(given);
    return detail::attach(static_cast<decltype(made)&&>(made), room);
  } else if constexpr (!std::is_class_v<type>) {  // A pointer that the traits gave.
    return detail::attach(device_ptr(given), room);
  } else if constexpr (requires { traits::detail_attach(given, room); }) {
    return traits::detail_attach(given, room);
  } else if constexpr (!has_elements<type>) {
    auto made = traits::template view<void, -1>(given);
    return detail::attach(static_cast<decltype(made)&&>(made), room);
  } else {
    using element = typename decltype(detail::elements_of(given))::type;
    if constexpr (std::is_lvalue_reference_v<Given>) {
      return attach<element>(argument_of(given));
    } else {
      return attach<element>(*new (room) auto(argument_of(given)));
    }
  }
}

/// `T` is a reference if the value was an lvalue. It may point into itself.
template <class T, int Count>
class GANTRY_DETAIL_VISIBLE with_views {
 public:
  template <class... Views>
  GANTRY_DETAIL_INLINE explicit with_views(T&& value, Views&&... views)
      : value_(static_cast<T&&>(value)) {
    int next = 0;
    ((views_[next] = detail::attach(static_cast<Views&&>(views), rooms_[next]), ++next), ...);
  }
  GANTRY_DETAIL_INLINE with_views(with_views&& other) noexcept
      : value_(static_cast<T&&>(other.value_)) {
    for (int i = 0; i < Count; ++i) {
      views_[i] = other.views_[i];
      if (views_[i].buffer != static_cast<const void*>(other.rooms_[i])) continue;
      views_[i].buffer = static_cast<const buffer_argument*>(
          __builtin_memcpy(rooms_[i], other.rooms_[i], sizeof rooms_[i]));
    }
  }
  with_views& operator=(const with_views&) = delete;

  GANTRY_DETAIL_HIDDEN const std::remove_reference_t<T>& detail_value() const { return value_; }
  GANTRY_DETAIL_HIDDEN attached_views detail_views() const { return {views_, Count}; }

 private:
  T value_;
  attached_view views_[std::size_t{Count}];
  alignas(tensor_argument) unsigned char rooms_[std::size_t{Count}][sizeof(tensor_argument)];
};

template <class Span>
struct GANTRY_DETAIL_VISIBLE unchecked_span {
  Span value;

  GANTRY_DETAIL_HIDDEN const Span& detail_value() const { return value; }
  GANTRY_DETAIL_HIDDEN attached_views detail_views() const { return {}; }
};

}  // namespace detail

/// Passes a span or an mdspan to a parameter of its type, without any check.
template <detail::any_span Span>
detail::unchecked_span<Span> unchecked(const Span& all) {
  return {all};
}

/// A struct argument, with views of the buffers that its fields point to. They give the lengths and
/// element types that a pooled allocator hides from the driver. It refers to its lvalue arguments.
template <class T, class... Views>
GANTRY_DETAIL_INLINE auto with_buffers(T&& value, Views&&... views) {
  constexpr int count = sizeof...(Views);
  constexpr bool are_views = count >= 1 && count <= detail::max_attached &&
                             (detail::attachable<std::remove_reference_t<Views>> && ...);
  static_assert(are_views,
                "gantry: with_buffers takes a value and then 1 to 64 views; a raw pointer "
                "has no length to give, so leave it out");
  static_assert(!detail::any_span<std::remove_cvref_t<T>>,
                "gantry: a span parameter takes the view itself, with no with_buffers");
  if constexpr (are_views) {
    return detail::with_views<T, count>(static_cast<T&&>(value), static_cast<Views&&>(views)...);
  } else {
    return value;
  }
}

GANTRY_DETAIL_END
