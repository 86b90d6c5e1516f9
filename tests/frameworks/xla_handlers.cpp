// Handlers that show test_xla.py what the adapter gives them.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <gantry/xla.hpp>

namespace {

namespace ffi = xla::ffi;
using gantry::device_span, gantry::tensor_view;
using matrix = tensor_view<const float, 2>;
using integers = tensor_view<int, 1>;
using seen = ffi::Result<integers>;

/// The values are pageable, so the copy has read them when it returns.
gantry::status write(gantry::stream on, seen to, std::initializer_list<std::int64_t> values) {
  const std::vector<int> narrowed(values.begin(), values.end());
  cudaMemcpyAsync(to->data(), narrowed.data(), narrowed.size() * sizeof(int), cudaMemcpyDefault,
                  on.native());
  return {};
}

template <class... T>
gantry::status lengths(gantry::stream on, device_span<const T>... operands, seen result) {
  return write(on, result, {static_cast<std::int64_t>(operands.size())...});
}

gantry::status mixed(gantry::stream on, cudaStream_t platform, matrix x, std::int32_t attribute,
                     seen result) {
  return write(on, result,
               {on.native() == platform && platform != nullptr ? 1 : 0, x.extent(0), x.extent(1),
                x.stride(0), attribute, result->extent(0)});
}

gantry::status throwing(seen) { return gantry::device_buffer<int>(-1), gantry::status(); }

gantry::status unreadable(seen) { return gantry::kernel_module::try_load("absent.cubin"); }

}  // namespace

XLA_FFI_DEFINE_HANDLER_SYMBOL(
    Lengths, (lengths<bool, __nv_bfloat16, __half, float, double, std::int8_t, short, int,
                      long long, std::uint8_t, std::uint16_t, unsigned, std::uint64_t>));
XLA_FFI_DEFINE_HANDLER_SYMBOL(Mixed, mixed,
                              ffi::Ffi::Bind()
                                  .Ctx<gantry::stream>()
                                  .Ctx<ffi::PlatformStream<cudaStream_t>>()
                                  .Arg<matrix>()
                                  .Attr<std::int32_t>("attribute")
                                  .Ret<integers>());
XLA_FFI_DEFINE_HANDLER_SYMBOL(Throwing, throwing);
XLA_FFI_DEFINE_HANDLER_SYMBOL(Unreadable, unreadable);
