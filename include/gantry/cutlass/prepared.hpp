// A checked operator with its `Params`, and the steps that make one.
#pragma once

#include <gantry/cutlass/entry.hpp>

GANTRY_DETAIL_BEGIN

namespace detail {

/// Takes whatever a launcher takes for a writable buffer.
using workspace_slot = buffer_slot<inout<"workspace", void, nullable>>;

struct operator_access;

}  // namespace detail

/// An operator whose `Params` is built. It may be copied, and launched from any thread on any
/// stream of the device it was prepared for. It owns no device memory, and like a view it cannot
/// see a later free.
template <class Op>
class GANTRY_DETAIL_VISIBLE prepared_operator {
  using setup = detail::setup_of<Op>;
  using arguments = typename Op::Arguments;

 public:
  /// Clears the workspace if the problem has one, and launches. Throws `gantry::error`.
  GANTRY_DETAIL_THROWS void operator()(
      stream on, std::source_location where = std::source_location::current()) const {
    detail::require(try_call(on, where));
  }

  GANTRY_DETAIL_HIDDEN status
  try_call(stream on, std::source_location where = std::source_location::current()) const {
    return setup_.launch(plan_, on, where);
  }

  /// A copy that may start before the previous kernel in the stream ends; see `config::dependent`.
  [[nodiscard]] GANTRY_DETAIL_HIDDEN prepared_operator dependent(bool enabled = true) const {
    prepared_operator changed = *this;
    changed.plan_.config.dependent = enabled;
    return changed;
  }

  /// Takes other arguments, with all the checks of `prepare_operator`. A refusal changes nothing.
  template <class Given = arguments>
  GANTRY_DETAIL_INLINE void update(stream on, const Given& given,
                                   const detail::workspace_slot& workspace = nullptr,
                                   std::source_location where = std::source_location::current()) {
    detail::require(try_update(on, given, workspace, where));
  }

  template <class Given = arguments>
  GANTRY_DETAIL_INLINE status
  try_update(stream on, const Given& given, const detail::workspace_slot& workspace = nullptr,
             std::source_location where = std::source_location::current()) {
    const result<prepared_operator> made = prepare(*plan_.code, this, on, given, workspace, where);
    if (made.ok()) *this = made.detail_value();
    return status(made);
  }

  /// Each pointer that was found in the arguments and is not null, with what was checked of it.
  GANTRY_DETAIL_HIDDEN std::vector<operator_pointer> pointers() const {
    return detail::pointers_of(plan_);
  }

  GANTRY_DETAIL_COPYABLE(prepared_operator);

 private:
  friend struct detail::operator_access;

  GANTRY_DETAIL_HIDDEN explicit prepared_operator(const arguments& given) : setup_(given) {}

  template <class Given>
  GANTRY_DETAIL_INLINE static result<prepared_operator> prepare(
      const detail::operator_kernel& code, const prepared_operator* earlier, stream on,
      const Given& given, const detail::workspace_slot& workspace, std::source_location where) {
    const auto& scratch = *static_cast<const detail::buffer_argument*>(workspace.pointer());
    if constexpr (detail::carries_views<Given>) {
      return prepare(code, earlier, on, given.detail_value(), given.detail_views(), scratch, where);
    } else {
      return prepare(code, earlier, on, given, {}, scratch, where);
    }
  }

  GANTRY_DETAIL_HIDDEN static result<prepared_operator> prepare(
      const detail::operator_kernel& code, const prepared_operator* earlier, stream on,
      const arguments& given, detail::attached_views views, const detail::buffer_argument& scratch,
      std::source_location where) {
    prepared_operator made(given);
    detail::operator_plan& plan = made.plan_;
    plan.code = &code;
    plan.config = setup::shape(given);
    plan.config.dependent = earlier != nullptr && earlier->plan_.config.dependent;
    const detail::operator_problem problem = detail::read_problem<Op>(given);
    status outcome = detail::check_sizes(detail::operator_call(plan, where), problem);
    if (outcome.ok() && problem.is_empty()) {
      plan.config.grid = {0};
      return made;
    }
    if (outcome.ok()) outcome = detail::take_operands(plan, problem, views, scratch, where);
    if (!outcome.ok()) return outcome;

    const detail::operator_call whole(plan, where);
    const cutlass::Status verdict = setup::can_implement(given);
    if (verdict != cutlass::Status::kSuccess) {
      return detail::refuse_unimplementable(whole, problem, cutlassGetStatusString(verdict));
    }
    detail::destination at(detail::stream_access::handle(on));
    outcome = detail::enter_plan(plan, whole, on, at);
    if (outcome.ok() && earlier != nullptr)
      made.setup_.follow(earlier->setup_, earlier->plan_, plan);
    if (outcome.ok()) outcome = made.setup_.complete(plan, whole, at);
    if (!outcome.ok()) return outcome;
    return made;
  }

  setup setup_;
  detail::operator_plan plan_;
};

template <class Gemm>
using prepared_gemm = prepared_operator<Gemm>;

namespace detail {

struct operator_access {
  template <class Op, class Given>
  static result<prepared_operator<Op>> prepare(const operator_kernel& code, stream on,
                                               const Given& given, const workspace_slot& workspace,
                                               std::source_location where) {
    return prepared_operator<Op>::prepare(code, nullptr, on, given, workspace, where);
  }
};

}  // namespace detail

GANTRY_DETAIL_END
