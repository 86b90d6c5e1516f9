// Sets up any other operator, by capturing its own `initialize` and `run`.
#pragma once

#include <cutlass/cutlass.h>

#include <gantry/cutlass/setup/captured_run.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Op>
concept device_operator = requires(Op op, typename Op::Arguments given, cudaStream_t stream) {
  requires requires { op.initialize(given, nullptr, stream); } ||
               requires { op.initialize(given, nullptr); } || requires { op.initialize(given); };
  op.run(stream);
};

template <class Op>
class captured_setup {
  static_assert(device_operator<Op>,
                "gantry: this is no device-level operator of CUTLASS, which has Arguments, "
                "initialize and run; wrap a kernel in its adapter, such as GemmUniversalAdapter");
  using arguments = typename Op::Arguments;
  static constexpr bool is_3x = requires(arguments given) { given.hw_info.sm_count; };

 public:
  using params = void;

  explicit captured_setup(const arguments& given) : arguments_(given) {}

  /// Until there is a capture, as for a recorder, the config is one thread.
  static operator_config shape(const arguments&) { return {}; }

  static cutlass::Status can_implement(const arguments& given) {
    if constexpr (requires(Op op) { op.can_implement(given); }) return Op().can_implement(given);
    return cutlass::Status::kSuccess;
  }

  /// Keeps the earlier operator's launch if only its `Params` can differ, which saves the capture.
  void follow(const captured_setup& earlier, const operator_plan& was, const operator_plan& is) {
    // If D has extents, a reader knew the operator, and the plan has every size of its grid.
    bool is_same = earlier.is_only_params_ && was.device == is.device &&
                   is.usual[gemm_d].checked == pointer_check::extent &&
                   has_same_sizes(earlier.arguments_, arguments_);
    for (int i = operator_plan::m; i <= operator_plan::batches; ++i) {
      is_same = is_same && was.numbers[i].bits == is.numbers[i].bits;
    }
    if (is_same) run_ = earlier.run_;
  }

  /// Enqueues nothing.
  status complete(operator_plan& plan, const operator_call& made, destination& at) {
    status outcome = at.is_recorded ? status() : check_architecture(*plan.code, made, *at.device);
    if (outcome.ok()) outcome = take_workspace(plan, made, workspace_of(at), at);
    if (!outcome.ok() || at.is_recorded) return outcome;
    if (const cuda_result pending = at.cuda.pending_error(); pending.failed()) {
      return fail(errc::earlier_error, {made.name(), made.where},
                  {"cannot be prepared, because CUTLASS would take for its own the error that ",
                   "earlier work left pending: ", error_text(pending.code)},
                  pending.code);
    }
    return run_ && plan.workspace_size() == 0 ? renew_params(made, at) : capture(made, at);
  }

  status launch(const operator_plan& plan, stream on, std::source_location where) const {
    if (!run_) return submit(operator_call(plan, where), on);
    for (std::size_t i = 0; i < run_->launches.size(); ++i) {
      const captured_launch& each = run_->launches[i];
      operator_config config = each.config;
      config.dependent = i == 0 && plan.config.dependent;
      operator_call made(plan, *each.code, config, run_->parameters[i].data(), where);
      const preceding_work before = {i == 0 && resets_ ? &arguments_ : nullptr, each};
      if (before.initialised != nullptr || !each.fills.empty()) made.reset = reset;
      made.prepared = &before;
      if (status outcome = submit(made, on); !outcome.ok()) return outcome;
    }
    return {};
  }

 private:
  struct preceding_work {
    const arguments* initialised;
    const captured_launch& launch;
  };

  /// Calls `initialize` again. Its captured work cannot be kept: it may copy from memory it frees.
  static bool reset(const operator_call& made, cudaStream_t handle) {
    const auto& [initialised, launch] = *static_cast<const preceding_work*>(made.prepared);
    if (initialised != nullptr) {
      Op op;
      if (initialize(op, *initialised, made.plan, handle) != cutlass::Status::kSuccess)
        return false;
    }
    for (const CUDA_MEMSET_NODE_PARAMS& fill : launch.fills) {
      const auto value = static_cast<unsigned char>(fill.value);
      if (driver().set_bytes(fill.dst, value, fill.width, handle).failed()) return false;
    }
    return true;
  }

