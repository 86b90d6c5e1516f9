// Sets up a GEMM by building its `Params` as its own `initialize` would. That takes about a
// microsecond and no driver, where a capture takes far longer and needs a GPU.
#pragma once

#include <gantry/cutlass/planning.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What `Params` is built for.
struct gemm_device {
  const device_facts* facts = nullptr;  ///< null for a recorder
  int blocks_per_multiprocessor = 1;
};

/// What building `Params` reveals.
struct gemm_needs {
  axes grid;
  workspace_needs workspace;
};

/// `Interface` is one of those in gemm_2x.hpp and gemm_3x.hpp.
template <class Interface>
class direct_setup : public Interface {
  using given_arguments = typename Interface::given_arguments;

 public:
  explicit direct_setup(const given_arguments& given) : arguments_(Interface::convert(given)) {}

  /// Enqueues nothing. `Params` is built only once the operands are known to be sound.
  status complete(operator_plan& plan, const operator_call& made, destination& at) {
    status outcome = fit_kernel(made, at);
    if (outcome.ok()) outcome = check_arguments(made, at);
    if (!outcome.ok()) return outcome;
    gemm_device device = {at.device};
    if (Interface::needs_occupancy && !at.is_recorded) {
      const cuda_result asked =
          at.cuda.resident_blocks(&device.blocks_per_multiprocessor, at.placed->function,
                                  static_cast<int>(at.config.blockDimX), at.config.sharedMemBytes);
      if (asked.failed()) return cuda_failure(made, asked);
    }
    const gemm_needs needs = Interface::build(arguments_, device, plan.workspace(), params_);
    plan.config.grid = needs.grid;
    resets_ = needs.workspace.bytes != 0 || Interface::resets_outputs(plan);
    outcome = check_config(made);
    return outcome.ok() ? take_workspace(plan, made, needs.workspace, at) : outcome;
  }

  /// Building `Params` anew is as quick as changing it.
  void follow(const direct_setup&, const operator_plan&, const operator_plan&) {}

  status launch(const operator_plan& plan, stream on, std::source_location where) const {
    typename Interface::launched_params launched = params_;
    void* received = const_cast<typename Interface::params*>(&launched);
    operator_call made(plan, *plan.code, plan.config, &received, where);
    if (resets_) made.reset = reset;
    made.prepared = this;
    return submit(made, on);
  }

 private:
  static bool reset(const operator_call& made, cudaStream_t handle) {
    using launched = std::remove_reference_t<typename Interface::launched_params>;
    return Interface::reset(static_cast<const direct_setup*>(made.prepared)->arguments_,
                            *static_cast<launched*>(made.parameters[0]), made.plan, handle);
  }

  typename Interface::params params_ = {};
  typename Interface::arguments arguments_;
  bool resets_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
