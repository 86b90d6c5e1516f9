// PyTorch's C++ tensors as checked buffers, and its streams as streams. See
// docs/reference/torch.md.
#pragma once

#include <gantry/torch/tensors.hpp>
#include <launch.hpp>

// Only declared, because builds for the CPU and for the stable ABI cannot include its header.
namespace c10::cuda {
class CUDAStream;
}

GANTRY_DETAIL_BEGIN

template <detail::pytorch::tensor_class Tensor>
struct buffer_traits<Tensor> {
  template <class Element, int Rank>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE static auto view(const Tensor& given) {
    return detail::pytorch::tensor<Element>(&given, Rank >= 0);
  }
  GANTRY_DETAIL_THROWS static auto detail_attach(const Tensor& given, void* room) {
    return detail::pytorch::attach_tensor(&given, room);
  }
};

template <detail::pytorch::tensor_class Tensor>
struct buffer_traits<std::optional<Tensor>> {
  template <class Element, int Rank>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE static auto view(const std::optional<Tensor>& given) {
    return detail::pytorch::tensor<Element>(given ? &*given : nullptr, Rank >= 0);
  }
  GANTRY_DETAIL_THROWS static auto detail_attach(const std::optional<Tensor>& given, void* room) {
    return detail::pytorch::attach_tensor(given ? &*given : nullptr, room);
  }
};

template <std::same_as<c10::cuda::CUDAStream> Stream>
struct detail::foreign_stream<Stream> {
  static constexpr bool null_is_legacy = true;
  static cudaStream_t handle(const Stream& given) { return given.stream(); }
};

GANTRY_DETAIL_END
