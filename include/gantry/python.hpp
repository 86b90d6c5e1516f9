// Launchers as Python functions that take any framework's tensors. Needs nanobind and DLPack's
// header, which `gantry_add_python_module()` supplies. See docs/python.md.
#pragma once

// Python's header must come before the standard library's.
// clang-format off
#include <nanobind/nanobind.h>

#if defined(Py_GIL_DISABLED)
#error "gantry::python relies on the GIL: build the module for a Python that is not free-threaded"
#include <stopped_by_the_error_above>
#elif defined(Py_LIMITED_API) && Py_LIMITED_API < 0x030B0000
#error "gantry::python needs the stable ABI of Python 3.11 or newer: set STABLE_ABI_VERSION 3.11"
#include <stopped_by_the_error_above>
#endif

#include <launch.hpp>
#include <gantry/python/debugging.hpp>
#include <gantry/python/help.hpp>
#include <gantry/python/invocation.hpp>
#include <gantry/python/results.hpp>
// clang-format on

GANTRY_DETAIL_PYTHON_BEGIN

/// A launch's failure, under the name that Python knows. A fault's report has its own subject.
[[noreturn]] GANTRY_DETAIL_COLD inline void refuse_launch(const status& failed,
                                                          const function& called) {
  if (is_sticky(failed.cuda_code())) throw refusal(failed);
  throw refusal(restated(failed, {}, called.name));
}

template <class Launcher, class Parameters = typename Launcher::detail_parameters,
          class Configs = typename Launcher::detail_configs>
class exposed;

/// All that depends on a launcher's type: the room for its arguments, its config and its result.
template <class Launcher, class... Parameter, class... Config>
class exposed<Launcher, list<Parameter...>, list<Config...>> final : public function {
 public:
  static constexpr bool has_names = (!Parameter::name().empty() && ...);

  exposed(const char* given_name, Launcher target)
      : function(given_name, description(), facts, py::option_count(list<Config...>{})),
        launcher_(std::move(target)) {}

  GANTRY_DETAIL_HOT static PyObject* enter(PyObject* self, PyObject* const* values,
                                           Py_ssize_t positional, PyObject* names) try {
    auto& called = static_cast<exposed&>(*function_in(self));
    PyObject* given[count + all_options] = {};
    called.match(values, positional, names, given);
    if (!debugging()) [[likely]]
      return called.call(given, take_shape<Config>(given + count, called.about)...);
    const caller_scope caller;
    return called.call(given, take_shape<Config>(given + count, called.about)...);
  } catch (std::exception& thrown) {
    return report(thrown);
  }

 private:
  static constexpr const signature_description& description() {
    if constexpr (requires { typename Launcher::detail_signature; }) {
      return description_of<typename Launcher::detail_signature>;
    } else {
      return description_of<gantry::signature<Parameter...>>;
    }
  }

  static constexpr std::size_t count = sizeof...(Parameter);
  static constexpr type_facts facts[count + 1] = {facts_of<Parameter>()..., {}};

  GANTRY_DETAIL_HOT __attribute__((noinline)) PyObject* call(PyObject* const* given,
                                                             const Config&... shape) {
    argument_room rooms[count + 1];
    void* arguments[count + 1] = {};
    invocation made(*this, given, rooms, arguments);
    made.convert();
    auto outcome =
        made.run([&](stream on) { return launcher_.detail_run(on, shape..., arguments); });
    if (!outcome.ok()) refuse_launch(outcome, *this);
    if constexpr (requires { typename Launcher::detail_keeps_buffers; }) {
      kept.resize(count);
      for (std::size_t i = 0; i < count; ++i) kept[i] = nb::borrow(given[i]);
    }
    return to_python(outcome, *this).release().ptr();
  }

  Launcher launcher_;
};

using fast_call = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

GANTRY_DETAIL_COLD inline void add_function(nb::handle scope, nb::handle owner, fast_call enter,
                                            std::string_view summary) {
  make_constants();
  function& added = *function_in(owner.ptr());
  added.help = help_text(added, summary);
  added.method = {added.name.c_str(),
                  reinterpret_cast<PyCFunction>(reinterpret_cast<any_function>(enter)),
                  METH_FASTCALL | METH_KEYWORDS, added.help.c_str()};
  const nb::object module_name = scope.attr("__name__");
  scope.attr(added.name.c_str()) =
      owned(PyCFunction_NewEx(&added.method, owner.ptr(), module_name.ptr()));
  add_error_class(scope);
  add_debugging(scope);
}

GANTRY_DETAIL_PYTHON_END

GANTRY_DETAIL_BEGIN
namespace python {

/// Adds a function to `scope` that checks its arguments against the launcher's descriptor and
/// calls a copy of the launcher. `summary` opens its help. The module also gains `CudaError`,
/// `synchronize`, `explain` and `set_debug`, unless it has those names.
template <class Launcher>
void def(const nanobind::module_& scope, const char* name, const Launcher& launcher,
         std::string_view summary = {}) {
  constexpr bool is_launcher = requires { typename Launcher::detail_configs; };
  static_assert(is_launcher,
                "gantry: def takes a launcher, such as gantry::launch<kernel, descriptor> or "
                "gantry::host_function<function, descriptor>");
  if constexpr (is_launcher) {
    using exposed = detail::py::exposed<Launcher>;
    static_assert(exposed::has_names,
                  "gantry: Python needs the parameters' names and sizes; give the launcher a "
                  "gantry::signature<>, not a function type");
    if constexpr (exposed::has_names) {
      const nanobind::object owner = detail::py::make_owner();
      detail::py::function_in(owner.ptr()) = new exposed(name, launcher);
      detail::py::add_function(scope, owner, exposed::enter, summary);
    }
  }
}

}  // namespace python
GANTRY_DETAIL_END
