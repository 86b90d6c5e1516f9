// Refuses a GEMM that was built for too old an architecture. CUTLASS compiles such a kernel to a
// trap, which would destroy the context.
#pragma once

#include <gantry/impl/dispatch/placement.hpp>
#include <gantry/launcher/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The launch bound of a probe kernel where sm_90a's instructions are compiled in.
inline constexpr int sm90a_probe_threads = 64;

struct gemm_kernel : linked_kernel {
  /// What its instructions need: 80 for sm_80.
  int least_architecture;
  /// Gives null unless it needs sm_90a, which no attribute tells from sm_90. The probe is a kernel
  /// of the same file, so the driver takes both from the same image of a fat binary.
  const void* (*sm90a_probe)();
};

inline cuda_result attribute_of(CUkernel handle, CUfunction_attribute attribute, int& value) {
  CUfunction function = nullptr;
  const cuda_result outcome = driver().kernel_function(&function, handle);
  return outcome.failed() ? outcome : driver().function_attribute(&value, attribute, function);
}

inline status check_sm90a(const gemm_kernel& code, const call& made, const device_facts& device) {
  CUkernel probe = nullptr;
  int threads = 0;
  cuda_result outcome = quietly(driver().find_kernel, &probe, code.sm90a_probe());
  if (!outcome.failed()) {
    outcome = attribute_of(probe, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, threads);
  }
  if (outcome.failed()) return load_failure(made, device, outcome);
  if (threads == sm90a_probe_threads) return {};
  return refuse(made, errc::invalid_kernel,
                {"needs sm_90a, but the driver loaded code that was built without it; compile this "
                 "file with -gencode arch=compute_90a,code=sm_90a in place of sm_90"});
}

inline status find_gemm(const kernel& self, const call& made, const device_facts& device,
                        CUkernel& handle) {
  const auto& code = static_cast<const gemm_kernel&>(self);
  const int least = code.least_architecture;
  const bool exact = code.sm90a_probe() != nullptr;
  if (exact ? device.architecture() != least : device.architecture() < least) {
    return refuse(made, errc::unsupported,
                  {"needs an sm_", least, exact ? " GPU" : " GPU or newer", ", but device ",
                   device.ordinal, " is sm_", device.architecture()});
  }
  if (status outcome = find_linked(self, made, device, handle); !outcome.ok()) return outcome;
  if (exact) return check_sm90a(code, made, device);

  int built = 0;
  const cuda_result outcome = attribute_of(handle, CU_FUNC_ATTRIBUTE_PTX_VERSION, built);
  if (outcome.failed()) return load_failure(made, device, outcome);
  if (built >= least) return {};
  return refuse(made, errc::invalid_kernel,
                {"needs sm_", least, " instructions, but was built for sm_", built,
                 "; compile this file with -arch=sm_", device.architecture()});
}

}  // namespace detail
GANTRY_DETAIL_END
