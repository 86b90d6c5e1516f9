// Every CUDA call that gantry makes. The driver is found at run time, so nothing links libcuda,
// and a test can put a table of its own in its place.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <gantry/core/shared.hpp>

#if CUDART_VERSION < 13000
#include <gantry/impl/driver/cuda_12.hpp>
#endif

GANTRY_DETAIL_BEGIN
namespace detail {

/// A CUDA call's code, and which call it was. Driver and runtime codes share their numbers.
struct [[nodiscard]] cuda_result {
  cudaError_t code = cudaSuccess;
  const char* call = "";

  bool failed() const { return code != cudaSuccess; }
};

template <class Function>
struct cuda_entry;

template <class Code, class... Args>
struct cuda_entry<Code(Args...)> {
  using pointer = Code (*)(Args...);

  /// The symbol carries its ABI version, so a newer driver cannot change what it means.
  GANTRY_DETAIL_COLD cuda_entry(void* library, const char* symbol)
      : function(library != nullptr ? reinterpret_cast<pointer>(dlsym(library, symbol)) : nullptr),
        name(symbol),
        missing(library != nullptr ? cudaErrorCallRequiresNewerDriver
                                   : cudaErrorInsufficientDriver) {}
  cuda_entry(const char* symbol, pointer linked) : function(linked), name(symbol) {}

  GANTRY_DETAIL_INLINE cuda_result operator()(Args... args) const {
    if (function == nullptr) return {missing, name};
    return {static_cast<cudaError_t>(function(args...)), name};
  }

  pointer function;
  const char* name;
  cudaError_t missing = cudaErrorInsufficientDriver;
};

struct driver_table {
  template <class... Args>
  using entry = cuda_entry<CUresult(Args...)>;
  template <class... Args>
  using runtime_entry = cuda_entry<cudaError_t(Args...)>;

  /// A null `driver_library` gives a table whose driver calls all fail.
  GANTRY_DETAIL_COLD explicit driver_table(void* driver_library) : library(driver_library) {}

  void* library;

  entry<CUstream, CUcontext*> stream_context{library, "cuStreamGetCtx"};
  entry<CUstream, CUstreamCaptureStatus*> stream_capture{library, "cuStreamIsCapturing"};
  entry<CUstreamCaptureMode*> exchange_capture_mode{library, "cuThreadExchangeStreamCaptureMode"};
  entry<CUcontext, unsigned long long*> context_id{library, "cuCtxGetId"};
  entry<CUcontext*> current_context{library, "cuCtxGetCurrent"};
  entry<CUcontext> push_context{library, "cuCtxPushCurrent_v2"};
  entry<CUcontext*> pop_context{library, "cuCtxPopCurrent_v2"};
  entry<CUdevice*> context_device{library, "cuCtxGetDevice"};
  entry<> synchronize_context{library, "cuCtxSynchronize"};
  entry<CUcontext, CUdevResource*, CUdevResourceType> context_resource{library,
                                                                       "cuCtxGetDevResource"};
  entry<CUdevice, unsigned*, int*> primary_state{library, "cuDevicePrimaryCtxGetState"};
  entry<CUcontext*, CUdevice> retain_primary{library, "cuDevicePrimaryCtxRetain"};
  entry<CUdevice> release_primary{library, "cuDevicePrimaryCtxRelease_v2"};
  entry<int*, CUdevice_attribute, CUdevice> device_attribute{library, "cuDeviceGetAttribute"};

  entry<unsigned, CUpointer_attribute*, void**, CUdeviceptr> pointer_attributes{
      library, "cuPointerGetAttributes"};

  entry<CUlibrary*, const void*, CUjit_option*, void**, unsigned, CUlibraryOption*, void**,
        unsigned>
      load_library{library, "cuLibraryLoadData"};
  entry<CUlibrary> unload_library{library, "cuLibraryUnload"};
  entry<CUkernel*, CUlibrary, const char*> library_kernel{library, "cuLibraryGetKernel"};
  entry<unsigned*, CUlibrary> library_kernel_count{library, "cuLibraryGetKernelCount"};
  entry<CUkernel*, unsigned, CUlibrary> library_kernels{library, "cuLibraryEnumerateKernels"};
  entry<CUkernel, std::size_t, std::size_t*, std::size_t*> kernel_parameter{library,
                                                                            "cuKernelGetParamInfo"};

  entry<CUfunction*, CUkernel> kernel_function{library, "cuKernelGetFunction"};
  entry<const char**, CUkernel> kernel_name{library, "cuKernelGetName"};
  entry<int*, CUfunction_attribute, CUfunction> function_attribute{library, "cuFuncGetAttribute"};
  entry<CUfunction, CUfunction_attribute, int> set_function_attribute{library,
                                                                      "cuFuncSetAttribute"};
  entry<int*, CUfunction, int, std::size_t> resident_blocks{
      library, "cuOccupancyMaxActiveBlocksPerMultiprocessor"};
  entry<int*, CUfunction, const CUlaunchConfig*> resident_clusters{library,
                                                                   "cuOccupancyMaxActiveClusters"};
  entry<int*, CUfunction, const CUlaunchConfig*> largest_cluster{
      library, "cuOccupancyMaxPotentialClusterSize"};
  entry<const CUlaunchConfig*, CUfunction, void**, void**> launch{library, "cuLaunchKernelEx"};

