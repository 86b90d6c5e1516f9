// Functions that a framework cannot call.
#include <gantry/onnxruntime.hpp>
#include <gantry/xla.hpp>

using gantry::device_span, gantry::onnxruntime::output;

#if defined(FAIL_writable_operand)  // expect: take an output as xla::ffi::Result
gantry::status call(gantry::stream, device_span<float>);
#else
gantry::status call(gantry::stream, xla::ffi::Result<device_span<float>>);
#endif
XLA_FFI_DEFINE_HANDLER_SYMBOL(Call, call);

#if defined(FAIL_writable_input)  // expect: outputs as onnxruntime::output
void op(gantry::stream, device_span<const float>, device_span<float>);
#elif defined(FAIL_element)  // expect: a framework's tensor holds
void op(gantry::stream, device_span<const dim3>, output<float>);
#elif defined(FAIL_result)   // expect: returns void or gantry::status
cudaError_t op(gantry::stream, device_span<const float>, output<float>);
#else
void op(gantry::stream, device_span<const float>, output<float>);
#endif
GANTRY_ONNXRUNTIME_OPERATORS("test", {"Op", op});
