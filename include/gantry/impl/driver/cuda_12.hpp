// Stands in for the handles of linked kernels. What CUDA 12.6's cudaGetKernel gives is not one that
// the driver takes, so with any CUDA 12 the runtime answers in the driver's place.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdint>
#include <gantry/core/platform.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A stand-in is the kernel's host address with this bit, which no address of a process has.
inline constexpr std::uintptr_t stand_in_bit = std::uintptr_t{1} << 63;

/// The host address behind a stand-in, or null for a handle of the driver's.
inline const void* stood_in_for(CUkernel handle) {
  const auto bits = reinterpret_cast<std::uintptr_t>(handle);
  return (bits & stand_in_bit) != 0 ? reinterpret_cast<const void*>(bits ^ stand_in_bit) : nullptr;
}

/// `table`, with the three entries that make or take a linked kernel's handle replaced.
template <class Table>
Table with_stand_in_handles(Table table) {
  static const Table real = table;
  table.find_kernel.name = "cudaGetFuncBySymbol";
  table.find_kernel.function = [](cudaKernel_t* handle, const void* address) {
    *handle = reinterpret_cast<CUkernel>(reinterpret_cast<std::uintptr_t>(address) | stand_in_bit);
    CUfunction function = nullptr;
    const cudaError_t code = cudaGetFuncBySymbol(&function, address);
    const bool is_unknown = code == cudaErrorSymbolNotFound || code == cudaErrorInvalidSymbol ||
                            code == cudaErrorInvalidResourceHandle;
    return is_unknown ? cudaErrorInvalidDeviceFunction : code;
  };
  if (real.kernel_function.function == nullptr) return table;

  table.kernel_function.function = [](CUfunction* function, CUkernel handle) {
    const void* address = stood_in_for(handle);
    return address != nullptr ? static_cast<CUresult>(cudaGetFuncBySymbol(function, address))
                              : real.kernel_function.function(function, handle);
  };
  table.kernel_name.function = [](const char** name, CUkernel handle) {
    const void* address = stood_in_for(handle);
    if (address == nullptr) return static_cast<CUresult>(real.kernel_name(name, handle).code);
#if CUDART_VERSION >= 12030
    // Wording a message must neither make a context nor replace a pending error.
    CUcontext context = nullptr;
    if (!real.current_context(&context).failed() && context != nullptr &&
        cudaPeekAtLastError() == cudaSuccess) {
      if (cudaFuncGetName(name, address) == cudaSuccess) return CUDA_SUCCESS;
      static_cast<void>(cudaGetLastError());
    }
#endif
    return CUDA_ERROR_NOT_FOUND;
  };
  return table;
}

}  // namespace detail
GANTRY_DETAIL_END
