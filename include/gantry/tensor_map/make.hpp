// Makes a tensor map of a buffer argument: every rule in turn, and then the driver.
#pragma once

#include <gantry/argument/refused.hpp>
#include <gantry/impl/driver/context.hpp>
#include <gantry/tensor_map/encode.hpp>
#include <gantry/tensor_map/rules.hpp>

GANTRY_DETAIL_BEGIN

/// What a tensor map does besides cutting its tensor into boxes.
struct GANTRY_DETAIL_VISIBLE tensor_map_options {
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapL2promotion l2_promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  /// What lies outside the tensor reads as NaN, and not as zero.
  bool fills_nan = false;
  /// `float` is rounded to TF32 as it is loaded.
  bool rounds_to_tf32 = false;
  /// A copy takes every so-many-th element of the box along each axis.
  int steps[detail::max_tensor_map_rank] = {1, 1, 1, 1, 1};
};

namespace detail {

/// A type that the GPU has no name for is moved as an unsigned integer of its size.
constexpr CUtensorMapDataType map_data_type(type_kind kind, std::int64_t size) {
  const bool is_signed = kind == type_kind::signed_integer;
  if (kind == type_kind::bfloat) return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  if (kind == type_kind::floating) {
    if (size == 2) return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    return size == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  }
  if (size == 8) return is_signed ? CU_TENSOR_MAP_DATA_TYPE_INT64 : CU_TENSOR_MAP_DATA_TYPE_UINT64;
  if (size == 4) return is_signed ? CU_TENSOR_MAP_DATA_TYPE_INT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  return size == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT8;
}

struct tensor_map_request {
  const buffer_argument& buffer;
  type_kind element;
  const count* box;
  int rank;  ///< of the box
  const tensor_map_options& options;
  std::source_location where;
};

/// A view that has only a length counts as one axis.
inline status take_map_tensor(const tensor_map_request& asked, tensor_argument& out) {
  const buffer_argument& buffer = asked.buffer;
  if (is_refused(buffer)) return refusal_of(buffer);
  if (buffer.rank >= 0) {
    out = static_cast<const tensor_argument&>(buffer);
  } else if (buffer.span.ahead != unstated) {
    out = {buffer, {buffer.span.ahead}, {1}};
    out.rank = 1;
  } else if (buffer.address == 0) {
    return check_map_address(0);
  } else {
    return fail(errc::shape_mismatch, {}, {"has no shape; pass a gantry::tensor_view"});
  }
  if (out.rank != asked.rank) {
    return fail(errc::shape_mismatch, {},
                {"has shape ", tuple_text(out.extents, out.rank), ", but the box has ", asked.rank,
                 asked.rank == 1 ? " axis" : " axes"});
  }
  const status layout = check_map_layout(out, false, std::int64_t{1} << 32);
  return layout.ok() ? check_map_address(out.address) : layout;
}

inline status take_map_format(const tensor_map_request& asked, tensor_map_format& out) {
  const tensor_map_options& options = asked.options;
  out.data_type = map_data_type(asked.element, asked.buffer.element_size);
  out.swizzle = options.swizzle;
  out.l2_promotion = options.l2_promotion;
  out.fills_nan = options.fills_nan;
  for (int axis = 0; axis < asked.rank; ++axis) {
    out.box[axis] = asked.box[axis].value;
    out.steps[axis] = options.steps[axis];
  }
  if (options.fills_nan && !is_real(asked.element)) {
    return fail(errc::invalid_value, {},
                {"fills_nan needs elements of __half, __nv_bfloat16, float or double"});
  }
  if (options.rounds_to_tf32) {
    if (out.data_type != CU_TENSOR_MAP_DATA_TYPE_FLOAT32) {
      return fail(errc::invalid_value, {}, {"rounds_to_tf32 needs elements of float"});
    }
    out.data_type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  }
  return check_map_box(out, asked.rank, asked.buffer.element_size);
}

/// What is left when the rules hold depends on the GPU.
GANTRY_DETAIL_COLD inline status refuse_encoding(const subject& about, cuda_result failed,
                                                 const tensor_map_format& format,
                                                 const tensor_argument& tensor) {
  const std::int64_t bytes = box_bytes(format, tensor.rank, tensor.element_size);
  if (failed.code == cudaErrorNotSupported) {
    return fail(errc::unsupported, about, {"needs a GPU of compute capability 9.0 or more"},
                failed.code);
  }
  if (failed.code == cudaErrorInvalidValue && format.swizzle > CU_TENSOR_MAP_SWIZZLE_128B) {
    return fail(errc::unsupported, about,
                {"this swizzle needs a GPU of compute capability 10.0 or more"}, failed.code);
  }
  // No GPU with tensor maps has less shared memory than this.
  if (failed.code == cudaErrorInvalidValue && bytes > 99 << 10) {
    return fail(errc::invalid_shared_memory, about,
                {"the box is ", tuple_text(format.box, tensor.rank), ", but its ", bytes,
                 " bytes must fit in this GPU's shared memory"},
                failed.code);
  }
  return cuda_failure(about, failed);
}

/// With no GPU the map stays zero, so that a recorder can take it. Any launch would fail there.
inline status make_tensor_map(const tensor_map_request& asked, tensor_argument& tensor,
                              CUtensorMap& map) {
  const subject about = {"tensor_map", asked.where};
  if (const status outcome = take_map_tensor(asked, tensor); !outcome.ok()) {
    return fail(outcome.code(), about, {"the tensor ", status_access::of(outcome).reason});
  }
  tensor_map_format format;
  if (const status outcome = take_map_format(asked, format); !outcome.ok()) {
    return restated(outcome, about.where, about.kernel);
  }
  stream_context context(driver());
  if (const cuda_result entered = context.enter(nullptr); entered.failed()) {
    const status why = cuda_failure(about, entered);
    return why.code() == errc::no_driver ? status() : why;
  }
  const cuda_result encoded = encode_tensor_map(driver(), tensor, format, map);
  return encoded.failed() ? refuse_encoding(about, encoded, format, tensor) : status();
}

}  // namespace detail
GANTRY_DETAIL_END
