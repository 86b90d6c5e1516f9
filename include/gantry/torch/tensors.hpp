// Reads PyTorch's two tensor classes, and makes a view of either.
#pragma once

#include <gantry/argument/attached.hpp>
#include <gantry/torch/import.hpp>
#include <optional>

GANTRY_DETAIL_BEGIN
namespace detail::pytorch {

// Each `read` takes a defined tensor, and throws if it has no strided memory. It asks for a mutable
// address only if the kernel may write, as that copies a copy-on-write tensor.

#if defined(GANTRY_DETAIL_HAS_ATEN)
void is_tensor(const at::TensorBase*);

inline misfit read(const at::TensorBase& tensor, bool is_written, tensor_facts& out) {
  if (tensor.is_conj() || tensor.is_neg()) return misfit::lazy_sign;
  if (!tensor.has_storage()) return misfit::no_data;
  const c10::Device device = tensor.device();
  const c10::IntArrayRef extents = tensor.sizes();
  out = {tensor.scalar_type(),
         static_cast<std::int64_t>(tensor.itemsize()),
         static_cast<std::int64_t>(extents.size()),
         extents.data(),
         tensor.strides().data(),
         kind_of_device(device.is_cuda(), device.is_cpu()),
         device.index(),
         is_written ? tensor.mutable_data_ptr() : tensor.const_data_ptr(),
         tensor.storage_offset(),
         static_cast<std::int64_t>(tensor.storage().nbytes())};
  return misfit::none;
}
#endif

#if defined(GANTRY_DETAIL_HAS_STABLE_TENSOR)
void is_tensor(const ::torch::stable::Tensor*);

inline misfit read(const ::torch::stable::Tensor& tensor, [[maybe_unused]] bool is_written,
                   tensor_facts& out) {
  std::int64_t storage_bytes = 0;
  if (aoti_torch_get_storage_size(tensor.get(), &storage_bytes) != AOTI_TORCH_SUCCESS) {
    return misfit::no_data;
  }
  const auto extents = tensor.sizes();
  const bool is_cuda = tensor.is_cuda();
  out = {tensor.scalar_type(),
         static_cast<std::int64_t>(tensor.element_size()),
         static_cast<std::int64_t>(extents.size()),
         extents.data(),
         tensor.strides().data(),
         kind_of_device(is_cuda, !is_cuda && tensor.is_cpu()),
         tensor.get_device_index(),
#if TORCH_FEATURE_VERSION >= TORCH_VERSION_2_10_0
         is_written ? tensor.mutable_data_ptr() : tensor.const_data_ptr(),
#else
         tensor.data_ptr(),
#endif
         tensor.storage_offset(),
         storage_bytes};
  return misfit::none;
}
#endif

template <class T>
concept tensor_class = requires(const T* given) { pytorch::is_tensor(given); };

/// What a parameter asks of a tensor.
struct demand {
  const dl::element_format& format;
  refusal_wording wording;
  bool is_written;
  bool has_shape;
};

/// An undefined tensor is a null pointer.
template <class Tensor>
GANTRY_DETAIL_HOT GANTRY_DETAIL_THROWS void convert(const Tensor& tensor, const demand& wanted,
                                                    tensor_argument& out) {
  if (!tensor.defined()) return;
  tensor_facts facts;
  finding found;
  try {
    found.what = read(tensor, wanted.is_written, facts);
  } catch (const std::exception&) {
    found.what = misfit::no_data;
  }
  if (found.what == misfit::none) {
    found = {import_tensor(facts, wanted.format, wanted.has_shape, out), facts.type};
    if (found.what == misfit::none) return;
  }
  static_cast<buffer_argument&>(out) =
      refused_buffer(wanted.wording, __builtin_bit_cast(std::uint64_t, found));
}

template <class Element, unsigned = seen_here<Element>()>
status word_for(std::uint64_t kept) {
  return word_finding(__builtin_bit_cast(finding, kept), format_of_element<Element>());
}

/// A view whose rank is known at run time. A launch refuses it if the tensor does not hold
/// `Element`.
template <class Element>
class tensor : public view<Element, tensor_argument> {
 public:
  /// Null stands for no tensor.
  template <class Tensor>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE tensor(const Tensor* given, bool has_shape) {
    if (given == nullptr) return;
    const demand wanted = {format_of_element<Element>(), word_for<Element>,
                           !std::is_const_v<Element>, has_shape};
    pytorch::convert(*given, wanted, this->argument_);
  }
};

/// For `with_buffers`, where no parameter says what a tensor should hold, so it says so itself.
/// The struct has its pointers already, so no copy-on-write tensor may move.
template <class Tensor>
GANTRY_DETAIL_THROWS attached_view attach_tensor(const Tensor* given, void* room) {
  const auto& buffer = *new (room) auto(argument_of(tensor<const void>(given, false)));
  if (given == nullptr || !given->defined()) return detail::attach<void>(buffer);
  // clang-format off
  switch (given->scalar_type()) {
    case scalar_type::Bool:             return attach<bool>(buffer);
    case scalar_type::Char:             return attach<std::int8_t>(buffer);
    case scalar_type::Short:            return attach<std::int16_t>(buffer);
    case scalar_type::Int:              return attach<std::int32_t>(buffer);
    case scalar_type::Long:             return attach<std::int64_t>(buffer);
    case scalar_type::Byte:             return attach<std::uint8_t>(buffer);
    case scalar_type::UInt16:           return attach<std::uint16_t>(buffer);
    case scalar_type::UInt32:           return attach<std::uint32_t>(buffer);
    case scalar_type::UInt64:           return attach<std::uint64_t>(buffer);
    case scalar_type::Half:             return attach<__half>(buffer);
    case scalar_type::Float:            return attach<float>(buffer);
    case scalar_type::Double:           return attach<double>(buffer);
    case scalar_type::BFloat16:         return attach<__nv_bfloat16>(buffer);
    case scalar_type::Float8_e4m3fn:    return attach<__nv_fp8_e4m3>(buffer);
    case scalar_type::Float8_e5m2:      return attach<__nv_fp8_e5m2>(buffer);
    default:                            return attach<void>(buffer);
  }
  // clang-format on
}

}  // namespace detail::pytorch
GANTRY_DETAIL_END
