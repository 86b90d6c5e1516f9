// The steps that fill in a plan, in their order. They are the same for every kind of operator.
#pragma once

#include <gantry/cutlass/plan.hpp>
#include <gantry/cutlass/views.hpp>
#include <gantry/impl/dispatch/kernel.hpp>
#include <gantry/impl/dispatch/sinks.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline axes axes_of(dim3 given) { return {given.x, given.y, given.z}; }

/// Requires a problem that passed `check_sizes` and is not empty.
inline status take_operands(operator_plan& plan, const operator_problem& problem,
                            attached_views views, const buffer_argument& workspace,
                            std::source_location where) {
  if (!problem.further.empty()) plan.further = shared(new further_operands(problem.further));
  plan.usual[gemm_workspace] = {workspace, pointer_check::extent};
  plan.usual[gemm_workspace].buffer.rank = -1;  // of a tensor view, only its span is kept
  plan.set(operator_plan::m, problem.m);
  plan.set(operator_plan::n, problem.n);
  plan.set(operator_plan::k, problem.k);
  plan.set(operator_plan::batches, problem.batches);

  const operator_call made(plan, where);
  const status outcome = problem.for_each([&](int index, const operand& each) {
    planned_operand& planned = plan[index];
    planned.buffer = buffer_of(each);
    planned.is_table = each.is_table;
    status fault = check_layout(made, index, each);
    if (fault.ok() && views.count != 0) fault = take_view(made, index, each, views, planned.buffer);
    if (each.is_touched() && planned.buffer.memory.kind != memory_kind::unchecked) {
      planned.checked = each.has_extents ? pointer_check::extent : pointer_check::address;
    }
    return fault;
  });
  return outcome.ok() ? check_views_are_used(made, views) : outcome;
}

/// Enters the stream's context. As for a view, the driver is asked about each pointer only this
/// once.
inline status enter_plan(operator_plan& plan, const call& made, stream on, destination& at) {
  if (const cuda_result entered = enter(on, at); entered.failed()) {
    return cuda_failure(made, entered);
  }
  if (at.is_recorded) return {};
  plan.device = at.device->ordinal;
  plan.settled = true;
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    if (!is_buffer(made.signature.parameters[i].what)) continue;
    buffer_argument& buffer = plan[i].buffer;
    if (buffer.address == 0 || buffer.span.ahead == 0) continue;
    if (buffer.memory.kind == memory_kind::unknown) look_up(buffer);
    if (buffer.memory.kind == memory_kind::unknown) plan.settled = false;
  }
  return {};
}

/// Fits a kernel's config to the device. The dispatch does not look at a preferred cluster, so the
/// opt-in for a large one is made here.
inline status fit_kernel(const kernel_call& made, destination& at) {
  status outcome = check_config(made);
  if (!outcome.ok() || at.is_recorded) return outcome;
  outcome = reach_device(made, at);
  if (!outcome.ok() || made.config.attribute_count == 0) return outcome;
  const cuda_result allowed = at.cuda.set_function_attribute(
      at.placed->function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  return allowed.failed() ? cuda_failure(made, allowed) : status();
}

struct workspace_needs {
  std::size_t bytes = 0;
  std::uintptr_t alignment = 16;
};

/// Checks the workspace, and with it every operand's memory.
inline status take_workspace(operator_plan& plan, const call& made, const workspace_needs& needs,
                             const destination& at) {
  plan.set(operator_plan::workspace_bytes, count(needs.bytes).value);
  const std::uintptr_t address = plan.usual[gemm_workspace].buffer.address;
  if (needs.bytes != 0 && address == 0) {
    return refuse_argument(made, gemm_workspace, errc::null_pointer,
                           {"is null, but this problem needs ", needs.bytes, " bytes"});
  }
  if (needs.bytes != 0 && address % needs.alignment != 0) {
    return refuse_misaligned(made, gemm_workspace, address, needs.alignment);
  }
  return check_arguments(made, at);
}

}  // namespace detail
GANTRY_DETAIL_END
