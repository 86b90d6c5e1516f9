// One kernel, exposed to Python through gantry, as a C function for ctypes, and through TVM FFI.
#include <gantry/python.hpp>

__global__ void blend(float* y, const float* x, const float* z, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = x[i] + a * z[i];
}

extern "C" NB_EXPORT void launch_blend(float* y, const float* x, const float* z, float a, int n,
                                       cudaStream_t stream) {
  blend<<<(n + 255) / 256, 256, 0, stream>>>(y, x, z, a, n);
}

template <class... More>
using blend_signature =
    gantry::signature<gantry::out<"y", float, gantry::shape<"n">>,
                      gantry::in<"x", float, gantry::shape<"n">>,
                      gantry::in<"z", float, gantry::shape<"n">>, gantry::scalar<"a", float>,
                      gantry::scalar<"n", int>, More...>;

NB_MODULE(bench_ops, m) {  // NOLINT(performance-unnecessary-value-param)
  gantry::python::def(m, "kernel", gantry::launch<blend, blend_signature<>>);
  gantry::python::def(m, "host_function",
                      gantry::host_function<launch_blend, blend_signature<gantry::stream_slot>>);
}

// The linter reads this file without TVM FFI.
#if __has_include(<tvm/ffi/function.h>)
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/function.h>

/// It checks nothing, which is this rival at its fastest.
static void tvm_blend(tvm::ffi::TensorView y, tvm::ffi::TensorView x, tvm::ffi::TensorView z,
                      float a, int n) {
  void* stream = TVMFFIEnvGetStream(y.device().device_type, y.device().device_id);
  launch_blend(static_cast<float*>(y.data_ptr()), static_cast<const float*>(x.data_ptr()),
               static_cast<const float*>(z.data_ptr()), a, n, static_cast<cudaStream_t>(stream));
}
TVM_FFI_DLL_EXPORT_TYPED_FUNC(blend, tvm_blend);
#endif
