// What a model's descriptor may hold, checked at compile time.
#pragma once

#include <gantry/aitemplate/interface.hpp>
#include <gantry/argument/device_buffer.hpp>
#include <gantry/signature/describe.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

enum class model_flaw { none, no_descriptor, bad_role, bad_type, no_shape, not_dense, idle_scalar };

constexpr bool is_dimension(const signature_description& signature, int index) {
  for (int i = 0; i < signature.dimension_count; ++i) {
    if (signature.dimensions[i].parameter == index) return true;
  }
  return false;
}

constexpr model_flaw flaw_of(const signature_description& signature, const declaration* declared,
                             bool has_outputs) {
  if (signature.stream_position >= 0 || signature.needs_config() ||
      signature.result->kind != type_kind::none) {
    return model_flaw::bad_role;
  }
  for (int i = 0; i < signature.parameter_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    if (parameter.what == role::scalar) {
      if (!is_dimension(signature, i)) return model_flaw::idle_scalar;
      continue;
    }
    const bool is_output = has_outputs && parameter.what == role::out;
    if (parameter.what != role::in && !is_output) return model_flaw::bad_role;
    if (dtype_of(*parameter.type->pointee) == dtype::unset) return model_flaw::bad_type;
    if (declared[i].shape.rank < 0) return model_flaw::no_shape;
    if (declared[i].strides.rank >= 0 || parameter.nullable) return model_flaw::not_dense;
  }
  return model_flaw::none;
}

/// True, or else one compile error. Constants are described like a model without outputs.
template <class Signature, bool HasOutputs>
consteval bool is_model_signature() {
  if constexpr (is_sound<Signature>()) {
    constexpr model_flaw found =
        std::is_function_v<Signature>
            ? model_flaw::no_descriptor
            : flaw_of(description_of<Signature>, declarations_of<parameters_of<Signature>>.at,
                      HasOutputs);
    static_assert(found != model_flaw::no_descriptor,
                  "gantry: a model's tensors are matched by name, so it needs a gantry::signature");
    static_assert(found != model_flaw::bad_role,
                  "gantry: a model's descriptor holds only in<>, out<> and scalar<>, and that of "
                  "its constants no out<>");
    static_assert(found != model_flaw::bad_type,
                  "gantry: a model's elements are __half, __nv_bfloat16, float, int32_t, int64_t "
                  "or bool");
    static_assert(found != model_flaw::no_shape,
                  "gantry: each tensor of a model needs a shape<>, which names the dimensions that "
                  "it shares");
    static_assert(
        found != model_flaw::not_dense,
        "gantry: a model's tensors are dense and never null; remove strides<> or nullable");
    static_assert(found != model_flaw::idle_scalar,
                  "gantry: a model takes no scalars; one may only give a dimension that a shape<> "
                  "names");
    return found == model_flaw::none;
  }
  return false;
}

/// How many outputs come before the parameter at `end`.
constexpr int outputs_before(const signature_description& signature, int end) {
  int count = 0;
  for (int i = 0; i < end; ++i) count += signature.parameters[i].what == role::out ? 1 : 0;
  return count;
}

/// The index of the output of that name among the parameters, or -1.
constexpr int find_output(const signature_description& signature, std::string_view name) {
  for (int i = 0; i < signature.parameter_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    if (parameter.what == role::out && parameter.name == name) return i;
  }
  return -1;
}

/// Of an output counted from 0 among the outputs.
constexpr std::size_t output_rank(const signature_description& signature, int output) {
  for (int i = 0; i < signature.parameter_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    if (parameter.what == role::out && output-- == 0) {
      return static_cast<std::size_t>(parameter.rank);
    }
  }
  return 0;
}

/// One of gantry's own buffers that knows its length.
template <class Buffer>
concept sized_buffer = requires(const Buffer& buffer) { argument_of(buffer); *buffer.data(); } &&
                       (requires(const Buffer& buffer) { buffer.size(); } ||
                        requires(const Buffer& buffer) { buffer.extent(0); });

}  // namespace detail::ait
GANTRY_DETAIL_END
