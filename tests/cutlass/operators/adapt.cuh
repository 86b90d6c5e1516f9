// Puts a CUTLASS operator behind the plain interface of cases.hpp.
#pragma once

#include <gantry/cutlass.hpp>

#include "cases.hpp"
#include "reference.hpp"

namespace gantry_test {

/// `Make` gives the operator's `Arguments` for a placement.
template <class Op, class Make>
struct adapted_operator final : any_operator {
  gantry::prepared_operator<Op> prepared;
  Make arguments;

  adapted_operator(const gantry::prepared_operator<Op>& made, Make make)
      : prepared(made), arguments(make) {}

  gantry::status launch(gantry::stream on, bool is_dependent) const override {
    return is_dependent ? prepared.dependent().try_call(on) : prepared.try_call(on);
  }
  gantry::status update(gantry::stream on, const placement& at) override {
    return prepared.try_update(on, arguments(at), at.workspace);
  }
  std::vector<gantry::operator_pointer> pointers() const override { return prepared.pointers(); }

  std::function<bool()> own_run(cudaStream_t on, const placement& at) const override {
    Op own;
    cutlass::Status ready = cutlass::Status::kSuccess;
    if constexpr (requires { own.initialize(arguments(at), nullptr, on); }) {
      ready = own.initialize(arguments(at), at.workspace.data(), on);
    } else {
      ready = own.initialize(arguments(at), at.workspace.data());
    }
    return [=]() mutable { return ready == cutlass::Status::kSuccess && own.run(on) == ready; };
  }
};

template <class Op, class Make>
operator_case adapt(const std::string& name, const std::vector<buffer_case>& buffers, Make make) {
  const auto prepare = [make](gantry::stream on, const placement& at,
                              std::shared_ptr<any_operator>& made) {
    const typename Op::Arguments arguments = make(at);
    std::vector<gantry::device_span<char>> v = at.views;
    v.resize(10);
    const auto outcome = at.views.empty()
                             ? gantry::try_prepare_operator<Op>(on, arguments, at.workspace)
                             : gantry::try_prepare_operator<Op>(
                                   on,
                                   gantry::with_buffers(arguments, v[0], v[1], v[2], v[3], v[4],
                                                        v[5], v[6], v[7], v[8], v[9]),
                                   at.workspace);
    if (outcome.ok()) made = std::make_shared<adapted_operator<Op, Make>>(outcome.value(), make);
    return gantry::status(outcome);
  };
  return {name, buffers, prepare};
}

/// `spoil` changes the `Arguments` that `make` gives.
template <class Op, class Make, class Spoil>
mistake_case mistake(Make make, Spoil spoil, gantry::errc code, const std::string& words) {
  const auto launch = [=](gantry::stream on, const placement& at) {
    typename Op::Arguments arguments = make(at);
    spoil(arguments);
    return gantry::try_launch_operator<Op>(on, arguments, at.workspace);
  };
  return {launch, code, words};
}

inline operator_case with_workspace(operator_case made) {
  made.has_workspace = true;
  return made;
}

}  // namespace gantry_test