  entry<int*> driver_version{library, "cuDriverGetVersion"};
  entry<CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*, const cuuint64_t*,
        const cuuint32_t*, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
        CUtensorMapL2promotion, CUtensorMapFloatOOBfill>
      encode_tensor_map{library, "cuTensorMapEncodeTiled"};
  entry<CUdeviceptr*, std::size_t> allocate_device{library, "cuMemAlloc_v2"};
  entry<CUevent*, unsigned> create_event{library, "cuEventCreate"};
  entry<CUevent> destroy_event{library, "cuEventDestroy_v2"};
  entry<CUevent, CUstream> record_event{library, "cuEventRecord"};
  entry<CUevent> query_event{library, "cuEventQuery"};
  entry<CUstream, CUevent, unsigned> wait_for_event{library, "cuStreamWaitEvent"};
  entry<CUdeviceptr*, std::size_t, CUstream> allocate_in_order{library, "cuMemAllocAsync"};
  entry<CUdeviceptr, CUstream> free_in_order{library, "cuMemFreeAsync"};
  entry<CUdeviceptr, unsigned char, std::size_t, CUstream> set_bytes{library, "cuMemsetD8Async"};

  // For waits, captures and the debugging modes.
  entry<CUstream> synchronize_stream{library, "cuStreamSynchronize"};
  entry<CUdeviceptr, CUdeviceptr, std::size_t, CUstream> copy{library, "cuMemcpyAsync"};
  entry<void*, std::size_t, unsigned> pin_host{library, "cuMemHostRegister_v2"};
  entry<CUdeviceptr*, void*, unsigned> pinned_address{library, "cuMemHostGetDevicePointer_v2"};
  entry<CUstream, CUdeviceptr, cuuint32_t, unsigned> write_value{library,
                                                                 "cuStreamWriteValue32_v2"};
  entry<CUstream*, unsigned> create_stream{library, "cuStreamCreate"};
  entry<CUstream> destroy_stream{library, "cuStreamDestroy_v2"};
  entry<CUstream, CUstreamCaptureMode> begin_capture{library, "cuStreamBeginCapture_v2"};
  entry<CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
        const CUgraphEdgeData**, std::size_t*>
      capture_info{library, "cuStreamGetCaptureInfo_v3"};
  entry<CUstream, CUgraph*> end_capture{library, "cuStreamEndCapture"};
  entry<CUgraph, CUgraphNode*, std::size_t*> graph_nodes{library, "cuGraphGetNodes"};
  entry<CUgraph> destroy_graph{library, "cuGraphDestroy"};

  // These belong to the CUDA runtime of the library that this copy of the table is part of.
  runtime_entry<cudaKernel_t*, const void*> find_kernel{"cudaGetKernel", cudaGetKernel};
  runtime_entry<int*> get_device{"cudaGetDevice", cudaGetDevice};
  runtime_entry<int> set_device{"cudaSetDevice", cudaSetDevice};
  runtime_entry<void**, std::size_t> allocate{"cudaMalloc", cudaMalloc};
  runtime_entry<void*> deallocate{"cudaFree", cudaFree};
  runtime_entry<> pending_error{"cudaPeekAtLastError", cudaPeekAtLastError};
  runtime_entry<> take_error{"cudaGetLastError", cudaGetLastError};
};

/// The table in use, once there is one. A test stores its stand-in here.
inline constinit atomic<const driver_table*> active_driver;

GANTRY_DETAIL_COLD inline const driver_table& load_driver() {
  const auto open = [] { return driver_table(dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL)); };
#if CUDART_VERSION < 13000
  static const driver_table installed = with_stand_in_handles(open());
#else
  static const driver_table installed = open();
#endif
  active_driver.replace(nullptr, &installed);
  return *active_driver.load();
}

GANTRY_DETAIL_INLINE const driver_table& driver() {
  const driver_table* table = active_driver.load();
  return table != nullptr ? *table : load_driver();
}

/// Makes a runtime call whose failure gantry reports itself, so it must not stay pending too.
/// If the user's own error was pending, one stays pending.
template <class Entry, class... Args>
cuda_result quietly(const Entry& entry, Args... args) {
  const bool was_pending = driver().pending_error().failed();
  const cuda_result outcome = entry(args...);
  if (outcome.failed() && !was_pending) static_cast<void>(driver().take_error());
  return outcome;
}

}  // namespace detail
GANTRY_DETAIL_END
