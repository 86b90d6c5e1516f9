// All of a prepared operator but its `Params`: the arguments that are checked in its place, and the
// steps that it adds to a launch.
#pragma once

#include <gantry/cutlass/architecture.hpp>
#include <gantry/cutlass/problem.hpp>
#include <gantry/impl/dispatch/steps.hpp>

GANTRY_DETAIL_BEGIN

/// How much of one pointer was checked.
enum class GANTRY_DETAIL_VISIBLE pointer_check {
  nothing,
  address,  ///< it is aligned, and the device can reach it
  extent,   ///< that, and all that the kernel touches lies in its view or its allocation
};

/// One pointer of a prepared operator.
struct GANTRY_DETAIL_VISIBLE operator_pointer {
  std::string name;  ///< as in messages; "A[]" stands for the pointers in the table "A"
  const void* address;
  pointer_check checked;
};

namespace detail {

struct planned_operand {
  buffer_argument buffer;
  pointer_check checked = pointer_check::nothing;
  bool is_table = false;
};

/// The operands beyond the usual ones, and a signature that has them too. It points into itself.
struct further_operands final : resource {
  explicit further_operands(const std::vector<further_operand>& found)
      : operands(found.size()), signature(description_of<gemm_signature>) {
    parameters.assign(signature.parameters, signature.parameters + gemm_parameter_count);
    names.reserve(found.size());
    for (const further_operand& each : found) {
      parameter_description added = parameters[each.what == role::out ? gemm_d : gemm_a];
      added.what = each.what;
      added.name = names.emplace_back(each.name);
      parameters.push_back(added);
    }
    signature.parameters = parameters.data();
    signature.parameter_count = static_cast<int>(parameters.size());
  }

  std::vector<planned_operand> operands;
  std::vector<std::string> names;
  std::vector<parameter_description> parameters;
  signature_description signature;
};

/// A config, with the one attribute that CUTLASS may add to it.
struct operator_config : config_data {
  cudaLaunchAttribute attribute = {};

  /// The cluster that Blackwell uses where it has room, and otherwise falls back from.
  void prefer_cluster([[maybe_unused]] dim3 blocks) {
#if CUDART_VERSION >= 12080
    attribute.id = cudaLaunchAttributePreferredClusterDimension;
    attribute.val.preferredClusterDim = {blocks.x, blocks.y, blocks.z};
    attribute_count = 1;
#endif
  }
};

struct operator_plan {
  enum number { m, n, k, batches, workspace_bytes, number_count };

  const operator_kernel* code = nullptr;
  operator_config config;
  planned_operand usual[gemm_buffer_count];
  number_argument numbers[number_count] = {};
  shared<further_operands> further;  ///< copies share it, so it does not change once it is prepared
  int device = -1;                   ///< that `Params` was built for; -1 for a recorder
  /// Whether the driver knew every pointer, so that checking them again would find nothing new.
  bool settled = false;

  const signature_description& signature() const {
    return further ? further->signature : description_of<gemm_signature>;
  }
  /// `index` is that of a buffer in the signature.
  const planned_operand& operator[](int index) const {
    if (index < gemm_buffer_count) return usual[index];
    return further->operands[static_cast<std::size_t>(index - gemm_parameter_count)];
  }
  planned_operand& operator[](int index) {
    return const_cast<planned_operand&>(std::as_const(*this)[index]);
  }
  void set(number which, std::int64_t value) {
    constexpr number_format format = format_of<std::int64_t>();
    numbers[which] = make_number(bits_of(value), format, format);
  }
  void* workspace() const { return reinterpret_cast<void*>(usual[gemm_workspace].buffer.address); }
  std::size_t workspace_size() const { return numbers[workspace_bytes].bits; }
};

inline std::vector<operator_pointer> pointers_of(const operator_plan& plan) {
  std::vector<operator_pointer> all;
  const signature_description& signature = plan.signature();
  for (int i = 0; i < signature.parameter_count; ++i) {
    if (!is_buffer(signature.parameters[i].what) || plan[i].buffer.address == 0) continue;
    const std::string name(signature.parameters[i].name);
    all.push_back({name, reinterpret_cast<const void*>(plan[i].buffer.address), plan[i].checked});
    if (plan[i].is_table) all.push_back({name + "[]", nullptr, pointer_check::nothing});
  }
  return all;
}

/// One kernel of a plan, as the call that every check takes. It points into itself, so it stays
/// where it is made.
class operator_call : public kernel_call {
 public:
  operator_call(const operator_plan& planned, const operator_kernel& code,
                const operator_config& shaped, void** received, std::source_location caller)
      : kernel_call{{code, planned.signature(), checked_, caller,
                     planned.settled ? planned.device : unusual},
                    shaped,
                    received,
                    planned.further.get(),
                    &shaped.attribute},
        plan(planned) {
    const void** next = const_cast<const void**>(checked_);
    for (const planned_operand& one : plan.usual) *next++ = &one.buffer;
    for (const number_argument& one : plan.numbers) *next++ = &one;
    if (!plan.further) return;
    for (const planned_operand& one : plan.further->operands) *next++ = &one.buffer;
  }
  /// For the checks that come before there is a kernel to launch.
  operator_call(const operator_plan& planned, std::source_location caller)
      : operator_call(planned, *planned.code, planned.config, nullptr, caller) {}
  operator_call(const operator_call&) = delete;
  operator_call& operator=(const operator_call&) = delete;

  /// Enqueues what precedes the kernel, such as clearing the workspace, if anything may. CUTLASS
  /// does that through the caller's CUDA runtime.
  bool (*reset)(const operator_call& self, cudaStream_t handle) = nullptr;
  const void* prepared = nullptr;  ///< for `reset`

  const operator_plan& plan;

 private:
  void* checked_[gemm_parameter_count + max_further_operands];
};

/// CUTLASS's code may come from a file in which a null stream means the per-thread one.
inline cudaStream_t explicit_stream(const destination& at) {
  return at.stream != nullptr ? at.stream : cudaStreamLegacy;
}

class operator_steps final : public added_steps {
  static const operator_call& whole(const call& made) {
    return static_cast<const operator_call&>(made);
  }

  status check_first(const call& made, destination& at) const override {
    const int planned = whole(made).plan.device;
    if (at.is_recorded || at.device->ordinal == planned) return {};
    return refuse_other_device(made, planned, at.device->ordinal);
  }

  bool enqueues_more(const call& made) const override { return whole(made).reset != nullptr; }

  bool may_hide_pointers() const override { return true; }

  status enqueue(const call& made, const destination& at,
                 const enqueue_step& launch) const override {
    if (whole(made).reset == nullptr || whole(made).reset(whole(made), explicit_stream(at))) {
      return launch();
    }
    const cudaError_t cause = at.cuda.take_error().code;
    return cuda_failure(
        made, {cause != cudaSuccess ? cause : cudaErrorUnknown, "clearing the workspace"});
  }
};

inline constexpr operator_steps operator_launching = {};

}  // namespace detail
GANTRY_DETAIL_END
