// Launchers as Python functions that take any framework's tensors. Needs nanobind and DLPack's
// header, which `gantry_add_python_module()` supplies. See docs/reference/python.md.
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
#include <gantry/python/define.hpp>
#include <gantry/python/invocation.hpp>
#include <gantry/python/results.hpp>
// clang-format on

GANTRY_DETAIL_PYTHON_BEGIN

template <class Launcher, class Parameters = typename Launcher::detail_parameters,
          class Configs = typename Launcher::detail_configs>
class exposed;

/// All that depends on a launcher's type: the room for its arguments, its config and its result.
template <class Launcher, class... Parameter, class... Config>
class exposed<Launcher, list<Parameter...>, list<Config...>> final : public function {
 public:
  static constexpr bool has_names = (!Parameter::name().empty() && ...);

  exposed(const char* given_name, Launcher target)
      : function(given_name, description(), facts, py::option_count(list<Config...>{}), entered),
        launcher_(std::move(target)) {
    using outcome =
        decltype(launcher_.detail_run(legacy_stream, std::declval<Config>()..., nullptr));
    has_result = !std::is_same_v<outcome, status>;
  }

  GANTRY_DETAIL_HOT static PyObject* entered(PyObject* self, PyObject* const* values,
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

  GANTRY_DETAIL_HOT __attribute__((noinline)) PyObject* call(PyObject** given,
                                                             const Config&... shape) {
    argument_room rooms[count + 1];
    void* arguments[count + 1] = {};
    invocation made(*this, given, rooms, arguments);
    made.convert();
    auto outcome =
        made.run([&](stream on) { return launcher_.detail_run(on, shape..., arguments); });
    if (!outcome.ok()) refuse_launch(outcome, name);
    if constexpr (requires { typename Launcher::detail_keeps_buffers; }) {
      kept.resize(count);
      for (std::size_t i = 0; i < count; ++i) kept[i] = nb::borrow(given[i]);
    }
    return made.results(to_python(outcome, *this));
  }

  Launcher launcher_;
};

GANTRY_DETAIL_PYTHON_END

GANTRY_DETAIL_BEGIN
namespace python {

/// Adds a function to `scope` that checks its arguments against the launcher's descriptor and
/// calls a copy of the launcher. `summary` opens its help, and each default is a
/// `nanobind::arg("name") = value`. It joins earlier functions of that name that differ only in
/// their tensors' dtypes, and replaces any other. The module also gains `CudaError`, `synchronize`,
/// `explain` and `set_debug`, unless it has those names.
template <class Launcher, class... Default>
void def(const nanobind::module_& scope, const char* name, const Launcher& launcher,
         std::string_view summary = {}, const Default&... defaults) {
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
      auto* added = detail::py::function_in(owner.ptr()) = new exposed(name, launcher);
      (detail::py::set_default(*added, defaults.name_, defaults.value), ...);
      added->help = detail::py::help_text(*added, summary);
      detail::py::add_function(scope, owner);
    }
  }
}

}  // namespace python
GANTRY_DETAIL_END
