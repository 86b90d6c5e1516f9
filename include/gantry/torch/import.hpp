// Turns a PyTorch tensor into what the checks of a launch see. Those judge its shape, strides and
// alignment; this judges what only PyTorch knows: the dtype, the kind of device and the storage.
#pragma once

#include <gantry/argument/refused.hpp>
#include <gantry/impl/debug/modes.hpp>
#include <gantry/torch/dtype.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::pytorch {

enum class device_kind : std::uint8_t { cuda, cpu, other };

constexpr device_kind kind_of_device(bool is_cuda, bool is_cpu) {
  return is_cuda ? device_kind::cuda : is_cpu ? device_kind::cpu : device_kind::other;
}

/// What both of PyTorch's tensor classes can say. It borrows the extents and strides.
struct tensor_facts {
  scalar_type type;
  std::int64_t element_size;
  std::int64_t rank;
  const std::int64_t* extents;
  const std::int64_t* strides;
  device_kind place;
  int device;
  const void* data;
  std::int64_t storage_offset;  ///< in elements
  std::int64_t storage_bytes;
};

enum class misfit : std::uint8_t {
  none,
  other_dtype,
  scattered_parts,
  too_many_axes,
  on_cpu,
  on_other_device,
  no_data,
  lazy_sign,
  past_storage,
};

struct finding {
  misfit what = misfit::none;
  scalar_type type = {};
  std::uint8_t unused[6] = {};
};

GANTRY_DETAIL_COLD inline status word_finding(finding found, const dl::element_format& format) {
  switch (found.what) {
    case misfit::other_dtype: {
      const dl::data_type held = dtype_of(found.type);
      return fail(errc::wrong_dtype, {},
                  {"has dtype ", held.bits != 0 ? dl::dtype_text(held) : c10::toString(found.type),
                   ", but needs ", dl::format_text(format)});
    }
    case misfit::scattered_parts:
      return fail(errc::shape_mismatch, {},
                  {"has strides that split its elements, which are ", format.parts,
                   " along the last axis each; call .contiguous() first"});
    case misfit::too_many_axes:
      return fail(errc::shape_mismatch, {},
                  {"has more than ", max_rank, " axes, so it passes only if it is contiguous and ",
                   "the parameter has no shape; merge some axes"});
    case misfit::on_cpu:
      return fail(errc::wrong_device, {}, {"is on the CPU; move it to the GPU first"});
    case misfit::on_other_device:
      return fail(errc::wrong_device, {}, {"is not on a CUDA device"});
    case misfit::lazy_sign:
      return fail(errc::invalid_value, {},
                  {"is a conjugated or negated view, whose memory holds other values; call ",
                   ".resolve_conj() or .resolve_neg() first"});
    case misfit::past_storage:
      return fail(errc::buffer_too_small, {},
                  {"has a shape that reaches past its storage, which was shrunk or freed"});
    default:
      return fail(errc::invalid_pointer, {},
                  {"has no strided memory of its own, as a sparse, nested or traced tensor"});
  }
}

/// A dense tensor of too many axes for the checks is still a run of elements.
GANTRY_DETAIL_COLD inline bool flatten(const tensor_facts& given, tensor_argument& out) {
  std::int64_t count = 1;
  bool is_dense = true;
  for (std::int64_t axis = given.rank; axis-- > 0;) {
    is_dense = is_dense && (given.extents[axis] == 1 || given.strides[axis] == count);
    count = saturated_product(count, given.extents[axis]);
  }
  out.span = {count};
  return is_dense || count == 0;
}

/// PyTorch knows the tensor's device and storage, so the driver need not be asked. It would also
/// know less: only the block from which the caching allocator cut the storage.
GANTRY_DETAIL_INLINE misfit place(const tensor_facts& given, tensor_argument& out) {
  if (out.span.ahead == 0) return misfit::none;
  if (given.place == device_kind::other) return misfit::on_other_device;
  const std::int64_t before = given.storage_offset * given.element_size;
  const std::int64_t bytes = saturated_product(out.span.ahead, out.element_size);
  if (bytes > given.storage_bytes - before) return misfit::past_storage;
  if (out.address == 0) return misfit::no_data;
  // Only the driver can tell pinned memory, and the debugging modes compare with its answer.
  if (given.place == device_kind::cpu || debug_modes() != 0) [[unlikely]] {
    look_up(out);
    const bool is_pageable = out.memory.kind == memory_kind::unknown;
    return given.place == device_kind::cpu && is_pageable ? misfit::on_cpu : misfit::none;
  }
  const std::uintptr_t begin = out.address - static_cast<std::uintptr_t>(before);
  out.memory = {begin, begin + static_cast<std::uintptr_t>(given.storage_bytes), given.device,
                memory_kind::known};
  if (out.dense) out.proven = bytes;
  return misfit::none;
}

/// `out` is as `buffer_argument` leaves it by default.
GANTRY_DETAIL_HOT inline misfit import_tensor(const tensor_facts& given,
                                              const dl::element_format& format, bool has_shape,
                                              tensor_argument& out) {
  const dl::data_type held = dtype_of(given.type);
  const bool is_whole = dl::holds_whole(format, held);
  if (!is_whole &&
      (given.rank == 0 || !dl::holds_parts(format, held, given.extents[given.rank - 1]))) {
    return misfit::other_dtype;
  }
  out.address = reinterpret_cast<std::uintptr_t>(given.data);
  out.element_size = given.element_size;
  if (given.rank > max_rank) [[unlikely]] {
    if (has_shape || !flatten(given, out)) return misfit::too_many_axes;
    return place(given, out);
  }
  out.rank = static_cast<int>(given.rank);
  for (int axis = 0; axis < out.rank; ++axis) {
    out.extents[axis] = given.extents[axis];
    out.strides[axis] = given.strides[axis];
  }
  measure(out);
  if (!is_whole && !dl::fold_last_axis(out)) return misfit::scattered_parts;
  return place(given, out);
}

}  // namespace detail::pytorch
GANTRY_DETAIL_END
