// Descriptors for the Tensor Memory Accelerator, from a view and a box. See
// docs/reference/tensor-maps.md.
#pragma once

// clang-format off
#include <launch.hpp>  // first, since it names a toolkit that is too old
// clang-format on

#include <gantry/tensor_map/make.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A tensor, and the `attached_view` that points to it wherever the two are copied.
struct kept_view {
  tensor_argument tensor = {};
  attached_view view;

  explicit kept_view(attached_view (*attach_to)(const buffer_argument&))
      : view(attach_to(tensor)) {}
  kept_view(const kept_view& other) : tensor(other.tensor), view(other.view) {
    view.buffer = &tensor;
  }
  /// Requires a view of the same elements.
  kept_view& operator=(const kept_view& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    tensor = other.tensor;
    return *this;
  }
};

}  // namespace detail

/// A `CUtensorMap` that remembers its tensor, so that a launch can check the memory behind it.
/// It owns no memory, and may be kept for as long as the tensor stays where it is.
template <class T>
class GANTRY_DETAIL_VISIBLE tensor_map {
  static_assert(detail::is_power_of_two(detail::size_of<T>()) && detail::size_of<T>() <= 8,
                "gantry: the elements of a tensor map have 1, 2, 4 or 8 bytes");
  using parameter = detail::unnamed<T*>;

 public:
  /// `tensor` is any buffer of `T` that has a shape or a length. `box` is the row-major shape that
  /// one copy moves.
  template <class Tensor, std::size_t Rank>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE tensor_map(
      Tensor&& tensor, const detail::count (&box)[Rank], const tensor_map_options& options = {},
      std::source_location where = std::source_location::current()) {
    detail::require(encode(tensor, box, options, where));
  }

  GANTRY_DETAIL_COPYABLE(tensor_map);

  /// The constructor's non-throwing form.
  template <class Tensor, std::size_t Rank>
  GANTRY_DETAIL_INLINE static result<tensor_map> try_encode(
      Tensor&& tensor, const detail::count (&box)[Rank], const tensor_map_options& options = {},
      std::source_location where = std::source_location::current()) {
    tensor_map made;
    const status outcome = made.encode(tensor, box, options, where);
    if (!outcome.ok()) return outcome;
    return made;
  }

  /// For a member of a struct, or for memory on the device.
  GANTRY_DETAIL_HIDDEN const CUtensorMap& native() const { return map_; }

  GANTRY_DETAIL_HIDDEN const CUtensorMap& detail_value() const { return map_; }
  GANTRY_DETAIL_HIDDEN detail::attached_views detail_views() const { return {&kept_.view, 1}; }

 private:
  GANTRY_DETAIL_INLINE tensor_map() = default;

  template <class Tensor, std::size_t Rank>
  GANTRY_DETAIL_INLINE status encode(Tensor& tensor, const detail::count (&box)[Rank],
                                     const tensor_map_options& options,
                                     std::source_location where) {
    static_assert(Rank <= detail::max_tensor_map_rank, "gantry: a tensor map has 1 to 5 axes");
    constexpr detail::verdict judged = detail::verdict_of<parameter, Tensor>;
    if constexpr (judged == detail::verdict::passes) {
      const detail::buffer_slot<parameter> slot(tensor);
      const auto& buffer = *static_cast<const detail::buffer_argument*>(slot.pointer());
      const status outcome = detail::make_tensor_map(
          {buffer, detail::kind_of<T>(), box, Rank, options, where}, kept_.tensor, map_);
      // What a framework says of a tensor's storage holds for one call only. A map is kept for
      // longer, so it asks the driver for the allocation.
      if constexpr (!detail::has_elements<Tensor> && !detail::adapted<Tensor>) {
        kept_.tensor.proven = -1;
        detail::look_up(kept_.tensor);
      }
      return outcome;
    } else {
      detail::refuse_call(detail::wrong_argument<1, parameter, Tensor, judged>{});
      return {};
    }
  }

  CUtensorMap map_ = {};
  detail::kept_view kept_{detail::attach<T>};
};

namespace detail {

template <class Given>
consteval auto elements_held() {
  if constexpr (adapted<Given>) {
    using made = decltype(buffer_traits<std::remove_cv_t<Given>>::view(std::declval<Given&>()));
    return elements_held<std::remove_reference_t<made>>();
  } else {
    static_assert(has_elements<Given>,
                  "gantry: this type does not say what it holds; write gantry::tensor_map<T>");
    return decltype(detail::elements_of(std::declval<Given&>())){};
  }
}

}  // namespace detail

template <class Tensor, std::size_t Rank>
tensor_map(Tensor&&, const detail::count (&)[Rank], const tensor_map_options& = {},
           std::source_location = {})
    -> tensor_map<
        typename decltype(detail::elements_held<std::remove_reference_t<Tensor>>())::type>;

GANTRY_DETAIL_END
