// Refuses an operator that was built for the wrong architecture. CUTLASS compiles such a kernel to
// a trap, which would destroy the context.
#pragma once

#include <gantry/impl/dispatch/placement.hpp>
#include <gantry/launcher/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The launch bound of a probe kernel where an architecture's own instructions, such as sm_90a's,
/// are compiled in.
inline constexpr int specific_probe_threads = 64;

struct operator_kernel : linked_kernel {
  /// What its instructions need: 80 for sm_80.
  int architecture = 0;
  /// Gives null unless it needs that architecture's own instructions, as in sm_90a, which no
  /// attribute tells from sm_90. The probe is a kernel of the same file, so the driver takes both
  /// from the same image of a fat binary.
  const void* (*probe)() = nullptr;
  /// The kernels that captures of the operator have shown, by their addresses.
  mutable keyed_list<const operator_kernel*> captured = {};
};

inline cuda_result attribute_of(CUkernel handle, CUfunction_attribute attribute, int& value) {
  CUfunction function = nullptr;
  const cuda_result outcome = driver().kernel_function(&function, handle);
  return outcome.failed() ? outcome : driver().function_attribute(&value, attribute, function);
}

/// CUDA 13 renamed sm_101 to sm_110.
inline bool is_in_family(int device, int needed) {
  const auto family = [](int number) { return number == 110 ? 10 : number / 10; };
  return family(device) == family(needed) && device >= needed;
}

/// All that can be checked without the kernel itself.
inline status check_architecture(const operator_kernel& code, const call& made,
                                 const device_facts& device) {
  const int actual = device.architecture();
  const bool is_specific = code.probe() != nullptr;
  if (is_specific ? !is_in_family(actual, code.architecture) : actual < code.architecture) {
    return refuse(made, errc::unsupported,
                  {"needs an sm_", code.architecture, is_specific ? " GPU" : " GPU or newer",
                   ", but device ", device.ordinal, " is sm_", actual});
  }
  if (!is_specific) return {};

  CUkernel probe = nullptr;
  int threads = 0;
  cuda_result outcome = quietly(driver().find_kernel, &probe, code.probe());
  if (!outcome.failed()) {
    outcome = attribute_of(probe, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, threads);
  }
  if (outcome.failed()) return load_failure(made, device, outcome);
  if (threads == specific_probe_threads) return {};
  return refuse(made, errc::invalid_kernel,
                {"needs sm_", actual, "a, but the driver loaded code that was built without it; ",
                 "compile this file with -gencode arch=compute_", actual, "a,code=sm_", actual,
                 "a in place of sm_", actual});
}

GANTRY_DETAIL_COLD inline status refuse_other_device(const call& made, int planned, int actual) {
  return refuse(made, errc::wrong_device,
                {"was prepared for ", planned < 0 ? "a recorder" : text({"device ", planned}),
                 ", but the stream is on device ", actual, "; prepare it again"});
}

inline status find_operator(const kernel& self, const call& made, const device_facts& device,
                            CUkernel& handle) {
  const auto& code = static_cast<const operator_kernel&>(self);
  // Only a capture shows this operator's kernels, and none is made for a recorder.
  if (code.entry(code) == nullptr) return refuse_other_device(made, -1, device.ordinal);
  if (status outcome = check_architecture(code, made, device); !outcome.ok()) return outcome;
  if (status outcome = find_linked(self, made, device, handle); !outcome.ok()) return outcome;

  int built = 0;
  const cuda_result outcome = attribute_of(handle, CU_FUNC_ATTRIBUTE_PTX_VERSION, built);
  if (outcome.failed()) return load_failure(made, device, outcome);
  if (built >= code.architecture) return {};
  return refuse(made, errc::invalid_kernel,
                {"needs sm_", code.architecture, " instructions, but was built for sm_", built,
                 "; compile this file with -arch=sm_", device.architecture()});
}

}  // namespace detail
GANTRY_DETAIL_END
