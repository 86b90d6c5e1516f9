// All of a prepared GEMM but its `Params`, and the steps that it adds to a launch.
#pragma once

#include <gantry/cutlass/architecture.hpp>
#include <gantry/cutlass/problem.hpp>
#include <gantry/impl/dispatch/kernel.hpp>
#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/impl/dispatch/steps.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct gemm_plan {
  enum number { m, n, k, batches, workspace_bytes, number_count };

  const gemm_kernel* code = nullptr;
  config_data config;
  buffer_argument buffers[gemm_buffer_count];
  number_argument numbers[number_count] = {};
  int device = -1;  ///< that `Params` was built for; -1 for a recorder
  /// Whether the driver knew every pointer, so that checking them again would find nothing new.
  bool settled = false;

  void set(number which, std::int64_t value) {
    constexpr number_format format = format_of<std::int64_t>();
    numbers[which] = make_number(bits_of(value), format, format);
  }
  void* workspace() const { return reinterpret_cast<void*>(buffers[gemm_workspace].address); }
  std::size_t workspace_size() const { return numbers[workspace_bytes].bits; }
};

/// A plan as the call that every check takes. It points into itself, so it stays where it is made.
class gemm_call : public kernel_call {
 public:
  gemm_call(const gemm_plan& planned, const void* params, std::source_location caller)
      : kernel_call{{*planned.code, description_of<gemm_signature>, checked_, caller,
                     planned.settled ? planned.device : unusual},
                    planned.config,
                    &params_},
        plan(planned),
        params_(const_cast<void*>(params)) {
    void** next = checked_;
    for (const buffer_argument& one : plan.buffers) *next++ = const_cast<buffer_argument*>(&one);
    for (const number_argument& one : plan.numbers) *next++ = const_cast<number_argument*>(&one);
  }
  gemm_call(const gemm_call&) = delete;
  gemm_call& operator=(const gemm_call&) = delete;

  /// Readies the workspace before a launch, through the caller's CUDA runtime.
  bool (*reset)(const gemm_call& self, cudaStream_t handle) = nullptr;
  const void* prepared = nullptr;  ///< for `reset`

  const gemm_plan& plan;

 private:
  void* checked_[gemm_buffer_count + gemm_plan::number_count];
  void* params_;
};

/// What `Params` is built for.
struct gemm_device {
  const device_facts* facts = nullptr;  ///< null for a recorder
  int blocks_per_multiprocessor = 1;
};

inline axes axes_of(dim3 given) { return {given.x, given.y, given.z}; }

/// What building `Params` reveals.
struct gemm_needs {
  axes grid;
  std::size_t workspace_bytes = 0;
  std::uintptr_t workspace_alignment = 16;
};

/// Fills in the operands. Requires a problem that passed `check_sizes` and is not empty.
inline status take_operands(gemm_plan& plan, const call& made, const gemm_problem& problem,
                            const buffer_argument& workspace) {
  for (int i = 0; i < gemm_buffer_count; ++i) {
    if (i == gemm_workspace) continue;
    if (status outcome = check_layout(made, i, problem.operands[i]); !outcome.ok()) return outcome;
    plan.buffers[i] = buffer_of(problem.operands[i]);
  }
  plan.buffers[gemm_workspace] = workspace;
  plan.buffers[gemm_workspace].rank = -1;  // of a tensor view, only its span is kept
  plan.set(gemm_plan::m, problem.m);
  plan.set(gemm_plan::n, problem.n);
  plan.set(gemm_plan::k, problem.k);
  plan.set(gemm_plan::batches, problem.batches);
  return {};
}

/// Fills in the grid and the workspace, and checks them.
inline status take_needs(gemm_plan& plan, const kernel_call& made, const gemm_needs& needs,
                         destination& at) {
  plan.config.grid = needs.grid;
  plan.set(gemm_plan::workspace_bytes, count(needs.workspace_bytes).value);
  if (status outcome = check_config(made); !outcome.ok()) return outcome;

  const std::uintptr_t address = plan.buffers[gemm_workspace].address;
  if (needs.workspace_bytes != 0 && address == 0) {
    return refuse_argument(made, gemm_workspace, errc::null_pointer,
                           {"is null, but this problem needs ", needs.workspace_bytes, " bytes"});
  }
  if (needs.workspace_bytes != 0 && address % needs.workspace_alignment != 0) {
    return refuse_misaligned(made, gemm_workspace, address, needs.workspace_alignment);
  }
  return check_arguments(made, at);
}

/// Calls `gemm_needs build(const gemm_device&)` in the stream's context, once the operands are
/// known to be sound. As for a view, the driver is asked about each pointer only this once.
template <class Build>
status complete_plan(gemm_plan& plan, const kernel_call& made, stream on, bool needs_occupancy,
                     const Build& build) {
  destination at(stream_access::handle(on));
  if (const cuda_result entered = enter(on, at); entered.failed()) {
    return cuda_failure(made, entered);
  }
  if (at.is_recorded) return take_needs(plan, made, build({}), at);

  plan.settled = true;
  for (buffer_argument& buffer : plan.buffers) {
    if (buffer.address == 0 || buffer.span.ahead == 0) continue;
    if (buffer.memory.kind == memory_kind::unknown) look_up(buffer);
    if (buffer.memory.kind == memory_kind::unknown) plan.settled = false;
  }
  status outcome = reach_device(made, at);
  if (outcome.ok()) outcome = check_arguments(made, at);
  if (!outcome.ok()) return outcome;
  gemm_device device = {at.device};
  if (needs_occupancy) {
    const cuda_result asked =
        at.cuda.resident_blocks(&device.blocks_per_multiprocessor, at.placed->function,
                                static_cast<int>(at.config.blockDimX), at.config.sharedMemBytes);
    if (asked.failed()) return cuda_failure(made, asked);
  }
  plan.device = at.device->ordinal;
  return take_needs(plan, made, build(device), at);
}

GANTRY_DETAIL_COLD inline status refuse_other_device(const call& made, int planned, int actual) {
  return refuse(made, errc::wrong_device,
                {"was prepared for ", planned < 0 ? "a recorder" : text({"device ", planned}),
                 ", but the stream is on device ", actual, "; prepare it again"});
}

class gemm_steps final : public added_steps {
  static const gemm_call& gemm_of(const call& made) { return static_cast<const gemm_call&>(made); }

  status check_first(const call& made, destination& at) const override {
    const int planned = gemm_of(made).plan.device;
    if (at.is_recorded || at.device->ordinal == planned) return {};
    return refuse_other_device(made, planned, at.device->ordinal);
  }

  bool enqueues_more(const call& made) const override {
    return gemm_of(made).plan.workspace_size() != 0;
  }

  status enqueue(const call& made, const destination& at,
                 const enqueue_step& launch) const override {
    // CUTLASS's code may come from a file in which a null stream means the per-thread one.
    cudaStream_t handle = at.stream != nullptr ? at.stream : cudaStreamLegacy;
    if (gemm_of(made).reset(gemm_of(made), handle)) return launch();
    const cudaError_t cause = at.cuda.take_error().code;
    return cuda_failure(
        made, {cause != cudaSuccess ? cause : cudaErrorUnknown, "clearing the workspace"});
  }
};

inline constexpr gemm_steps gemm_launching = {};

}  // namespace detail
GANTRY_DETAIL_END
