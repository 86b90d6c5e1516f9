// A checked GEMM with its `Params`, and the steps that make one.
#pragma once

#include <gantry/cutlass/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Takes whatever a launcher takes for a writable buffer.
using workspace_slot = buffer_slot<inout<"workspace", void, nullable>>;

struct gemm_access;

}  // namespace detail

/// A GEMM whose `Params` is built. It may be copied, and launched from any thread on any stream of
/// the device it was prepared for. It owns no memory, and like a view it cannot see a later free.
template <class Gemm>
class GANTRY_DETAIL_VISIBLE prepared_gemm {
  using api = detail::interface_of<Gemm>;

 public:
  /// Clears the workspace if the problem has one, and launches. Throws `gantry::error`.
  GANTRY_DETAIL_THROWS void operator()(
      stream on, std::source_location where = std::source_location::current()) const {
    detail::require(try_call(on, where));
  }

  GANTRY_DETAIL_HIDDEN status
  try_call(stream on, std::source_location where = std::source_location::current()) const {
    typename api::launched_params params = params_;
    detail::gemm_call made(plan_, &params, where);
    made.reset = reset;
    made.prepared = this;
    return detail::submit(made, on);
  }

  GANTRY_DETAIL_COPYABLE(prepared_gemm);

 private:
  friend struct detail::gemm_access;

  GANTRY_DETAIL_HIDDEN explicit prepared_gemm(const typename Gemm::Arguments& given)
      : arguments_(api::convert(given)) {}

  GANTRY_DETAIL_HIDDEN static bool reset(const detail::gemm_call& made, cudaStream_t handle) {
    const auto& self = *static_cast<const prepared_gemm*>(made.prepared);
    auto& params =
        *static_cast<std::remove_reference_t<typename api::launched_params>*>(made.parameters[0]);
    return api::reset(self.arguments_, params, self.plan_, handle);
  }

  typename api::params params_ = {};
  typename api::arguments arguments_;
  detail::gemm_plan plan_;
};

namespace detail {

struct gemm_access {
  template <class Gemm>
  static result<prepared_gemm<Gemm>> prepare(const gemm_kernel& code, stream on,
                                             const typename Gemm::Arguments& given,
                                             const workspace_slot& workspace,
                                             std::source_location where) {
    using api = interface_of<Gemm>;
    prepared_gemm<Gemm> gemm(given);
    gemm_plan& plan = gemm.plan_;
    plan.code = &code;
    plan.config = api::shape();
    const gemm_call made(plan, nullptr, where);

    const gemm_problem problem = api::read(gemm.arguments_);
    if (status outcome = check_sizes(made, problem); !outcome.ok()) return outcome;
    if (problem.is_empty()) {
      plan.config.grid = {0};
      return gemm;
    }
    const auto& scratch = *static_cast<const buffer_argument*>(workspace.pointer());
    if (status outcome = take_operands(plan, made, problem, scratch); !outcome.ok()) return outcome;
    const cutlass::Status verdict = api::can_implement(given);
    if (verdict != cutlass::Status::kSuccess) {
      return refuse_unimplementable(made, problem, cutlassGetStatusString(verdict));
    }

    status outcome =
        complete_plan(plan, made, on, api::needs_occupancy, [&](const gemm_device& device) {
          return api::build(gemm.arguments_, device, plan.workspace(), gemm.params_);
        });
    if (!outcome.ok()) return outcome;
    return gemm;
  }
};

}  // namespace detail

GANTRY_DETAIL_END
