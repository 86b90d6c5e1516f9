// A Python function whose signature was made at run time, and its two kinds for kernels.
#pragma once

#include "declared.hpp"
// Python's header comes first.
#include <gantry/triton.hpp>

namespace gantry_python {

/// What `exposed` is to a C++ launcher. Each kind of code adds only its way into the dispatch.
class bound : public function {
 protected:
  /// `checked` is the signature that calls are held to, if that is not the declared one.
  bound(const shared<declared_signature>& declared, int options,
        const signature_description* checked = nullptr)
      : function(declared->name, checked != nullptr ? *checked : declared->description,
                 declared->facts.data(), options, entered),
        declared_(declared) {}

  /// `given` is as `function::match` leaves it. `arguments` has room for Triton's hidden ones.
  virtual PyObject* run(invocation& made, PyObject* const* given, void** arguments) = 0;

  template <class Launch>
  GANTRY_DETAIL_INLINE void launch(invocation& made, const Launch& on_stream) const {
    made.convert();
    if (const status outcome = made.run(on_stream); !outcome.ok()) refuse_launch(outcome, name);
  }

 private:
  template <class T>
  GANTRY_DETAIL_INLINE static T* filled(void* room, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) new (static_cast<T*>(room) + i) T();
    return static_cast<T*>(room);
  }

  GANTRY_DETAIL_HOT static PyObject* entered(PyObject* self, PyObject* const* values,
                                             Py_ssize_t positional, PyObject* names) try {
    auto& called = static_cast<bound&>(*function_in(self));
    const std::size_t count = called.parameters.size();
    const std::size_t slots = count + all_options;
    auto* given = filled<PyObject*>(__builtin_alloca(slots * sizeof(void*)), slots);
    auto* arguments = filled<void*>(__builtin_alloca(slots * sizeof(void*)), slots);
    auto* rooms =
        filled<argument_room>(__builtin_alloca((count + 1) * sizeof(argument_room)), count);
    called.match(values, positional, names, given);
    invocation made(called, given, rooms, arguments);
    if (!debugging()) [[likely]]
      return called.run(made, given, arguments);
    const caller_scope caller;
    return called.run(made, given, arguments);
  } catch (std::exception& thrown) {
    return report(thrown);
  }

  shared<declared_signature> declared_;
};

class module_kernel final : public bound {
 public:
  module_kernel(const shared<declared_signature>& declared, const shared<resource>& module,
                std::string_view symbol, evidence_level minimum)
      : bound(declared, all_options) {
    require_bound(bind_kernel(module, symbol, signature, minimum, {}, found_));
  }

 private:
  GANTRY_DETAIL_HOT PyObject* run(invocation& made, PyObject* const* given,
                                  void** arguments) override {
    const gantry::config shape = take_config(given + parameters.size(), about);
    const config_data& data = data_of(shape);
    launch(made, [&](gantry::stream on) {
      const call whole = {*found_.code, signature, arguments, {}, unusual, &data};
      return submit(kernel_call{whole, data, arguments, found_.owner.get()}, on);
    });
    return made.results({});
  }

  binding<kernel> found_;
};

class triton_kernel final : public bound {
 public:
  triton_kernel(const shared<declared_signature>& declared, const loaded_entries& entries)
      : bound(declared, grid_option + 1) {
    require_bound(bind_triton(entries.all, entries.labels, signature, {}, set_, entries.ptx));
  }

 private:
  GANTRY_DETAIL_HOT PyObject* run(invocation& made, PyObject* const* given,
                                  void** arguments) override {
    const std::size_t count = parameters.size();
    const auto programs = take_shape<program_grid>(given + count, about);
    for (std::size_t i = 0; i < hidden_pointers; ++i) {
      arguments[count + i] = const_cast<std::uint64_t*>(&zero_parameter);
    }
    launch(made, [&](gantry::stream on) {
      return run_triton(*set_, on, programs, arguments, unusual, {});
    });
    return made.results({});
  }

  shared<triton_set> set_;
};

}  // namespace gantry_python
