// Takes a C caller's bare values into the route, and its failure back out.
#pragma once

#include <gantry/impl/dispatch/host_failure.hpp>
#include <gantry/loader/export.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Gives the address of the argument that the checks expect for a parameter's bare `value`.
inline void* adopt_value(const parameter_description& parameter, void* value,
                         argument_storage& room) {
  const type_description& type = *parameter.type;
  if (is_number(type.kind)) return new (&room) auto(number_at(value, type));
  if (parameter.what == role::scalar) return value;
  if (parameter.what == role::host) return new (&room) auto(host_at(value_at<void*>(value)));
  const buffer_argument raw = {value_at<std::uintptr_t>(value), {}, larger(type.pointee->size, 1)};
  return new (&room) auto(looked_up(raw));
}

GANTRY_DETAIL_BODY status run_entry(const host_callee& code, void** values, argument_storage* rooms,
                                    void* result) {
  const signature_description& signature = *code.signature;
  cudaStream_t handle = nullptr;
  if (signature.stream_position >= 0) {
    handle = value_at<cudaStream_t>(values[signature.stream_position]);
    for (int i = signature.stream_position; i < signature.parameter_count; ++i) {
      values[i] = values[i + 1];
    }
  }
  values[signature.parameter_count] = nullptr;
  const host_call made = {{code, signature, values, {}}, result};
  if (rooms == nullptr) return invoke_host(made, handle, false);
  for (int i = 0; i < signature.parameter_count; ++i) {
    values[i] = adopt_value(signature.parameters[i], values[i], rooms[i]);
  }
  return submit(made, stream_access::make(reinterpret_cast<std::uintptr_t>(handle), nullptr));
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY cudaError_t keep_failure(export_outcome& kept, errc code,
                                                               cudaError_t cuda_code, int argument,
                                                               const char* reason,
                                                               const char* message) {
  kept.code = static_cast<int>(code);
  kept.cuda_code = static_cast<int>(cuda_code);
  kept.argument = argument;
  std::snprintf(kept.reason, export_outcome::room, "%s", reason);
  std::snprintf(kept.message, export_outcome::room, "%s", message);
  if (cuda_code != cudaSuccess) return cuda_code;
  return code == errc::callee_threw ? cudaErrorUnknown : cudaErrorInvalidValue;
}

GANTRY_DETAIL_BODY cudaError_t keep_outcome(const status& outcome, export_outcome& kept) {
  kept.code = 0;
  if (outcome.ok()) return cudaSuccess;
  const failure& why = status_access::of(outcome);
  return keep_failure(kept, why.code, why.cuda_code, why.argument, why.reason.c_str(),
                      why.message.c_str());
}

}  // namespace detail
GANTRY_DETAIL_END
