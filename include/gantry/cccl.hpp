// CCCL's streams, spans and mdspans, and Thrust's device pointers and vectors, as arguments. It
// adds ways to call a launcher, and changes no call that compiles without it. See
// docs/reference/cccl.md.
#pragma once

#include <thrust/device_ptr.h>

#include <cuda/std/mdspan>
#include <cuda/std/span>
#include <cuda/stream_ref>
#include <launch.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Element, class System, class Reference, class Derived>
  requires std::is_convertible_v<System, thrust::device_system_tag>
void points_to_device(const thrust::pointer<Element, System, Reference, Derived>&);

/// `thrust::device_ptr`, `thrust::cuda::pointer` or `thrust::universal_ptr`.
template <class T>
concept thrust_pointer = requires(const T& given) { detail::points_to_device(given); };

/// A vector with any device allocator. A `thrust::host_vector` has a raw pointer, so it is not one.
template <class T>
concept thrust_vector = requires(T& given) {
  typename T::allocator_type;
  detail::points_to_device(given.data());
  given.size();
};

template <class T, class Extents, class Layout, class Accessor>
  requires std::is_convertible_v<typename Accessor::data_handle_type, T*> &&
           std::is_same_v<typename Accessor::reference, T&>
void reads_memory(const ::cuda::std::mdspan<T, Extents, Layout, Accessor>&);

/// Its elements lie at a pointer plus a stride on each axis, with nothing computed on access. It
/// may derive from an mdspan, as `cuda::device_mdspan` does.
template <class T>
concept strided_mdspan =
    requires(const T& given) { detail::reads_memory(given); } && T::is_always_strided();

/// This includes `cuda::stream`, which owns its stream.
template <class Stream>
  requires std::is_convertible_v<Stream*, const ::cuda::stream_ref*>
struct foreign_stream<Stream> {
  static constexpr bool null_is_legacy = false;
  static cudaStream_t handle(const ::cuda::stream_ref& given) { return given.get(); }
};

}  // namespace detail

template <class T, std::size_t Extent>
struct buffer_traits<::cuda::std::span<T, Extent>> {
  GANTRY_DETAIL_INLINE static auto view(::cuda::std::span<T, Extent> given) {
    return device_span<T>(given.data(), given.size());
  }
};

template <detail::strided_mdspan Mdspan>
struct buffer_traits<Mdspan> {
  GANTRY_DETAIL_INLINE static auto view(const Mdspan& given) {
    return along(given, std::make_index_sequence<Mdspan::rank()>());
  }

 private:
  template <std::size_t... Axis>
  GANTRY_DETAIL_INLINE static auto along(const Mdspan& given, std::index_sequence<Axis...>) {
    using T = typename Mdspan::element_type;
    T* first = given.data_handle();
    // A layout of the user's may start at an offset.
    if (!given.empty()) first += given.mapping()(typename Mdspan::index_type{Axis * 0}...);
    if constexpr (sizeof...(Axis) == 0) {
      return device_span<T>(first, 1);
    } else {
      return tensor_view<T, sizeof...(Axis)>(first, {given.extent(Axis)...},
                                             {given.stride(Axis)...});
    }
  }
};

// These two match by concept, so a program's own specialisation for a Thrust type still wins.

template <detail::thrust_pointer Pointer>
struct buffer_traits<Pointer> {
  GANTRY_DETAIL_INLINE static auto view(const Pointer& given) { return given.get(); }
};

template <detail::thrust_vector Vector>
struct buffer_traits<Vector> {
  GANTRY_DETAIL_INLINE static auto view(Vector& given) {
    return device_span(given.data().get(), given.size());
  }
  GANTRY_DETAIL_INLINE static auto view(const Vector& given) {
    return device_span(given.data().get(), given.size());
  }
};

GANTRY_DETAIL_END
