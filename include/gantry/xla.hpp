// Lets an XLA FFI handler, which is how JAX calls native code, be written in gantry's types:
//
//   gantry::status f(gantry::stream, gantry::device_span<const float> x,
//                    xla::ffi::Result<gantry::tensor_view<float, 2>> y);
//   XLA_FFI_DEFINE_HANDLER_SYMBOL(F, f);
//
// It only fills in XLA's customisation points, so XLA's own parameter types mix freely with these.
#pragma once

#include <xla/ffi/api/ffi.h>

#include <gantry/frameworks/tensors.hpp>
#include <launch.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr element_codes<xla::ffi::DataType> xla_elements = {
    xla::ffi::PRED,
    xla::ffi::BF16,
    {xla::ffi::F16, xla::ffi::F32, xla::ffi::F64},
    {xla::ffi::S8, xla::ffi::S16, xla::ffi::S32, xla::ffi::S64},
    {xla::ffi::U8, xla::ffi::U16, xla::ffi::U32, xla::ffi::U64}};

/// XLA's own buffer with the view's element type and rank. XLA checks both as it decodes one.
template <class View>
using xla_buffer = xla::ffi::Buffer<element_code<typename View::element_type>(xla_elements),
                                    static_cast<std::size_t>(dense_form<View>::rank)>;

template <class View>
View view_of(const xla_buffer<View>& buffer) {
  const auto extents = buffer.dimensions();
  return dense_form<View>::make(buffer.untyped_data(), {extents.begin(), extents.size()});
}

}  // namespace detail

/// A result passes to a launcher as it is.
template <detail::dense_view View>
struct buffer_traits<xla::ffi::Result<View>> {
  GANTRY_DETAIL_HIDDEN static View view(xla::ffi::Result<View> held) { return *held; }
};

GANTRY_DETAIL_END

// The contexts below are `auto`, because their type's name differs between releases of jaxlib.
namespace xla::ffi {

template <>
struct CtxBinding<gantry::stream> {
  using Ctx = gantry::stream;
};

template <>
struct CtxDecoding<gantry::stream> {
  using Type = gantry::stream;
  GANTRY_DETAIL_HIDDEN static std::optional<Type> Decode(const XLA_FFI_Api* api, auto* context,
                                                         DiagnosticEngine& diagnostic) {
    const auto handle = CtxDecoding<PlatformStream<void*>>::Decode(api, context, diagnostic);
    if (!handle) return std::nullopt;
    return gantry::stream::adopt(*handle);
  }
};

template <gantry::detail::dense_view View>
struct ArgBinding<View> {
  using Arg = View;
};

template <gantry::detail::dense_view View>
struct ArgDecoding<View> {
  static_assert(gantry::detail::read_only_view<View>,
                "gantry: XLA's operands are read-only; make the elements const, or take an "
                "output as xla::ffi::Result<view>");
  GANTRY_DETAIL_HIDDEN static std::optional<View> Decode(XLA_FFI_ArgType type, void* operand,
                                                         DiagnosticEngine& diagnostic) {
    auto buffer = ArgDecoding<gantry::detail::xla_buffer<View>>::Decode(type, operand, diagnostic);
    if (!buffer) return std::nullopt;
    return gantry::detail::view_of<View>(*buffer);
  }
};

template <gantry::detail::dense_view View>
struct RetBinding<Result<View>> {
  using Ret = View;
};

template <gantry::detail::dense_view View>
struct RetDecoding<View> {
  GANTRY_DETAIL_HIDDEN static std::optional<Result<View>> Decode(XLA_FFI_RetType type, void* result,
                                                                 DiagnosticEngine& diagnostic) {
    auto buffer = RetDecoding<gantry::detail::xla_buffer<View>>::Decode(type, result, diagnostic);
    if (!buffer) return std::nullopt;
    return Result<View>(gantry::detail::view_of<View>(**buffer));
  }
};

template <ExecutionStage Stage>
struct ResultEncoding<Stage, gantry::status> {
  static XLA_FFI_Error* Encode(const XLA_FFI_Api* api, auto* context,
                               const gantry::status& outcome) {
    if (outcome.ok()) return nullptr;
    const ErrorCode code = gantry::detail::blames_arguments(outcome.code())
                               ? ErrorCode::kInvalidArgument
                               : ErrorCode::kInternal;
    return ResultEncoding<Stage, Error>::Encode(api, context, Error(code, outcome.message()));
  }
};

}  // namespace xla::ffi