  static cutlass::Status initialize(Op& op, const arguments& given, const operator_plan& plan,
                                    cudaStream_t handle) {
    if constexpr (!device_operator<Op>) {  // The assertion above is the only error.
      return cutlass::Status::kInvalid;
    } else if constexpr (requires { op.initialize(given, nullptr, handle); }) {
      return op.initialize(given, plan.workspace(), handle);
    } else if constexpr (requires { op.initialize(given, plan.workspace()); }) {
      return op.initialize(given, plan.workspace());
    } else {
      return op.initialize(given);
    }
  }

  static bool has_same_sizes(const arguments& one, const arguments& other) {
    if constexpr (requires { one.problem_size == other.problem_size; } && !is_3x) {
      return one.problem_size == other.problem_size;
    } else if constexpr (requires { one.threadblock_count; }) {
      return one.threadblock_count == other.threadblock_count;
    } else {
      return false;
    }
  }

  workspace_needs workspace_of(const destination& at) {
    if constexpr (is_3x) {
      if (at.is_recorded && arguments_.hw_info.sm_count <= 0) return {};
      if (!at.is_recorded) arguments_.hw_info.device_id = at.device->ordinal;
    }
    if constexpr (requires(Op op) { op.get_workspace_size(arguments_); }) {
      return {Op().get_workspace_size(arguments_), is_3x ? 16 : alignof(int)};
    }
    return {};
  }

  GANTRY_DETAIL_COLD static status refuse_step(const call& made, const char* step,
                                               cutlass::Status verdict) {
    static_cast<void>(driver().take_error());
    const bool is_cudas = verdict == cutlass::Status::kErrorInternal;
    return refuse(made, errc::unsupported,
                  {"its ", step, " fails with \"", cutlassGetStatusString(verdict), "\"",
                   is_cudas ? ", as it does if the grid or the shared memory is too large, or if "
                              "the program has no code for this GPU"
                            : ""});
  }

  status capture(const operator_call& made, destination& at) {
    Op op;
    private_capture capturing;
    std::vector<CUgraphNode> nodes;
    cutlass::Status verdict = cutlass::Status::kSuccess;
    cuda_result outcome = capturing.record(
        [&](cudaStream_t handle) { verdict = initialize(op, arguments_, made.plan, handle); },
        nodes);
    if (verdict != cutlass::Status::kSuccess) return refuse_step(made, "initialize()", verdict);
    resets_ = !nodes.empty() || made.plan.workspace_size() != 0;
    if constexpr (device_operator<Op>) {
      const auto run = [&](cudaStream_t handle) { verdict = op.run(handle); };
      if (!outcome.failed()) outcome = capturing.record(run, nodes);
    }
    if (verdict != cutlass::Status::kSuccess) return refuse_step(made, "run()", verdict);
    if (outcome.failed()) return cuda_failure(made, outcome);

    run_ = shared(new captured_run);
    if (status read = run_->read(made, nodes); !read.ok()) return read;
    is_only_params_ = !resets_ && run_->is_only(&op, sizeof op);
    for (const captured_launch& each : run_->launches) {
      const operator_call one(made.plan, *each.code, each.config, nullptr, made.where);
      if (status fitted = fit_kernel(one, at); !fitted.ok()) return fitted;
    }
    return {};
  }

  /// The earlier capture showed that the operator is its `Params`, and that `initialize` enqueues
  /// nothing.
  status renew_params(const operator_call& made, const destination& at) {
    Op op;
    const cutlass::Status verdict = initialize(op, arguments_, made.plan, explicit_stream(at));
    if (verdict != cutlass::Status::kSuccess) return refuse_step(made, "initialize()", verdict);
    const captured_launch& earlier = run_->launches[0];
    captured_launch renewed = {earlier.code, earlier.config};
    renewed.values.emplace_back(reinterpret_cast<const char*>(&op), sizeof op);
    run_ = shared(new captured_run);
    run_->add(std::move(renewed));
    is_only_params_ = true;
    return {};
  }

  arguments arguments_;
  shared<captured_run> run_;  ///< null for a recorder
  bool resets_ = false;
  bool is_only_params_ = false;
};

}  // namespace detail
GANTRY_DETAIL_END
