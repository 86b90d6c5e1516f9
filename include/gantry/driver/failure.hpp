// Words for a failed CUDA call.
#pragma once

#include <gantry/core/status.hpp>
#include <gantry/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Whether the code is one that a faulted kernel leaves behind for every later call to return.
constexpr bool is_sticky(cudaError_t code) {
  // Not every CUDA 12 toolkit names these two, but a newer driver may return them.
  constexpr int contained = 226, tensor_memory_leak = 721;
  switch (static_cast<int>(code)) {
    case contained:
    case tensor_memory_leak:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
      return true;
    default:
      return false;
  }
}

GANTRY_DETAIL_COLD inline status cuda_failure(const subject& about, cuda_result failed) {
  const cudaError_t code = failed.code;
  const std::string cause =
      text({"error ", static_cast<int>(code), ", ", cudaGetErrorString(code)});
  if (is_sticky(code)) {
    return fail(errc::earlier_fault, about,
                {"did not run, because earlier work on this GPU faulted: ", cause}, code);
  }
  switch (code) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      return fail(errc::no_driver, about,
                  {"found no NVIDIA driver that is new enough for this CUDA runtime"}, code);
    case cudaErrorNoDevice:
      return fail(errc::no_driver, about, {"found no GPU"}, code);
    case cudaErrorCallRequiresNewerDriver:
      return fail(errc::unsupported, about,
                  {"needs ", failed.call, ", which this driver lacks; update the driver"}, code);
    default:
      return fail(errc::cuda_failure, about, {failed.call, " failed with ", cause}, code);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
