// The slot of a parameter that has fields: a struct, a span, an mdspan or a tensor map.
#pragma once

#include <gantry/argument/slot.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Clears `fits` if the mdspan's index type cannot hold the view's extents, strides or offsets.
/// That, and whatever else is wrong with the view, is left for the checks to refuse.
template <class Span, std::size_t... Axis>
Span mdspan_of(const buffer_argument& view, bool& fits, std::index_sequence<Axis...>) {
  using index = typename Span::index_type;
  using mapping = typename Span::mapping_type;
  const auto* tensor = view.rank == static_cast<int>(Span::rank())
                           ? std::launder(static_cast<const tensor_argument*>(&view))
                           : nullptr;
  const auto holds = [](std::int64_t size) {
    return size >= 0 && static_cast<std::int64_t>(static_cast<index>(size)) == size;
  };
  fits = view.span.behind == 0 && holds(larger(view.span.ahead, 0));
  const auto fitted = [&](std::int64_t size, std::int64_t otherwise) {
    return static_cast<index>(fits && holds(size) ? size : otherwise);
  };
  for (int axis = 0; tensor != nullptr && axis < tensor->rank; ++axis)
    fits = fits && holds(tensor->extents[axis]);
  const typename Span::extents_type extents(
      (Span::static_extent(Axis) != dynamic_size
           ? static_cast<index>(Span::static_extent(Axis))
           : fitted(tensor != nullptr ? tensor->extents[Axis] : view.span.ahead, 0))...);
  auto* first = reinterpret_cast<typename Span::element_type*>(view.address);
  if constexpr (has_any_strides<Span>) {
    using steps = decltype(std::declval<mapping>().strides());
    return Span(first, mapping(extents,
                               steps{fitted(tensor != nullptr ? tensor->strides[Axis] : 1, 1)...}));
  } else {
    return Span(first, mapping(extents));
  }
}

template <class Parameter>
class fields_slot {
  using type = typename Parameter::type;

 public:
  template <passes_for<Parameter> Given>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes a slot
  GANTRY_DETAIL_INLINE fields_slot(Given&& given) {
    take(unwrapped(given));
  }
  /// For a value in braces.
  template <class... Parts>
    requires(sizeof...(Parts) != 1) &&
            requires(Parts&&... parts) { type{static_cast<Parts&&>(parts)...}; }
  GANTRY_DETAIL_INLINE fields_slot(Parts&&... parts) {
    keep(*new (made_) type{static_cast<Parts&&>(parts)...});
  }
  /// For a span in braces, whose length may be a constant of any type.
  template <class Element>
    requires span_type<type> && std::is_constructible_v<type, Element*, std::size_t>
  GANTRY_DETAIL_INLINE fields_slot(Element* first, std::size_t length) {
    keep(*new (made_) type(first, length));
  }
  fields_slot(const fields_slot&) = delete;
  fields_slot& operator=(const fields_slot&) = delete;

  const void* pointer() const { return value_; }
  attached_views views() const { return views_; }

 private:
  template <class Given>
  GANTRY_DETAIL_INLINE void take(Given& given) {
    if constexpr (carries_views<Given>) {
      value_ = __builtin_addressof(given.detail_value());
      views_ = given.detail_views();
    } else if constexpr (made_from_view<type, Given>) {
      make_span(*static_cast<const buffer_argument*>(
          (new (room_) buffer_slot<implied_parameter<type>>(given))->pointer()));
    } else if constexpr (std::is_convertible_v<Given*, const type*>) {
      keep(given);
    } else {
      const type& converted = given;
      keep(*new (made_) type(converted));
    }
  }

  GANTRY_DETAIL_INLINE void keep(const type& value) {
    value_ = __builtin_addressof(value);
    if constexpr (span_type<type>) {
      attach_own(buffer_at(value.data(), count(value.size()).value));
    } else if constexpr (mdspan_type<type> && has_view_layout<type>) {
      tensor_argument all = {buffer_at(value.data_handle()), {}, {}};
      all.rank = type::rank();
      for (std::size_t axis = 0; axis < type::rank(); ++axis) {
        all.extents[axis] = count(value.extent(axis)).value;
        all.strides[axis] = count(value.stride(axis)).value;
      }
      measure(all);
      attach_own(all);
    } else if constexpr (mdspan_type<type>) {
      attach_own(buffer_at(value.data_handle(), count(value.mapping().required_span_size()).value));
    }
  }

  template <class Argument>
  GANTRY_DETAIL_INLINE void attach_own(const Argument& range) {
    auto* kept = new (room_) Argument(range);
    look_up(*kept);
    view_ = attach<typename type::element_type>(*kept);
    views_ = {&view_, 1};
  }

  GANTRY_DETAIL_INLINE void make_span(const buffer_argument& view) {
    using element = typename type::element_type;
    view_ = attach<element>(view);
    views_ = {&view_, 1};
    if constexpr (span_type<type>) {
      const auto length = static_cast<std::size_t>(larger(view.span.ahead, 0));
      value_ = new (made_) type(reinterpret_cast<element*>(view.address),
                                type::extent == dynamic_size ? length : type::extent);
    } else {
      value_ = new (made_)
          type(mdspan_of<type>(view, view_.fits, std::make_index_sequence<type::rank()>{}));
    }
  }

  const type* value_;
  attached_views views_;
  attached_view view_;
  alignas(type) unsigned char made_[sizeof(type)];
  alignas(tensor_argument) unsigned char room_[sizeof(buffer_slot<unnamed<void*>>)];
};

template <class Parameter>
GANTRY_DETAIL_INLINE attached_views views_of([[maybe_unused]] const slot<Parameter>& argument) {
  if constexpr (takes_views<Parameter>) return argument.views();
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
