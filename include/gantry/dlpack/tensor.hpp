// Turns a DLPack tensor into what the checks of a launch see. Those judge its shape, strides and
// alignment; this judges what only DLPack says: the dtype, the kind of device and the flags.
#pragma once

#include <gantry/dlpack/dtype.hpp>
#include <gantry/impl/check/extent.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::dl {

GANTRY_DETAIL_COLD inline status refuse_dtype(const DLTensor& given, const element_format& format,
                                              const subject& about) {
  const std::string shape =
      format.parts != 0 ? text({" and shape ", tuple_text(given.shape, given.ndim)}) : "";
  return fail(errc::wrong_dtype, about,
              {"has dtype ", dtype_text(dtype(given.dtype)), shape, ", but needs ",
               format.is_any ? "elements of whole bytes" : format_text(format)});
}

GANTRY_DETAIL_COLD inline status refuse_device(DLDevice device, const subject& about) {
  if (device.device_type == kDLCPU) {
    return fail(errc::wrong_device, about, {"is on the CPU; move it to the GPU first"});
  }
  return fail(errc::wrong_device, about,
              {"is on a device of DLPack type ", static_cast<int>(device.device_type),
               ", but needs a CUDA device"});
}

/// CuPy divides a negative stride in bytes as if it were unsigned. Addresses wrap, so the small
/// negative stride that it meant reaches the same elements.
constexpr std::int64_t true_stride(std::int64_t stride, std::int64_t element_size) {
  const wide_int bytes = wide_int{stride} * element_size;
  if (bytes >> 63 != 1) [[likely]]
    return stride;
  return static_cast<std::int64_t>(bytes) / element_size;
}

GANTRY_DETAIL_COLD inline status refuse_parts(const tensor_argument& tensor, const subject& about) {
  return fail(errc::shape_mismatch, about,
              {"has strides ", tuple_text(tensor.strides, tensor.rank), ", but each ",
               tensor.extents[tensor.rank - 1],
               " along its last axis must be adjacent, as one element; copy it first"});
}

/// PyTorch gives the CPU as the device of pinned memory, which only the driver can tell.
inline bool is_pinned(const buffer_argument& buffer) {
  return looked_up(buffer).memory.kind != memory_kind::unknown;
}

/// Copies what it needs, so `given` may change afterwards. The caller then looks up `out`.
GANTRY_DETAIL_HOT inline status import_tensor(const DLTensor& given, const element_format& format,
                                              const subject& about, tensor_argument& out) {
  const int rank = given.ndim;
  if (rank < 0 || rank > max_rank || (rank > 0 && given.shape == nullptr)) [[unlikely]] {
    return fail(errc::shape_mismatch, about,
                {"has ", rank, " axes, but needs a shape of at most ", max_rank});
  }
  const int bits = given.dtype.bits * given.dtype.lanes;
  const data_type held = dtype(given.dtype);
  const bool is_whole = holds_whole(format, held);
  const bool is_parts = !is_whole && rank > 0 && holds_parts(format, held, given.shape[rank - 1]);
  if ((!is_whole && !is_parts) || bits == 0 || bits % 8 != 0) [[unlikely]] {
    return refuse_dtype(given, format, about);
  }

  const auto data = reinterpret_cast<std::uintptr_t>(given.data);
  static_cast<buffer_argument&>(out) = {
      data == 0 ? 0 : data + given.byte_offset, {}, bits / 8, rank};
  for (int axis = 0; axis < rank; ++axis) {
    out.extents[axis] = given.shape[axis];
    if (given.strides != nullptr) out.strides[axis] = true_stride(given.strides[axis], bits / 8);
  }
  if (given.strides == nullptr) set_dense_strides(out);
  measure(out);
  if (is_parts) [[unlikely]] {
    if (!fold_last_axis(out)) return refuse_parts(out, about);
  }

  const DLDeviceType device = given.device.device_type;
  if (device != kDLCUDA && device != kDLCUDAManaged && device != kDLCUDAHost &&
      (device != kDLCPU || !is_pinned(out))) [[unlikely]] {
    // Nothing shows whether an empty tensor is pinned, and a kernel has nothing to read in it.
    if (device != kDLCPU || out.span.ahead != 0) return refuse_device(given.device, about);
    out.address = 0;
  }
  // A launch would take this for an optional buffer that was left out.
  if (data == 0 && out.span.ahead != 0) [[unlikely]] {
    return fail(errc::null_pointer, about,
                {"has shape ", tuple_text(given.shape, rank), " but no memory"});
  }
  return {};
}

/// Nothing after the flags may be read before this passes.
inline status check_header(const DLManagedTensorVersioned& given, bool is_written,
                           const subject& about) {
  if (given.version.major != DLPACK_MAJOR_VERSION) {
    return fail(errc::invalid_value, about,
                {"is a tensor of DLPack ", given.version.major, ".", given.version.minor,
                 ", but only ", DLPACK_MAJOR_VERSION, ".x can be read"});
  }
  if (is_written && (given.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    return fail(errc::read_only, about, {"is read-only, but would be written"});
  }
  if (is_written && (given.flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0) {
    return fail(errc::read_only, about, {"was exported as a copy, so a write would be lost"});
  }
  if ((given.flags & DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED) != 0) {
    return fail(errc::wrong_dtype, about, {"has padded elements, but needs packed ones"});
  }
  return {};
}

}  // namespace detail::dl
GANTRY_DETAIL_END
