// All of a prepared GEMM but its `Params`, and its way through the checks to the driver.
#pragma once

#include <gantry/cutlass/architecture.hpp>
#include <gantry/cutlass/problem.hpp>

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
  GANTRY_DETAIL_LOCAL gemm_call(const gemm_plan& plan, const void* params,
                                std::source_location caller)
      : kernel_call{
            {*plan.code, description_of<gemm_signature>, checked_, caller}, plan.config, &params_},
        params_(const_cast<void*>(params)) {
    void** next = checked_;
    for (const buffer_argument& one : plan.buffers) *next++ = const_cast<buffer_argument*>(&one);
    for (const number_argument& one : plan.numbers) *next++ = const_cast<number_argument*>(&one);
  }
  gemm_call(const gemm_call&) = delete;
  gemm_call& operator=(const gemm_call&) = delete;

 private:
  void* checked_[gemm_buffer_count + gemm_plan::number_count];
  void* params_;
};

/// What `Params` is built for. A recorder has no `placed` kernel.
struct gemm_device {
  const placement* placed = nullptr;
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

/// Fills in the grid and the workspace, and checks them. `place` is null for a recorder.
inline status take_needs(gemm_plan& plan, const kernel_call& made, const gemm_needs& needs,
                         const site* place) {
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
  return check_arguments(made, place);
}

/// Calls `gemm_needs build(const gemm_device&)` in the stream's context, once the operands are
/// known to be sound. As for a view, the driver is asked about each pointer only this once.
template <class Build>
GANTRY_DETAIL_LOCAL status complete_plan(gemm_plan& plan, const kernel_call& made, stream on,
                                         bool needs_occupancy, const Build& build) {
  if (stream_access::sink(on) != nullptr) return take_needs(plan, made, build({}), nullptr);

  plan.settled = true;
  for (buffer_argument& buffer : plan.buffers) {
    if (buffer.address == 0 || buffer.span.ahead == 0) continue;
    if (buffer.memory.kind == memory_kind::unknown) locate(buffer);
    if (buffer.memory.kind == memory_kind::unknown) plan.settled = false;
  }
  admitted_launch ready(driver());
  CUstream handle = stream_access::handle(on);
  if (status outcome = admit(made, handle, ready); !outcome.ok()) return outcome;
  gemm_device device = {ready.placed};
  if (needs_occupancy) {
    const cuda_result outcome = ready.cuda.resident_blocks(
        &device.blocks_per_multiprocessor, ready.placed->function,
        static_cast<int>(ready.config.blockDimX), ready.config.sharedMemBytes);
    if (outcome.failed()) return cuda_failure(made, outcome);
  }
  plan.device = ready.placed->device.ordinal;
  const site place = {ready.cuda, ready.placed->device, handle};
  return take_needs(plan, made, build(device), &place);
}

GANTRY_DETAIL_COLD inline status refuse_other_device(const call& made, int planned, int actual) {
  return refuse(made, errc::wrong_device,
                {"was prepared for ", planned < 0 ? "a recorder" : text({"device ", planned}),
                 ", but the stream is on device ", actual, "; prepare it again"});
}

/// Like `submit`, with `bool reset(cudaStream_t)` between the last check and the launch, so that a
/// refused GEMM enqueues nothing. It clears the workspace through the caller's CUDA runtime.
template <class Reset>
GANTRY_DETAIL_LOCAL status submit_gemm(const gemm_plan& plan, const kernel_call& made, stream on,
                                       const Reset& reset) {
  if (is_empty(plan.config.grid) || stream_access::sink(on) != nullptr) return submit(made, on);

  const kernel_call bare = {
      {made.target, description_of<void()>, nullptr, made.where}, made.config, made.parameters};
  const kernel_call& checked = plan.settled ? bare : made;
  // A replay can hold the launch back only if there is no workspace to clear before it.
  if (plan.workspace_size() != 0) on = stream_access::direct(on);
  admitted_launch ready(driver());
  if (status outcome = admit(checked, stream_access::handle(on), ready); !outcome.ok()) {
    return outcome;
  }
  const int device = ready.placed->device.ordinal;
  if (device != plan.device) return refuse_other_device(made, plan.device, device);
  if (stream_access::any_sink(on) != nullptr) return submit(checked, on);

  const auto plainly = [&] {
    // CUTLASS's code may come from a file in which a null stream means the per-thread one.
    if (reset(on.native() != nullptr ? on.native() : cudaStreamLegacy)) return enqueue(made, ready);
    const cudaError_t cause = ready.cuda.take_error().code;
    return cuda_failure(
        made, {cause != cudaSuccess ? cause : cudaErrorUnknown, "clearing the workspace"});
  };
  return debugging() ? watch(to_watch(made, ready), enqueuer(&plainly)) : plainly();
}

}  // namespace detail
GANTRY_DETAIL_END
