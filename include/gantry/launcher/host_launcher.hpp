// The launcher of a host function, and how to get one for a function that is linked in.
#pragma once

#include <gantry/launcher/host_callee.hpp>
#include <gantry/launcher/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Form, class Result = typename parts_of<Form>::result>
using host_outcome_of = std::conditional_t<gives_value<Result>, result<Result>, status>;

}  // namespace detail

/// Called as `(stream, arguments...)`, from any thread. It is cheap to copy. A call gives the
/// function's value, and `try_call` a `result` of it; a `cudaError_t` becomes the error instead.
template <class Signature>
class GANTRY_DETAIL_VISIBLE host_launcher
    : public detail::call_operators<
          host_launcher<Signature>, detail::host_outcome_of<detail::host_form<Signature>>,
          detail::list<>,
          decltype(detail::for_host(detail::parameters_of<detail::host_form<Signature>>{}))> {
 public:
  /// For Python.
  using detail_signature = Signature;

  /// Use `host_function` or `bind`. `owner` keeps `code` alive, unless it is static.
  GANTRY_DETAIL_HIDDEN constexpr explicit host_launcher(
      const detail::host_callee& code, evidence_level evidence = evidence_level::types,
      const detail::resource* owner = nullptr)
      : code_(&code), owner_(owner), evidence_(evidence) {}
  GANTRY_DETAIL_COPYABLE(host_launcher, constexpr);

  /// How much of the signature was compared with the function's code.
  GANTRY_DETAIL_HIDDEN constexpr evidence_level evidence() const { return evidence_; }

  GANTRY_DETAIL_HIDDEN constexpr const detail::host_callee& detail_code() const { return *code_; }

 private:
  friend class host_launcher::call_operators;
  using form = detail::host_form<Signature>;
  using returned = typename detail::parts_of<form>::result;

  GANTRY_DETAIL_INLINE detail::host_outcome_of<form> run(stream on, void** arguments,
                                                         std::source_location where) const {
    detail::host_call made = {detail::make_call<form>(*code_, arguments, where), nullptr};
    if constexpr (detail::gives_value<returned>) {
      returned given{};
      made.result = __builtin_addressof(given);
      status outcome = detail::submit(made, on);
      if (!outcome.ok()) return outcome;
      return given;
    } else {
      return detail::submit(made, on);
    }
  }

  const detail::host_callee* code_;
  detail::shared<const detail::resource> owner_;
  evidence_level evidence_;
};

namespace detail {

template <class Form>
consteval host_callee describe_host(decltype(callee::name) name,
                                    decltype(host_callee::invoke) invoke) {
  return {{name}, &description_of<Form>, invoke, needs_gpu(description_of<Form>)};
}

/// If the function does not fit, this gives one compile error and nothing to call.
template <auto Function, class Form>
consteval host_callee describe_linked(decltype(callee::name) name) {
  if constexpr (describes_host_function<Form, prototype_of<Function>>()) {
    return describe_host<Form>(name, detail::invoke<Form, Function>);
  } else {
    return {};
  }
}

template <auto Function, class Form, std::uint64_t = sized_here(parameters_of<Form>{})>
GANTRY_DETAIL_THROWS inline constexpr host_callee host_callee_of =
    describe_linked<Function, Form>(name_of<Function>);

}  // namespace detail

/// The launcher of a linked host function, typed by its prototype or by a descriptor that must
/// match it.
template <auto Function, class Signature = detail::prototype_of<Function>,
          class Form = detail::host_form<Signature>,
          std::uint64_t = detail::sized_here(detail::parameters_of<Form>{})>
GANTRY_DETAIL_THROWS inline constexpr host_launcher<Signature> host_function{
    detail::host_callee_of<Function, Form>};

GANTRY_DETAIL_END
