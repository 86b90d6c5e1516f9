// Words for a failed CUDA call.
#pragma once

#include <gantry/core/status.hpp>
#include <gantry/impl/driver/table.hpp>
#include <gantry/impl/message.hpp>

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

GANTRY_DETAIL_COLD inline std::string error_text(cudaError_t code) {
  return text({"error ", static_cast<int>(code), ", ", cudaGetErrorString(code)});
}

/// Says which launch faulted. It is set once a launch has been marked.
inline constinit atomic<status (*)(cudaError_t, const CUstream*)> fault_reporter;

/// Follows the message of a new failure that a fault caused with what is known of that fault.
GANTRY_DETAIL_COLD inline status with_fault_report(status failed) {
  const auto report = fault_reporter.load();
  if (report == nullptr || !is_sticky(failed.cuda_code())) return failed;
  append(status_access::to_finish(failed).message,
         {"\n", status_access::of(report(failed.cuda_code(), nullptr)).message});
  return failed;
}

GANTRY_DETAIL_COLD inline status cuda_failure(const subject& about, cuda_result failed) {
  const cudaError_t code = failed.code;
  const std::string cause = error_text(code);
  if (is_sticky(code)) {
    return with_fault_report(
        fail(errc::earlier_fault, about,
             {"did not run, because earlier work on this GPU faulted: ", cause}, code));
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
